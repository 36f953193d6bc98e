"""The form for a project's settings."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.html import format_html

from assignment import METHODS, METRICS, POLICIES
from crowdplatform.console.parts.figures import metric_title
from crowdplatform.console.project_form import wording
from crowdplatform.learning.encoders import pretrained
from crowdplatform.projects.lifecycle import setup, shorthand
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.models.money import format_money


def _column(name: str) -> Any:
    return (Project if name in setup.SETTINGS else Field)._meta.get_field(name)


def _summaries(name: str) -> dict[str, str]:
    """Return a summary of each choice, for a setting whose choices are in a registry."""
    return {
        "metric": dict(METRICS),
        "policy": {key: policy.summary for key, policy in POLICIES.items()},
        "method": {key: method.summary for key, method in METHODS.items()},
    }.get(name, {})


def form_field(name: str, *, required: bool) -> forms.Field:
    """Return the form field of one of `shorthand.SETTINGS`.

    One that may be empty is never required.
    """
    column = _column(name)
    field: forms.Field
    if summaries := _summaries(name):
        title = metric_title if name == "metric" else str
        field = forms.ChoiceField(choices=[(key, title(key)) for key in summaries])
    elif name == "compare":
        choices = [
            (key, format_html('{} <small class="muted">{}</small>', key, summary))
            for key, summary in _summaries("policy").items()
        ]
        field = forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple)
    elif name == "encoder":
        field = forms.ChoiceField()
    elif name == "target_label":
        field = forms.CharField()
    else:
        field = column.formfield()
    if isinstance(field, forms.DecimalField):
        field.widget.attrs["step"] = "any"
    field.required = required and not (column.blank or isinstance(field, forms.BooleanField))
    field.label, field.help_text, _ = wording.SETTINGS[name]
    return field


def sections(form: forms.Form, parts: Iterable[wording.Section]) -> list[dict[str, Any]]:
    """Return the context of `parts/sections.html`, with only the settings that the form has."""
    drawn = []
    for section in parts:
        offered = {name: text for name, text in section.settings.items() if name in form.fields}
        settings = [
            {"field": form[name], "when": text.when, "summaries": _summaries(name)}
            for name, text in offered.items()
        ]
        if settings:
            has_errors = any(name in form.errors for name in offered)
            drawn.append(section._asdict() | {"has_errors": has_errors, "settings": settings})
    return drawn


class SettingsForm(forms.Form):
    """A project's settings. It is no ModelForm, since `setup` does the checking and the writing."""

    def __init__(
        self, *args: Any, project: Project | None = None, with_metric: bool, **kwargs: Any
    ) -> None:
        """Make the form. `with_metric` adds the settings of a project's only field."""
        super().__init__(*args, **kwargs)
        self.names = shorthand.SETTINGS if with_metric else setup.SETTINGS
        current = shorthand.settings_of(project) if project else {}
        for name in self.names:
            column = _column(name)
            # A setting that was not sent keeps its value, but one that was emptied is a mistake.
            has_value = project is not None or column.has_default()
            self.fields[name] = form_field(name, required=name in self.data or not has_value)
            self.fields[name].show_hidden_initial = True
            value = current.get(name, column.get_default())
            is_money = isinstance(value, Decimal)
            self.initial[name] = format_money(value).replace(",", "") if is_money else value
        if project and not project.paid:
            self._count_in_answers(project)
        if project and project.state != Project.State.DRAFT:  # A comparison has its own page now.
            self.fields["compare"].disabled = True
            self.fields["policy"].disabled = bool(project.compare)
        encoder: Any = self.fields["encoder"]
        encoder.choices = wording.encoder_choices(self.initial["encoder"])
        if not pretrained.is_installed():
            self.fields["learn"].help_text = format_html(
                "{} <strong>This site cannot learn from pictures yet.</strong> {}",
                self.fields["learn"].help_text,
                pretrained.remedy(),
            )
        self.fields["instructions"].widget.attrs["rows"] = 4

    def _count_in_answers(self, project: Project) -> None:
        self.initial.update(budget=int(project.budget), show_earnings=True)
        if project.spent:
            given = project.spending(project.spent)
            self.fields["paid"].help_text += f" The {given} so far would be owed 1 each."

    @property
    def changes(self) -> dict[str, Any]:
        """The settings changed since the form was drawn, so that a colleague's newer changes
        survive.
        """
        changed = set(self.changed_data)
        if changed & {"price", "show_earnings"} and "initial-paid" in self.data:
            changed.add("paid")  # The box says whether people are paid, and these two do not.
        return {name: self.cleaned_data[name] for name in self.names if name in changed}

    def sections(self) -> list[dict[str, Any]]:
        return sections(self, wording.SECTIONS)
