"""Storing the proposed pairs' arrays, in parts that each take a moment to write."""

import uuid
from dataclasses import replace

import numpy as np
from django.db.models import F

from assignment.matching import Pairs
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Pair, Project, ProposalPart
from crowdplatform.projects.packing import pack, unpack

_PART_BYTES = 2_000_000


def load_pairs(project: Project) -> Pairs | None:
    """Return the pairs by question number, or None if none have been proposed.

    While new pairs are being made into questions, there are more pairs than questions.
    """
    if not (packed := _in_force(project)):
        return None
    pairs = replace(Pairs.from_arrays(unpack(packed)), one_each=project.one_each)
    joined = Pair.objects.filter(project=project, number__gte=len(pairs)).order_by("number")
    if later := list(joined.values_list("left", "right")):
        return pairs.extended(*np.array(later).T)
    return pairs


def _in_force(project: Project) -> bytes:
    """Read the parts in one query, so that a newer proposal cannot replace them halfway."""
    parts = ProposalPart.objects.filter(project=project, proposal=F("project__proposal"))
    return b"".join(parts.order_by("number").values_list("packed", flat=True))


def stage(project: Project, pairs: Pairs) -> uuid.UUID:
    """Store the pairs under a new id, and return it. They count once `Project.proposal` is that."""
    packed, proposal = memoryview(pack(pairs.to_arrays())), uuid.uuid4()
    for number, start in enumerate(range(0, len(packed), _PART_BYTES)):
        with locked(project.pk):
            part = packed[start : start + _PART_BYTES]
            ProposalPart.objects.create(
                project=project, proposal=proposal, number=number, packed=part
            )
    return proposal
