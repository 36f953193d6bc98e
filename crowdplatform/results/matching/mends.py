"""Splitting and joining the clusters as they stand."""

from collections.abc import Sequence

from crowdplatform.accounts.models import User
from crowdplatform.projects.models import Mend, Project, Record
from crowdplatform.projects.records import mending
from crowdplatform.results.matching.grouping import Grouping


def split(
    project: Project, actor: User, records: Sequence[Record], others: Sequence[Record] = ()
) -> Mend:
    """Take the records out of their cluster together, or else keep them apart from `others`."""
    apart = [each.number for each in others] or _mates(Grouping.of(project), records)
    return mending.split(project, actor, records, apart)


def join(project: Project, actor: User, records: Sequence[Record]) -> Mend:
    """Make one cluster of the records' clusters.

    Where a record has at most one match, the records leave their clusters instead.
    """
    grouping = Grouping.of(project)
    return mending.join(
        project, actor, records, [] if grouping.one_each else _mates(grouping, records)
    )


def _mates(grouping: Grouping, records: Sequence[Record]) -> list[int]:
    """Return the numbers of all the records in these records' clusters."""
    members = grouping.members(grouping.cluster[[each.number for each in records]].tolist())
    return [number for numbers in members.values() for number in numbers]
