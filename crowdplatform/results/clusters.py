"""A matching project's clusters, as of its snapshot."""

from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from assignment.matching import Clusters
from crowdplatform.projects.models import Project
from crowdplatform.results import snapshots
from crowdplatform.results.models import SnapshotPage
from crowdplatform.results.refit.catching_up import catch_up


@dataclass(frozen=True, eq=False)
class Stored(Clusters):
    """Threads share the arrays, so treat them as read-only. Newer records are missing from them."""

    #: The project's revision when it was fitted.
    revision: int


def read(project: Project) -> Stored | None:
    """Return the clusters, or None until there are any. A small project is first refitted if its
    snapshot is behind.
    """
    catch_up(project)
    for _ in range(2):  # A newer snapshot may replace this one between the two queries.
        found = snapshots.in_force(project).values_list("pk", "revision").first()
        if found and (clusters := _of_snapshot(*found)):
            return clusters
    return None


@lru_cache(maxsize=4)
def _of_snapshot(snapshot_id: UUID, revision: int) -> Stored | None:
    pages = SnapshotPage.objects.filter(snapshot=snapshot_id, field=snapshots.CLUSTERS)
    packed = pages.values_list("results", flat=True).first()
    if not (arrays := packed and snapshots.opened(snapshot_id, packed)):
        return None
    return Stored(arrays["cluster"], arrays["confidence"], bool(arrays["one_each"]), revision)
