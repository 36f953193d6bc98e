"""What a refit takes over from the last snapshot: its models, and the answers that it had read.

Such a refit is *warm*. It reads only the new answers, and its models take only a few more steps.
Its results differ slightly with the refits that came before, so it serves only while the project
runs, and only if nothing has happened since the snapshot but that questions and answers were added.
"""

from typing import NamedTuple, Self

import numpy as np

from assignment import Fit, fitting
from assignment.arrays import Arrays, narrowed, unprefixed
from crowdplatform.projects import size
from crowdplatform.projects.models import Project
from crowdplatform.results import snapshots
from crowdplatform.results.models import Snapshot
from crowdplatform.results.refit.evidence import Evidence, Loaded


class WarmStart(NamedTuple):
    fits: dict[str, Fit]
    loaded: Loaded

    @classmethod
    def of(cls, project: Project) -> Self | None:
        """Return None if the refit has to start from nothing."""
        if project.state != Project.State.RUNNING:
            return None
        earlier = snapshots.in_force(project).filter(
            rewrites=project.rewrites,
            revision__lte=project.revision,
            last_answer__lte=project.last_answer,
        )
        snapshot = earlier.defer("workers", "summary").first()
        if not snapshot or snapshot.answer_count < fitting.FEWEST_FOR_WARM:
            return None
        if not fitting.may_be_warm(snapshot.answer_count, size.answer_count(project)):
            return None
        models = snapshots.opened(snapshot.pk, snapshot.model)
        found = snapshots.read_part(earlier.filter(pk=snapshot.pk), snapshots.ANSWERS)
        if not (models and found):
            return None
        fits = {
            field.key: Fit.from_arrays(field.task, unprefixed(field.key, models))
            for field in project.fitted_fields
        }
        return cls(fits, _loaded(snapshot, found[-1]))


def to_keep(project: Project, evidence: Evidence) -> dict[str, Arrays]:
    """Return what a snapshot must keep of the evidence, if a warm refit may follow it."""
    answers, is_over = evidence.everything, project.state == Project.State.FINISHED
    if project.arm or is_over or len(answers) < fitting.FEWEST_FOR_WARM:
        return {}
    unsure = np.flatnonzero(answers.confidence != 1)
    numbers = {
        "question_ids": evidence.question_ids,
        "id": evidence.ids,
        "question": answers.question,
        "worker": answers.worker,
        "code": answers.label,
        "unsure": unsure,
        "aided": np.flatnonzero(evidence.is_aided),
    }
    kept = {name: narrowed(array) for name, array in numbers.items()}
    values = np.frombuffer("\n".join(evidence.values).encode(), np.uint8)
    kept |= {"confidence": answers.confidence[unsure], "values": values}
    return {snapshots.ANSWERS: kept | {"last_imported": np.array(evidence.last_imported)}}


def _loaded(snapshot: Snapshot, kept: Arrays) -> Loaded:
    """Return what `to_keep` was given."""
    answers = {name: kept[name] for name in ("id", "question", "worker", "code")}
    answers |= {"confidence": np.ones(len(kept["id"])), "is_aided": np.zeros(len(kept["id"]), bool)}
    answers["confidence"][kept["unsure"]] = kept["confidence"]
    answers["is_aided"][kept["aided"]] = True
    values = kept["values"].tobytes().decode().split("\n")
    last = snapshot.last_answer, snapshot.last_batch, int(kept["last_imported"])
    return Loaded(*last, kept["question_ids"], answers, values)
