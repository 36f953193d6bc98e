"""Which records are in which cluster now: the snapshot's clusters, with later mends laid over."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from numpy.typing import NDArray

from crowdplatform.projects.models import Mend, Project, Record
from crowdplatform.projects.records import editing, pairing
from crowdplatform.results import clusters, snapshots
from crowdplatform.results.refit import catching_up
from crowdplatform.search import finding, folding

#: A download waits this long for the background jobs, in a project of up to so many records.
_LONGEST_WAIT_SECONDS, _WAITED_FOR = 120, 200_000
_PAUSE_SECONDS = 0.5
#: A search stops at this many records.
MOST_FOUND = 10_000
#: In place of a deleted record's cluster.
_NONE = -1


@dataclass(frozen=True, eq=False)
class Grouping:
    """A cluster goes by the lowest number among its records. The arrays are by record number."""

    project: Project
    cluster: NDArray
    #: It is NaN for a record that has not been compared with the others yet.
    confidence: NDArray
    #: How many records each cluster has, by its number. Other places hold 0.
    size: NDArray
    #: The confidence of each cluster's least sure record, by the cluster's number.
    least_confidence: NDArray
    #: Whether a record has at most one match, as the requester says or the data shows.
    one_each: bool
    #: Whether a background job has yet to take in the latest records or decisions.
    is_behind: bool

    @classmethod
    def of(cls, project: Project) -> "Grouping":
        """Return the clusters at once. A small project is brought up to date first."""
        editing.check_matches(project)
        project = catch_up(project)
        found = clusters.read(project) if project.question_count else None
        counts = project.record_count, project.record_total, project.question_count
        version = project.created_at, project.revision, project.pairing_due_at, counts
        return replace(_grouped(project, found, version), project=project)

    @classmethod
    def for_download(cls, project: Project) -> "Grouping":
        """Return the clusters once they cover every record.

        If that takes too long, the latest records stand alone with no confidence. It is refused
        while that would go for all of them.
        """
        editing.check_matches(project)
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS * (project.record_count <= _WAITED_FOR)
        while not _is_covered(project := catch_up(project)) and time.monotonic() < deadline:
            time.sleep(_PAUSE_SECONDS)
            project = Project.objects.get(pk=project.pk)
        grouping = cls.of(project)
        if project.record_total and np.isnan(grouping.confidence).all():
            raise ValidationError("The records are still being compared. Try again soon.", "busy")
        return grouping

    def members(self, wanted: Sequence[int]) -> dict[int, list[int]]:
        """Return the record numbers in each of these clusters."""
        found: dict[int, list[int]] = {each: [] for each in wanted}
        numbers = np.flatnonzero(self._among(wanted)[self.cluster] & (self.cluster != _NONE))
        for number, each in zip(numbers.tolist(), self.cluster[numbers].tolist(), strict=True):
            found[each].append(number)
        return found

    def select(
        self,
        q: str = "",
        min_size: int = 1,
        max_size: int | None = None,
        max_confidence: float | None = None,
    ) -> NDArray:
        """Return the numbers of the clusters that pass these filters, in order.

        A search finds the clusters in which one record holds every word of `q`.
        """
        passes = self.size >= max(min_size, 1)
        if max_size is not None:
            passes &= self.size <= max_size
        if max_confidence is not None:
            passes &= self.least_confidence <= max_confidence
        if q:
            found = search(self.project, q)[:MOST_FOUND]
            passes &= self._among(self.cluster[list(found)])
        return np.flatnonzero(passes)

    def _among(self, wanted: Sequence[int] | NDArray) -> NDArray:
        """Return, by cluster number, whether it is one of these."""
        numbers, is_among = np.array(wanted, int), np.zeros(len(self.cluster), bool)
        is_among[numbers[numbers != _NONE]] = True
        return is_among


@lru_cache(maxsize=2)
def _grouped(project: Project, found: clusters.Stored | None, version: object) -> Grouping:
    """Work out the arrays, and keep them for the gallery's other pages until something changes."""
    cluster, is_pairing = np.arange(project.record_count), bool(project.pairing_due_at)
    has_nothing_to_match = not (is_pairing or project.question_count)
    confidence = np.full(len(cluster), 1.0 if has_nothing_to_match else np.nan)
    one_each, is_behind = project.one_each, not has_nothing_to_match
    if found:
        known = min(len(found.cluster), len(cluster))
        cluster[:known], confidence[:known] = found.cluster[:known], found.confidence[:known]
        one_each = one_each or bool(found.one_each)
        is_behind = is_pairing or found.revision < project.revision
        since = (found.revision + 1, project.revision)
        later = project.mends.filter(revision__range=since, undone_at=None)
        for mend in later.defer("changes").order_by("pk") if is_behind else ():
            _lay_over(cluster, confidence, mend)
    if deleted := Record.objects.deleted_numbers(project):
        cluster[[number for number in deleted if number < len(cluster)]] = _NONE
    is_kept, least = cluster != _NONE, np.full(len(cluster), np.nan)
    np.fmin.at(least, cluster[is_kept], confidence[is_kept])
    size = np.bincount(cluster[is_kept], minlength=len(cluster))
    for array in (cluster, confidence, size, least):
        array.flags.writeable = False
    return Grouping(project, cluster, confidence, size, least, one_each, is_behind)


def search(project: Project, query: str) -> QuerySet[Record, int]:
    """Return the numbers of the records whose id and cells hold every term of the query."""
    if len(query) > finding.LONGEST:
        raise ValidationError({"q": f"A search has at most {finding.LONGEST} characters."})
    records = Record.objects.of(project)
    for term in folding.terms(query):
        records = records.filter(text__contains=term)
    return records.order_by("number").values_list("number", flat=True)


def catch_up(project: Project) -> Project:
    """Pair a small project's latest records and fit it, so that nothing depends on timing."""
    with suppress(ValidationError):  # The records have nothing to compare, and so no pairs.
        pairing.catch_up(project)
    if project.pairing_due_at:
        project = Project.objects.get(pk=project.pk)
    catching_up.catch_up(project)
    return project


def _is_covered(project: Project) -> bool:
    covering = snapshots.in_force(project).filter(revision__gte=project.revision)
    return not project.pairing_due_at and (not project.question_count or covering.exists())


def _lay_over(cluster: NDArray, confidence: NDArray, mend: Mend) -> None:
    """Apply a mend in place, as the next refit will."""
    is_named = np.isin(np.arange(len(cluster)), mend.records)
    confidence[is_named] = 1
    if mend.kind == Mend.Kind.JOIN:
        parts = [np.isin(cluster, cluster[is_named])]
    else:
        shared = np.intersect1d(cluster[is_named], cluster[mend.others])
        parts = [(cluster == each) & side for each in shared for side in (is_named, ~is_named)]
    for part in parts:
        cluster[part] = part.argmax()
