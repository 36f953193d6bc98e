"""A question with its results, as the gallery and the other pages show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import numpy as np
from django.urls import reverse

from assignment.content import DECIDERS
from assignment.content.verdicts import NOBODY
from assignment.kinds.kind import Stored
from crowdplatform.console.parts.charts import Bar, Bars, bars
from crowdplatform.console.parts.figures import percent
from crowdplatform.projects.fields import collected
from crowdplatform.projects.models import Field, Project, Question
from crowdplatform.projects.questions import content
from crowdplatform.projects.records.columns import SIDES
from crowdplatform.results.reading import Results
from crowdplatform.work.page import drawings, layout
from crowdplatform.work.page.drawings import Drawing
from crowdplatform.work.page.layout import Layout

LIKELIEST = 6
#: How much of a marked text a tile shows.
LONGEST_TEXT = 200
#: A probability below this would be drawn as nothing.
_VISIBLE = 0.005
#: Of each field that is collected and has any.
Comments = Sequence[tuple[Field, list[collected.Collected]]]


@dataclass(frozen=True)
class Result:
    """The result of one field of one question."""

    field: Field
    question: Question
    inferred: Stored | None
    confidence: float
    decided_by: str
    is_disputed: bool
    #: As `Kind.details` gives them.
    details: Mapping[str, Any]

    @property
    def is_known(self) -> bool:
        return self.field.key in (self.question.known or {})

    @property
    def stored(self) -> Stored | None:
        """The value to show.

        A known one shows at once, even while a large project waits for a refit.
        """
        return (self.question.known or {}).get(self.field.key, self.inferred)

    @property
    def text(self) -> str:
        return "" if self.stored is None else self.field.type.text(self.stored)

    @property
    def entries(self) -> list[str]:
        return [] if self.stored is None else self.field.type.entries(self.stored)

    @property
    def chances(self) -> Bars:
        """The likeliest labels, and all the unlikely ones together."""
        rows = self._likeliest(LIKELIEST)
        if (rest := 1 - sum(row.value for row in rows)) >= _VISIBLE:
            rows.append(Bar("All the others", rest, percent(rest), is_rest=True))
        return bars(rows, full=1)

    @property
    def separate_chances(self) -> Bars:
        """The chances of labels that can apply together: those reported, and the likeliest
        others.
        """
        reported = len(list(self.field.type.label_ids(self.stored)))
        return bars(self._likeliest(reported + LIKELIEST), full=1)

    def _likeliest(self, most: int) -> list[Bar]:
        kind = self.field.type
        return [
            Bar(kind.text(kind.clean(each["label"])), chance, percent(chance))
            for each in self.details["distribution"][:most]
            if (chance := each["probability"]) >= _VISIBLE
        ]


@dataclass(frozen=True)
class Tile:
    project: Project
    question: Question
    results: Sequence[Result] = ()
    comments: Comments = ()
    is_flagged: bool = False
    #: The label that content gives, where that is not the crowd's.
    content_says: str = ""

    @property
    def label(self) -> str:
        """The first result, for where there is room for one."""
        return self.results[0].text if self.results else ""

    @property
    def box(self) -> str:
        """The value that ticking the tile sends: its id and its results' entries, if it has a
        result.
        """
        cells = [",".join(quote(entry, safe="") for entry in each.entries) for each in self.results]
        return ":".join([str(self.question.pk), *cells]) if any(cells) else ""

    @cached_property
    def layout(self) -> Layout:
        return layout.for_list(self.project, self.question)

    @cached_property
    def drawings(self) -> list[Drawing]:
        """Each result that is drawn on a text or picture, without the objects' confidences."""
        found = (
            drawings.of(each.field, self.layout, each.stored, LONGEST_TEXT)
            for each in self.results
            if drawings.is_drawn(each.field)
        )
        return [each.without_confidence() for each in found if each]

    @property
    def pictures(self) -> list[str]:
        return [
            reverse("work:thumbnail", args=[part.media_id]) if part.media_id else part.text
            for part in content.parts(self.project, self.question)
            if part.kind == "image"
        ][:2]

    @property
    def words(self) -> list[str]:
        """The first two texts, or the first and the two that are compared."""
        parts = [p for p in content.parts(self.project, self.question) if p.kind != "image"]
        if self.project.match:  # Each record's cells make one text.
            return [" · ".join(p.text for p in parts if p.column.startswith(s)) for s in SIDES]
        compared = {name for f in self.project.fields.values() for name in f.type.sides() or ()}
        shown = [part for part in parts if part.column not in compared][: 1 if compared else 2]
        shown += [part for part in parts if part.column in compared]
        return [p.text if p.kind == "text" else f"▶ {p.kind.capitalize()}" for p in shown]


def results_of(project: Project, field: Field, questions: Sequence[Question]) -> list[Result]:
    """Return the questions' results with their details, and with every answer so far folded in."""
    if not questions:
        return []
    reported = Results(project, field).of(questions)
    return [
        Result(
            field,
            question,
            reported.stored(row),
            float(reported.confidence[row]),
            DECIDERS[reported.decider[row]],
            bool(reported.is_disputed[row]),
            reported.details(row),
        )
        for row, question in enumerate(questions)
    ]


def results_as_listed(results: Results, questions: Sequence[Question]) -> list[Result]:
    """Return the results that the gallery has filtered and sorted by, which have no details."""
    numbers, rows = np.unique(
        np.array([each.number for each in questions], int), return_inverse=True
    )
    names = "result", "confidence", "decider", "is_disputed"
    table, confidence, decider, is_disputed = results.listed(numbers, *names)
    return [
        Result(
            results.field,
            question,
            None if decider[n] == NOBODY else results.field.type.result(table[n]),
            float(confidence[n]),
            DECIDERS[decider[n]],
            bool(is_disputed[n]),
            {},
        )
        for question, n in zip(questions, rows.tolist(), strict=True)
    ]


def comments_of(project: Project, questions: Sequence[Question]) -> list[Comments]:
    found = collected.of(project, [question.pk for question in questions])
    return [
        [
            (project.fields[key], each[question.pk])
            for key, each in found.items()
            if each[question.pk]
        ]
        for question in questions
    ]
