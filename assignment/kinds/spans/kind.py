"""Labelled stretches of a text."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from assignment.kinds.field import Cell, Option
from assignment.kinds.kind import Stored
from assignment.kinds.regions.geometry import FURTHEST
from assignment.kinds.regions.kind import MOST_MARKS, Regions, is_number
from assignment.kinds.regions.lexicon import fingerprint
from assignment.kinds.regions.task import RegionsTask
from assignment.kinds.schemas import Schema, label_of, listed, object_of
from assignment.kinds.spans import quotes


class Spans(Regions):
    """A span counts code points, and its end is exclusive: Python's `text[start:end]` is it."""

    title = "Spans"
    summary = "The worker marks stretches of a text, such as names, and labels each."
    keys = ("start", "end")
    options = {
        "column": Option("The text's column", "column", "text", is_fixed=True),
        "overlaps": Option("Spans may overlap", "switch", True, is_required=False),
    }

    def task(self) -> RegionsTask:
        may_overlap = bool(self.field.options["overlaps"])
        return RegionsTask(self.field.labels.tree.size, 1, 1.0, may_overlap)

    def place(self, numbers: list[Any]) -> list[Any]:
        start, end = numbers
        is_ordered = is_number(start) and is_number(end) and 0 <= start < end <= FURTHEST
        if not is_ordered or start % 1 or end % 1:
            raise self.refusal("A span's start and end are whole numbers, with 0 ≤ start < end.")
        return [int(start), int(end)]

    def edges(self, mark: list[Any]) -> Sequence[float]:
        return mark[:2]

    def from_edges(self, edges: list[float]) -> list[Any]:
        return list(map(int, edges))

    def recheck(self, stored: Stored) -> None:
        super().recheck(stored)
        if not self.field.options["overlaps"] and any(a[1] > b[0] for a, b in pairwise(stored)):
            raise self.refusal(self.gettext("Spans may not overlap here."))

    def check_against(self, stored: Stored, question: Mapping[str, Cell]) -> None:
        if (cell := self.cell(question)) and any(mark[1] > len(cell.text) for mark in stored):
            message = self.gettext("A span lies outside the text, whose length is %(number)s.")
            raise self.refusal(message % {"number": len(cell.text)})

    def anchored(self, stored: Stored, question: Mapping[str, Cell]) -> Stored:
        if not (cell := self.cell(question)):
            return stored
        return [[*mark[:3], 0, fingerprint(cell.text, mark[0], mark[1])] for mark in stored]

    def schema(self) -> Schema:
        span = object_of({"text": {"type": "string"}, "label": label_of(self.field.labels)})
        return {"type": "array", "items": span}

    def wanted(self) -> str:
        return (
            f"A list of the stretches to mark in “{self.field.options['column']}”, in the order in "
            'which they occur, or [] if there are none. Each is {"text": its exact words, "label": '
            f"one of {listed(self.field.labels)}}}. List a stretch again for each time it occurs."
        )

    def from_reply(self, given: Any, question: Mapping[str, Cell]) -> Stored:
        """A model quotes each span's words. One that gives offsets and no words is believed."""
        if not isinstance(given, list) or len(given) > MOST_MARKS:
            return self.clean(given)
        text, marks, start = question[self.field.options["column"]].text, [], 0
        taken: dict[str, set[int]] = {}
        for mark in given:
            if isinstance(mark, dict) and isinstance(mark.get("text"), str):
                quote = mark["text"].strip()
                found = quotes.find(text, quote, start, taken.setdefault(quote, set()))
                if found is None:
                    raise self.refusal(f"The text does not have the words “{quote[:80]}”.")
                taken[quote].add(start := found)
                mark = mark | {"start": start, "end": start + len(quote)}
            marks.append(mark)
        return self.clean(marks)
