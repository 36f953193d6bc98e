"""A matching project's records, pairs and questions, checked against each other."""

from collections.abc import Iterator

import numpy as np
from django.db.models import Count

from crowdplatform.projects.models import Pair, Project, Question, Record
from crowdplatform.projects.packing import Corrupt
from crowdplatform.projects.records import one_match, proposals


def records_are_counted(project: Project) -> Iterator[str]:
    if not project.match:
        return
    if (stored := Record.objects.numbered(project).count()) != project.record_count:
        yield f"The project counts {project.record_count} records, and {stored} are stored."
    by_side = dict(Record.objects.of(project).values_list("side").annotate(Count("pk")))
    if by_side != project.records_by_side:
        yield f"The project counts {project.records_by_side} records by side, and has {by_side}."


def each_question_is_its_pair(project: Project) -> Iterator[str]:
    if not (project.match and project.question_count):
        return
    stored = Pair.objects.filter(project=project).order_by("number")
    rows = np.fromiter(stored.values_list("number", "left", "right").iterator(50_000), (int, 3))
    if not np.array_equal(rows[:, 0], np.arange(project.question_count)):
        yield f"There are {project.question_count} questions, and {len(rows)} pairs of records."
        return
    try:
        pairs = proposals.load_pairs(project)
    except Corrupt:
        pairs = None
    if pairs is None:
        yield "The proposed pairs are missing or damaged."
    elif not np.array_equal(np.column_stack([pairs.one, pairs.other])[: len(rows)], rows[:, 1:]):
        yield "The proposed pairs are not those of the questions."
    elif not project.pairing_due_at and len(pairs) > len(rows):
        yield f"{len(pairs) - len(rows)} proposed pairs have no question, and none is due."
    affected = np.nonzero(np.isin(rows[:, 1:], Record.objects.deleted_numbers(project)))[0]
    for number in np.setdiff1d(affected, Question.objects.deleted_numbers(project)).tolist():
        yield f"Question number {number} still shows a record that was deleted."


def no_record_has_a_second_match(project: Project) -> Iterator[str]:
    try:
        one_match.check_stored(project)
    except one_match.SecondMatch as fault:
        yield f"Question number {min(fault.numbers)} gives a record a second match."


CHECKS = [records_are_counted, each_question_is_its_pair, no_record_has_a_second_match]
