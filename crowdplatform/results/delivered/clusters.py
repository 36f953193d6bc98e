"""A matching project's delivered results are its clusters.

They are not laid over the results, as other projects' are. The fit keeps to them, so that the
clusters and the pairs' results still agree with each other.
"""

from collections.abc import Iterator

import numpy as np

from assignment.arrays import unprefixed
from assignment.matching import Held
from crowdplatform.projects.models import Project
from crowdplatform.projects.packing import pack
from crowdplatform.results import snapshots
from crowdplatform.results.delivered import holding
from crowdplatform.results.models import DeliveredPage

#: The clusters without the labels of an audit or a guarantee, and with them. Each fit keeps to its
#: own, so that delivering results does not mend the sample that an audit measures them by.
UNAIDED, REPORTED = "unaided", "reported"
_RECORDS_A_PAGE = 50_000


def pages(project: Project) -> Iterator[DeliveredPage]:
    """Yield the snapshot's clusters as the pages of a delivery."""
    if not (found := snapshots.read_part(snapshots.in_force(project), snapshots.TO_HOLD)):
        return
    arrays, basis = found[-1], holding.basis(project, project.main_field)
    for number, start in enumerate(range(0, len(arrays[f"{UNAIDED}.cluster"]), _RECORDS_A_PAGE)):
        packed = pack({name: own[start : start + _RECORDS_A_PAGE] for name, own in arrays.items()})
        yield DeliveredPage(field=snapshots.TO_HOLD, number=number, basis=basis, results=packed)


def held(project: Project, which: str) -> Held | None:
    """Return the clusters that a fit must keep to, if there are any."""
    if not (delivered := holding.in_force(project)):
        return None
    own = delivered.pages.filter(basis=holding.basis(project, project.main_field))
    stored = own.order_by("number").values_list("results", flat=True)
    opened = [unprefixed(which, holding.opened(packed) or {}) for packed in stored]
    if not (opened and all(opened)):
        return None
    return Held(**{name: np.concatenate([page[name] for page in opened]) for name in opened[0]})
