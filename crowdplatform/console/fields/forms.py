"""One form for every kind of field. `projects.fields` does the checking and the writing."""

from itertools import count, takewhile
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import slugify

from crowdplatform.console.fields import options
from crowdplatform.console.project_form import settings, wording
from crowdplatform.console.project_form.label_source import LabelSourceForm
from crowdplatform.projects.fields import field_edits, field_specs
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.models.fields import SIDES
from crowdplatform.projects.questions import content
from crowdplatform.work.page.controls import ValuesForm

_KEY_STEM = 30


class FieldForm(forms.Form):
    title = forms.CharField(label="What workers are asked", max_length=200)
    required = forms.BooleanField(
        label="Workers must answer it", required=False, help_text="Untick it to make it optional."
    )
    shown_if = forms.ChoiceField(label="When to ask it", required=False)
    side = forms.ChoiceField(
        label="Which side it asks about",
        choices={"": "The one that its words name"} | SIDES,
        required=False,
        help_text="Ask the same of A and of B in two fields, and each value is stored for the "
        "column that the worker meant.",
    )
    weight = forms.FloatField(
        help_text="How much its doubt counts in the choice of what to ask. At 2 it counts double. "
        "At 0 it is still asked, but draws no further answers.",
    )

    def __init__(
        self, data: QueryDict | None = None, *, project: Project, field: Field, **kwargs: Any
    ) -> None:
        """Make the form for a field. A `field` that is not saved yet is one to be added."""
        super().__init__(data, **kwargs)
        self.project, self.field = project, field
        spec = field_specs.spec_of(project, field)
        self.initial.update(title=spec["title"], required=spec["required"])
        self.initial["weight"] = f"{field.weight:g}"
        self.initial["side"] = field.side
        if "between" in field.type.options or not content.compared(project):
            del self.fields["side"]
        self._offer_options()
        self._offer_conditions(data)
        if field.type.has_metric:
            for name in field_specs.METRIC_SETTINGS:
                self.fields[name] = settings.form_field(name, required=name in self.data)
                self.initial[name] = spec[name]
        if field.pk and not field.title:
            self.fields["title"].required = False
            self.fields["title"].help_text = "Optional. Without it, workers see only the labels."
        if not field.type.is_inferred:
            del self.fields["weight"]
        if field.pk and len(project.fields) == 1:
            self.fields.pop("weight", None)
            if field.required:
                del self.fields["required"]

    def _offer_options(self) -> None:
        kind = self.field.type
        self.is_in_use = bool(self.field.pk) and field_edits.is_in_use(self.project, self.field)
        for name, option in kind.options.items():
            value = self.field.options.get(name, option.initial)
            self.fields[name] = offered = options.form_field(self.project, option, value)
            if self.is_in_use and option.is_fixed:
                offered.disabled = True
                offered.help_text = "Fixed, as it has values."

    def _offer_conditions(self, posted: QueryDict | None) -> None:
        """Offer each earlier field as a condition, with its own control to pick the value with."""
        earlier = takewhile(lambda other: other != self.field, self.project.fields.values())
        deciding = list(filter(field_specs.can_decide, earlier))
        rule = self.field.shown_if
        initial = rule and {rule["field"]: rule["value"]}
        self.conditions = {
            other.key: ValuesForm(self.project, posted, initial=initial, fields=[other])
            for other in deciding
        }
        if not deciding:
            del self.fields["shown_if"]
            return
        choice: Any = self.fields["shown_if"]
        choice.choices = {"": "Always"} | {f.key: f"Depends on “{f}”" for f in deciding}
        self.initial["shown_if"] = rule and rule["field"]

    def clean_shown_if(self) -> dict[str, Any] | None:
        if not (key := self.cleaned_data["shown_if"]):
            return None
        other, given = self.project.fields[key], self.conditions[key].values
        if key not in given:
            raise forms.ValidationError(f"Choose the answer to “{other}” that brings it up.")
        return {"field": key, "value": other.type.public(given[key])}

    @property
    def options(self) -> list[forms.BoundField]:
        return [self[name] for name in self.field.type.options]

    def sections(self) -> list[dict[str, Any]]:
        return settings.sections(self, [wording.OF_A_FIELD])

    @property
    def settings(self) -> dict[str, Any]:
        unsent = {name for name in field_specs.METRIC_SETTINGS if name not in self.data}
        offered = {*field_specs.SETTINGS, *self.field.type.options} - unsent
        return {name: value for name, value in self.cleaned_data.items() if name in offered}


class NewFieldForm(LabelSourceForm, FieldForm):
    key = forms.CharField(
        label="Name in files and the API",
        required=False,
        help_text="It cannot change later. Leave it empty to have one made from what is asked.",
    )

    def __init__(self, *, field: Field, **kwargs: Any) -> None:
        super().__init__(field=field, needs_labels=field.type.has_labels, **kwargs)

    @property
    def spec(self) -> dict[str, Any]:
        named = {"key": self.cleaned_data["key"] or self._free_key(), "kind": self.field.kind}
        return self.settings | named | ({"labels": self.new_labels} if self.needs_labels else {})

    def _free_key(self) -> str:
        stem = slugify(self.cleaned_data["title"]).replace("-", "_").lstrip("_0123456789")
        stem = stem[:_KEY_STEM].rstrip("_") or self.field.kind
        taken = {key.casefold() for key in self.project.fields}
        keys = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        return next(key for key in keys if key not in taken)
