"""The downloads of a matching project: a row for each record, or for each proposed pair."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError

from crowdplatform.exchange.exports import naming
from crowdplatform.exchange.exports.options import Options, Table, rounded
from crowdplatform.exchange.exports.results import ResultTable
from crowdplatform.exchange.importing.staging.stage import in_steps
from crowdplatform.projects.models import Pair, Project, Record
from crowdplatform.projects.records import columns
from crowdplatform.results.delivered import recording
from crowdplatform.results.matching.grouping import Grouping

_STEP = 2000


def clusters(project: Project, options: Options) -> Table:
    """Return every record with its cluster. The records of a cluster stand together."""
    if options.among is not None:
        raise ValidationError("Filters select pairs, so clusters can only be downloaded whole.")
    grouping = Grouping.for_download(project)
    recording.note_taken(grouping.project)
    has_sides = project.match == Project.Match.BETWEEN
    ours = ["record", "cluster", "confidence", *["side"] * has_sides]
    own = columns.names(grouping.project)

    def rows() -> Iterator[Sequence[object]]:
        order = np.argsort(grouping.cluster, kind="stable")
        for start in range(0, len(order), _STEP):
            step = order[start : start + _STEP]
            found = _records(grouping.project, step.tolist(), "name", "side", "data")
            figures = grouping.cluster[step].tolist(), rounded(grouping.confidence[step])
            for number, cluster, confidence in zip(step.tolist(), *figures, strict=True):
                if number in found:
                    name, side, data = found[number]
                    sure = None if confidence != confidence else confidence
                    yield [name, cluster, sure, *[side] * has_sides, *map(data.get, own)]

    return Table([*ours, *naming.set_apart(own, ours)], rows())


def pairs(project: Project, options: Options) -> Table:
    """Return the results, with the ids of each pair's two records in front."""
    project = Grouping.for_download(project).project
    results = ResultTable(project, options, reserved=columns.SIDES)

    def rows() -> Iterator[Sequence[object]]:
        for step in in_steps(results.rows("number"), _STEP):
            stored = Pair.objects.filter(project=project, number__in=[q.number for q, _ in step])
            ends = {number: two for number, *two in stored.values_list("number", "left", "right")}
            found = _records(project, [number for two in ends.values() for number in two], "name")
            for question, row in step:
                if found.keys() >= set(two := ends[question.number]):
                    yield [*found[two[0]], *found[two[1]], *row]

    return Table([*columns.SIDES, *results.columns], rows())


def _records(project: Project, numbers: list[int], *facts: str) -> dict[int, Any]:
    """Return the facts of each record by its number, without any that are deleted by now."""
    found = Record.objects.visible(project).filter(number__in=set(numbers))
    return {number: rest for number, *rest in found.values_list("number", *facts)}
