"""Records and clusters as the pages list them."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from django.core.exceptions import ValidationError

from crowdplatform.projects.models import Pair, Project, Question, Record
from crowdplatform.projects.records import columns
from crowdplatform.projects.records.mending import SAME
from crowdplatform.results.matching.grouping import Grouping
from crowdplatform.results.reading import Results
from crowdplatform.work.page import differences, record_pair
from crowdplatform.work.page.differences import Piece

_MOST_COLUMNS, _MOST_CHARACTERS = 5, 160
#: A card suggests up to so many records from other clusters, if they are at least this likely.
_MOST_SUGGESTED, _LEAST_CHANCE = 2, 0.1


class Line(NamedTuple):
    record: Record
    #: One for each of `captions`.
    cells: list[list[Piece]]


class Suggestion(NamedTuple):
    """A record of another cluster that may be the same as one of this cluster's."""

    line: Line
    member: int
    chance: float


class Card(NamedTuple):
    cluster: int
    size: int
    confidence: float | None
    #: Its least sure records, if it has more than a card lists.
    lines: list[Line]
    suggestions: list[Suggestion]

    @property
    def unlisted(self) -> int:
        return self.size - len(self.lines)

    @property
    def numbers(self) -> str:
        """What a button sends to name the listed records."""
        return " ".join(str(line.record.number) for line in self.lines)


def captions(project: Project) -> list[str]:
    return [record_pair.caption(names) for names in columns.rows(project)[:_MOST_COLUMNS]]


def lines(project: Project, records: Sequence[Record]) -> list[Line]:
    """Return the records' first columns, with the words marked that not all of them have."""
    by_column = [
        differences.marked([_cell(record, names) for record in records])
        for names in columns.rows(project)[:_MOST_COLUMNS]
    ]
    return [Line(record, [cells[at] for cells in by_column]) for at, record in enumerate(records)]


def _cell(record: Record, names: tuple[str, str]) -> str:
    text: str = record.data.get(names[record.side == columns.RIGHT], "")
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


def load(project: Project, numbers: Collection[int]) -> dict[int, Record]:
    found = Record.objects.visible(project).filter(number__in=numbers).defer("text")
    return {record.number: record for record in sorted(found, key=lambda each: each.number)}


def posted(project: Project, values: Iterable[str]) -> list[Record]:
    """Return the records whose numbers a page's boxes or buttons have sent."""
    numbers = {int(digits) for value in values for digits in re.findall("[0-9]{1,9}", value)}
    if len(records := load(project, sorted(numbers)[:1000])) < len(numbers):
        raise ValidationError("Nothing was changed: one of those records has been deleted.")
    return list(records.values())


def of_clusters(grouping: Grouping, clusters: Sequence[int], most_lines: int) -> list[Card]:
    project = grouping.project
    listed = {
        cluster: sorted(sorted(numbers, key=grouping.confidence.__getitem__)[:most_lines])
        for cluster, numbers in grouping.members(clusters).items()
    }
    shown = [number for numbers in listed.values() for number in numbers]
    near = _near(grouping, shown)
    records = load(project, [*shown, *(n for each in near.values() for _, n, _ in each)])
    cards = []
    for cluster, numbers in listed.items():
        suggestions = [
            Suggestion(lines(project, [records[member], records[other]])[1], member, chance)
            for member, other, chance in near.get(cluster, ())
            if member in records and other in records
        ]
        own = lines(project, [records[number] for number in numbers if number in records])
        confidence = float(grouping.least_confidence[cluster])
        sure = None if np.isnan(confidence) else confidence
        cards.append(Card(cluster, int(grouping.size[cluster]), sure, own, suggestions))
    return cards


def _near(grouping: Grouping, shown: list[int]) -> dict[int, list[tuple[int, int, float]]]:
    """Return by cluster its likeliest matches outside it, as (member, other record, chance)."""
    project, cluster = grouping.project, grouping.cluster
    stored = Pair.objects.of_records(project, shown).values_list("number", "left", "right")
    pairs = [each for each in stored if each[0] < project.question_count]
    if not (pairs := [(n, a, b) for n, a, b in pairs if cluster[a] != cluster[b]]):
        return {}
    result, confidence = Results(project).overview()
    chances = {n: confidence[n] if result[n] == SAME else 1 - confidence[n] for n, _, _ in pairs}
    likely = [n for n, chance in chances.items() if chance >= _LEAST_CHANCE and confidence[n]]
    undecided = Question.objects.visible(project).filter(number__in=likely, is_open=True)
    is_open, is_shown = set(undecided.values_list("number", flat=True)), set(shown)
    best: dict[int, dict[int, tuple[int, int, float]]] = {}
    for number, left, right in sorted(pairs, key=lambda each: -chances[each[0]]):
        for member, other in ((left, right), (right, left)):
            if number in is_open and member in is_shown:
                found = best.setdefault(int(cluster[member]), {})
                found.setdefault(int(cluster[other]), (member, other, float(chances[number])))
    return {each: list(found.values())[:_MOST_SUGGESTED] for each, found in best.items()}
