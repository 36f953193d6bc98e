"""The form controls for a project's fields, on the labelling page and wherever else values are set.

A field is drawn by its kind's `widget.html`. Its `Kind` turns a stored value into
*entries*, the strings that its inputs hold, and reads them back.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from assignment.kinds.kind import Stored
from crowdplatform.projects.fields import against_question, values
from crowdplatform.projects.fields.against_question import Cells
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Field, Project, Question
from crowdplatform.work.page import catalogue


@dataclass
class Control:
    """One field's inputs. What was entered is kept as sent, so that it can be shown again."""

    project: Project
    field: Field
    #: Tells this control from the same field's others on the page.
    prefix: str
    is_required: bool = False
    #: A worker is told of conditions, and knows compared columns only as A and B.
    for_worker: bool = False
    entries: Sequence[str] = ()
    #: Labels by name, from the search box.
    typed: str = ""
    error: str = ""
    #: What the question shows, for a kind whose values point at that.
    cells: Cells | None = None

    @property
    def name(self) -> str:
        return f"label.{self.field.key}-{self.prefix}"

    @property
    def typed_name(self) -> str:
        return f"typed.{self.field.key}-{self.prefix}"

    def show(self, stored: Stored | None) -> Self:
        self.entries = [] if stored is None else self.field.type.entries(stored)
        return self

    def bind(self, posted: QueryDict) -> Self:
        self.entries = [entry for sent in posted.getlist(self.name) if (entry := sent.strip())]
        if self.field.type.has_labels:
            self.typed = posted.get(self.typed_name, "").strip()
        return self

    def read(self) -> Stored | None:
        """Return the value that was entered, or None if it is blank or refused.

        A refusal sets `error`.
        """
        kind = self.field.type
        try:
            typed = kind.entries(kind.read(self.typed)) if self.typed else []
            entries = [*self.entries, *typed] if kind.is_list else typed or list(self.entries)
            stored = kind.from_entries(entries) if entries else None
            if stored is not None and self.cells:
                kind.check_against(stored, self.cells)
            return stored
        except ValidationError as error:
            self.error = " ".join(error.messages)
            return None

    def __html__(self) -> SafeString:
        return render_to_string(f"{self.field.kind}/widget.html", {"control": self})

    __str__ = __html__

    # For the templates

    @property
    def title(self) -> str:
        return self.field.title or (_("Your answer") if self.is_alone else _("Label"))

    @property
    def is_alone(self) -> bool:
        return self.for_worker and len(self.project.fields) == 1

    @property
    def is_one_tap(self) -> bool:
        """Whether choosing a label finishes the question, so that the page needs no Next button."""
        kind = self.field.type
        return self.is_alone and kind.has_labels and not (kind.is_list or kind.reads_question)

    @property
    def condition(self) -> str:
        is_told = self.for_worker and self.field.shown_if
        return values.condition_in_words(self.project, self.field) if is_told else ""

    @property
    def labels(self) -> catalogue.Catalogue:
        return catalogue.of(self.project, self.field)

    @property
    def names(self) -> str:
        """JSON that gives, by id, the name of each label in the value."""
        kind, ids = self.field.type, set()
        with suppress(ValidationError):
            ids = set(kind.label_ids(kind.from_entries(list(self.entries))) if self.entries else ())
        return json.dumps({pk: self.field.labels.shown(pk) for pk in ids})

    @property
    def picked(self) -> list[tuple[str, str]]:
        """The id and name of each chosen label that has no button: found by search, or retired."""
        labels = self.field.labels
        listed = {label.id for _, label in self.labels.shortcuts}
        ids = (int(entry) for entry in self.entries if entry.isdecimal() and len(entry) < 19)
        return [
            (str(pk), labels.shown(pk)) for pk in ids if pk in labels.number and pk not in listed
        ]


class ValuesForm:
    """A requester's values for one question. Any may be left blank, and conditions do not apply.

    The page needs `work/values-form.js`.
    """

    def __init__(
        self,
        project: Project,
        posted: QueryDict | None = None,
        *,
        initial: Values | None = None,
        fields: Iterable[Field] | None = None,
        prefix: str = "",
        question: Question | None = None,
    ) -> None:
        self.is_bound = posted is not None
        cells = against_question.cells(project, [question])[0] if question else None
        self.controls = [
            Control(project, field, prefix, cells=cells)
            for field in (project.fields.values() if fields is None else fields)
        ]
        self.values: Values = {}
        for control in self.controls:
            if posted is None:
                control.show((initial or {}).get(control.field.key))
            elif (value := control.bind(posted).read()) is not None:
                self.values[control.field.key] = value

    def is_valid(self) -> bool:
        return self.is_bound and not any(control.error for control in self.controls)

    def __html__(self) -> SafeString:
        return render_to_string("work/values_form.html", {"controls": self.controls})

    __str__ = __html__
