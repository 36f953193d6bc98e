"""The form for a new project. What the requester has not touched follows our proposal."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from crowdplatform.console.files.imports import ROLES
from crowdplatform.console.new_project import proposal
from crowdplatform.console.new_project.templates import TEMPLATES, Spec
from crowdplatform.console.project_form import wording
from crowdplatform.console.project_form.label_source import LabelSourceForm
from crowdplatform.console.project_form.settings import SettingsForm
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.tables.cells import listing as in_words
from crowdplatform.exchange.surveying.survey import Column, Listing, Survey
from crowdplatform.projects.fields.field_specs import METRIC_SETTINGS
from crowdplatform.samples import Sample
from taxonomy.building import NewLabel
from taxonomy.names import fold

#: The fields that name a column, with their labels and what such a column must hold.
_COLUMNS = {
    "text": ("Column with the text", ("prose", "short")),
    "picture": ("Column with the picture", ("picture",)),
    "side_a": ("Compare the column", ("prose", "short", "picture", "recording")),
    "side_b": ("With the column", ("prose", "short", "picture", "recording")),
}
#: By the kind of a template's first field: the form's fields that give its options.
_OPTIONS = {
    "spans": {"column": "text"},
    "boxes": {"column": "picture"},
    "rating": {"min": "lowest", "max": "highest"},
}
#: How many of a table's columns the page lists. The others get the roles that we propose.
LISTED_COLUMNS = 100


class RoleRow(NamedTuple):
    column: Column
    field: forms.BoundField


class NewProjectForm(LabelSourceForm, SettingsForm):
    """This form is always bound, so that a first visit has a preview too.

    Each field is sent with the value that it was drawn with. One that still has that value gets
    the proposal for the template that is now chosen, and one that was changed is left as typed.
    """

    question = forms.CharField(
        label="What workers are asked",
        help_text="Optional, such as “Is it spam?”",
        max_length=200,
        required=False,
    )
    lowest = forms.IntegerField(label="Lowest rating", initial=1)
    highest = forms.IntegerField(label="Highest rating", initial=5)

    def __init__(
        self, data: QueryDict, files: Any, *, survey: Survey, sample: Sample | None, **kwargs: Any
    ) -> None:
        super().__init__(data.copy(), files, needs_labels=True, with_metric=True, **kwargs)
        self.survey = survey
        self.proposed, self.reason = (sample.template, "") if sample else proposal.job(survey)
        self.templates = {name: TEMPLATES[name] for name in proposal.offered(survey)}
        sent = data.get("template", "")
        self.chosen = sent if sent in self.templates else self.proposed
        self.template = TEMPLATES[self.chosen]
        self.needs_labels = self.template.unlabelled is not None
        self._add_columns()
        if survey.listings and not survey.listings[0].holding("picture"):
            # Whether the site could learn from pictures is no concern of this project.
            self.fields["learn"].help_text = wording.SETTINGS["learn"].help
        presets = sample.presets(self.chosen) if sample else {}
        self._follow_proposal(presets)

    def _add_columns(self) -> None:
        first = next(iter(self.survey.listings), None)
        for name, (label, kinds) in _COLUMNS.items():
            choices = {each: each for each in first.holding(*kinds)} if first else {}
            kind = forms.ChoiceField if first else forms.CharField
            options: dict[str, Any] = {"choices": choices} if first else {}
            self.fields[name] = kind(label=label, required=False, **options)
        # Two tables can only be linked, and records have no gold.
        has_gold = len(self.survey.listings) == 1
        roles = {role: title for role, title in ROLES.items() if has_gold or role is not Role.GOLD}
        for table, listing in enumerate(self.survey.listings):
            for at, column in enumerate(listing.columns):
                widget = forms.Select({"aria-label": f"Role of {column.name}"})
                field = forms.ChoiceField(label=column.name, choices=roles, widget=widget)
                self.fields[proposal.role_field(table, at)] = field

    def _follow_proposal(self, presets: dict[str, Any]) -> None:
        data: Any = self.data
        data.setdefault("source", "labels")
        followers = self.fields.keys() - {"source", "file", "kept", "copy", "compare"}
        for name in followers:
            self.fields[name].show_hidden_initial = True
        typed, given = followers.intersection(self.changed_data), {}
        for name in typed:
            with suppress(ValidationError):
                given[name] = self.fields[name].clean(self[name].data)
        proposed = proposal.values(self.survey, self.chosen, given) | presets
        for name in followers - typed:
            value = proposed.get(name, self[name].initial)
            data[name] = data[f"initial-{name}"] = "" if value is None else str(value)
        for name in typed:
            data.setdefault(f"initial-{name}", "")

    def clean(self) -> None:
        super().clean()
        self.check_template()
        for table in range(len(self.survey.listings)):
            if Role.SHOWN not in self.roles(table).values():
                raise ValidationError("Show workers at least one column.")
        self._check_gold()

    def _check_gold(self) -> None:
        """Refuse labels that leave out some of the gold, since its import would then fail."""
        found = self.survey.labels
        if not (found and self.new_labels and self.roles().get(found.column) is Role.GOLD):
            return
        known = {fold(name) for each in self.new_labels for name in (each.name, *each.synonyms)}
        # A cell may give a label by its path.
        missing = [
            name
            for name in found.names
            if known.isdisjoint(map(fold, (name, name.rpartition(">")[2].strip())))
        ]
        if missing:
            self.add_error(
                self.source_field,
                f"The gold column “{found.column}” has labels that are not among these: "
                f"{in_words(missing, 5)}. Add them, or set that column to Hidden.",
            )

    def check_template(self) -> None:
        """Refuse to ask about pairs where a row holds only one thing."""
        if self.chosen == "match" and not self.survey.listings[0].has_pairs:
            raise ValidationError(
                "“Match a pair” needs two things in each row, in columns such as name_a and "
                "name_b. To find which rows are the same, choose “Find duplicates”, or upload two "
                "tables to link them."
            )

    # What the project is made from

    def settings(self) -> dict[str, Any]:
        """Return the settings that were read, without those that do not apply."""
        left_out = set() if self.template.has_one_metric else set(METRIC_SETTINGS)
        left_out |= set() if self.cleaned_data["paid"] else {"price", "show_earnings"}
        read = (name for name in self.names if name in self.cleaned_data and name not in left_out)
        own = {name: self.cleaned_data[name] for name in read}
        own["asks_of_pairs"] = self.chosen == "match"
        return own | {"match": self.template.match} if self.template.match else own

    def specs(self, labels: Sequence[NewLabel]) -> list[Spec]:
        kind, read = self.template.kind, self.cleaned_data
        options = {option: read.get(name) for option, name in _OPTIONS.get(kind, {}).items()}
        if kind == "preference":
            listings = self.survey.listings
            systems = listings[0].systems if listings else ("model_a", "model_b")
            options["between"] = [read.get("side_a"), read.get("side_b")]
            options["systems"] = systems and list(systems)
        return self.template.specs(labels, title=read.get("question", ""), **options)

    def add_refusal(self, refusal: ValidationError) -> None:
        """Show a service's reasons, each beside the field that gave the refused value."""
        own = {"labels": self.source_field, "title": "question", "between": "side_a"}
        own |= _OPTIONS.get(self.template.kind, {})
        for filed_under, reasons in refusal.update_error_dict({}).items():
            name = filed_under.rpartition(".")[2]
            name = own.get(name, name)
            self.add_error(name if name in self.fields else None, ValidationError(reasons))

    def roles(self, table: int = 0) -> dict[str, Role]:
        """Return the role of each of a table's columns. One that a field needs is always shown."""
        specs = self.specs(())
        needed = [name for spec in specs for name in (spec.get("column"), *spec.get("between", ()))]
        chosen = {
            row.column.name: Role(self.cleaned_data.get(row.field.name, Role.HIDDEN))
            for row in self._role_rows(table)
        }
        return {name: Role.SHOWN if name in needed else role for name, role in chosen.items()}

    # For the page

    def tables(self) -> list[tuple[Listing, list[RoleRow]]]:
        listings = enumerate(self.survey.listings)
        return [(each, self._role_rows(at)[:LISTED_COLUMNS]) for at, each in listings]

    def _role_rows(self, table: int) -> list[RoleRow]:
        columns = enumerate(self.survey.listings[table].columns)
        return [RoleRow(column, self[proposal.role_field(table, at)]) for at, column in columns]

    def applies(self) -> dict[str, str]:
        """Return the `data-when` of each part of the form that only some templates have."""
        tests = {
            "labels": lambda template: template.unlabelled,
            "fields": lambda template: template.fields,
            "metric": lambda template: template.has_one_metric,
            "records": lambda template: template.match,
        }
        return {
            part: " ".join(f"template={name}" for name, each in TEMPLATES.items() if test(each))
            for part, test in tests.items()
        }
