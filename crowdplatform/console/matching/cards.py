"""Records and clusters as the pages list them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from crowdplatform.projects.models import Answer, Pair, Project, Question, Record, Worker
from crowdplatform.projects.records import columns
from crowdplatform.projects.records.one_match import SAME
from crowdplatform.results.matching.grouping import Grouping
from crowdplatform.results.reading import Results
from crowdplatform.work.page import differences, record_pair
from crowdplatform.work.page.differences import Piece

_MOST_COLUMNS, _MOST_CHARACTERS = 5, 160
#: A card suggests up to so many records from other clusters, if they are at least this likely.
_MOST_SUGGESTED, _LEAST_CHANCE = 2, 0.1
_MOST_DISPUTES = 3


class Line(NamedTuple):
    record: Record
    #: One for each of `captions`.
    cells: list[list[Piece]]


class Suggestion(NamedTuple):
    """A record of another cluster that may be the same as one of this cluster's."""

    line: Line
    member: int
    chance: float
    #: Whether most of the people who were asked said that the two are the same.
    is_said: bool


class Judged(NamedTuple):
    """A proposed pair that no mend, overrule or gold has decided."""

    left: int
    right: int
    #: The chance that the two are the same.
    chance: float
    #: How many more people said `same` than `different`.
    lead: int


class Card(NamedTuple):
    cluster: int
    size: int
    confidence: float | None
    #: Its least sure records, if it has more than a card lists.
    lines: list[Line]
    suggestions: list[Suggestion]
    #: Pairs of its listed records that most of the people who were asked called different.
    disputes: list[tuple[Record, Record]]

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
    judged = _judged(project, shown)
    near = _near(grouping, judged, set(shown))
    records = load(project, [*shown, *(n for each in near.values() for _, n, _ in each)])
    denied = [(pair.left, pair.right) for pair in judged if pair.lead < 0]
    cards = []
    for cluster, numbers in listed.items():
        suggestions = [
            Suggestion(
                lines(project, [records[member], records[other]])[1],
                member,
                pair.chance,
                pair.lead > 0,
            )
            for member, other, pair in near.get(cluster, ())
            if member in records and other in records
        ]
        members = {number: records[number] for number in numbers if number in records}
        own = lines(project, list(members.values()))
        disputes = [(members[a], members[b]) for a, b in denied if a in members and b in members]
        confidence = float(grouping.least_confidence[cluster])
        sure = None if np.isnan(confidence) else confidence
        size = int(grouping.size[cluster])
        cards.append(Card(cluster, size, sure, own, suggestions, disputes[:_MOST_DISPUTES]))
    return cards


def _judged(project: Project, shown: list[int]) -> list[Judged]:
    """Return the undecided pairs that these records are in, the likeliest matches first."""
    stored = Pair.objects.of_records(project, shown)
    undecided = Question.objects.visible(project).filter(
        number__in=stored.values("number"), is_open=True
    )
    if not (is_open := set(undecided.values_list("number", flat=True))):
        return []
    result, confidence = Results(project).overview()
    leads = _leads(project, undecided)
    found = [
        Judged(a, b, float(confidence[n] if result[n] == SAME else 1 - confidence[n]), leads[n])
        for n, a, b in stored.values_list("number", "left", "right")
        if n in is_open and n < project.question_count and confidence[n]
    ]
    return sorted(found, key=lambda pair: -pair.chance)


def _leads(project: Project, questions: QuerySet[Question]) -> Counter[int]:
    """Return by question number how many more people said `same` than `different`."""
    key, same = project.main_field.key, project.labels.ids[SAME]
    answers = Answer.objects.to(project, questions).filter(worker__left_out=False)
    by_people = answers.exclude(worker__kind=Worker.Kind.MODEL)
    leads: Counter[int] = Counter()
    for number, values in by_people.values_list("question__number", "values"):
        if key in values:
            leads[number] += 1 if values[key] == same else -1
    return leads


def _near(
    grouping: Grouping, judged: list[Judged], shown: set[int]
) -> dict[int, list[tuple[int, int, Judged]]]:
    """Return by cluster the records outside it that may belong, as (member, other record, pair).

    Those that people called the same come first, however unlikely the site finds them.
    """
    cluster = grouping.cluster
    likely = (pair for pair in judged if pair.chance >= _LEAST_CHANCE or pair.lead > 0)
    best: dict[int, dict[int, tuple[int, int, Judged]]] = {}
    for pair in sorted(likely, key=lambda pair: pair.lead <= 0):
        for member, other in ((pair.left, pair.right), (pair.right, pair.left)):
            if member in shown and cluster[member] != cluster[other]:
                found = best.setdefault(int(cluster[member]), {})
                found.setdefault(int(cluster[other]), (member, other, pair))
    return {each: list(found.values())[:_MOST_SUGGESTED] for each, found in best.items()}
