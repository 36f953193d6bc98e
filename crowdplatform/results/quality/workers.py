"""What a snapshot says about each worker."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from assignment import Fit
from assignment.arrays import unprefixed
from assignment.kinds.kind import Habit
from crowdplatform.projects.models import Field, Project
from crowdplatform.results import snapshots
from crowdplatform.results.refit.field_evidence import FieldEvidence


@dataclass(frozen=True)
class WorkerQuality:
    #: The model's estimate; None where no answer of theirs can be compared with anything.
    accuracy: float | None = None
    gold_seen: int = 0
    gold_right: int = 0
    #: `(result, label given instead, answers)`, commonest first, as numbers in the field's labels.
    confusions: list[tuple[int, int, int]] = field(default_factory=list)
    #: Why the policy would give them no more HITs. `Worker.turned_away` says whether it has.
    declined: str = ""

    @property
    def gold_accuracy(self) -> float | None:
        return self.gold_right / self.gold_seen if self.gold_seen else None


def measure(fit: Fit, evidence: FieldEvidence, results: NDArray) -> dict[str, NDArray]:
    task, everything, size = evidence.field.task, evidence.everything, evidence.everything.n_workers
    gold = everything.take(evidence.is_gold[everything.question] & ~evidence.is_reviewed)
    right = task.marks(gold.given, gold.values(gold.known[gold.question])) == 1
    compared = evidence.compared(has_prior=fit.prior is not None) > 0
    return {
        "accuracy": np.where(compared, fit.worker_accuracy, np.nan),
        "gold_seen": np.bincount(gold.worker, minlength=size),
        "gold_right": np.bincount(gold.worker[right], minlength=size),
        "confusions": task.confusions(everything, results, 5),
    }


def verdicts(declined: dict[int, str]) -> dict[str, NDArray]:
    """Return the declined workers and the reasons as arrays. A verdict holds for all the fields."""
    return {
        "declined": np.array(list(declined), int),
        "reasons": np.array(list(declined.values()), str),
    }


def read(
    project: Project, of: Field | None = None, numbers: Collection[int] | None = None
) -> defaultdict[int, WorkerQuality]:
    """Return each worker's quality by number, in the main field unless another is given.

    A worker who joined since the snapshot gets a blank record. So does one who is not among the
    `numbers`, if they are given.
    """
    quality: defaultdict[int, WorkerQuality] = defaultdict(WorkerQuality)
    of = of if of in project.fitted_fields else project.main_field
    stored = snapshots.in_force(project).values_list("pk", "workers").first()
    if not (arrays := stored and snapshots.opened(*stored)):
        return quality
    arrays |= unprefixed(of.key, arrays)
    wanted, confusions = np.arange(len(arrays["accuracy"])), arrays["confusions"]
    if numbers is not None:
        wanted = np.intersect1d(wanted, list(numbers)).astype(int)
    confused = defaultdict(list)
    for worker, result, said, count in confusions[np.isin(confusions[:, 0], wanted)].tolist():
        confused[worker].append((result, said, count))
    reasons = dict(zip(arrays["declined"].tolist(), arrays["reasons"].tolist(), strict=True))
    for worker, accuracy in zip(wanted.tolist(), arrays["accuracy"][wanted].tolist(), strict=True):
        quality[worker] = WorkerQuality(
            accuracy=None if np.isnan(accuracy) else accuracy,
            gold_seen=int(arrays["gold_seen"][worker]),
            gold_right=int(arrays["gold_right"][worker]),
            confusions=confused[worker],
            declined=reasons.get(worker, ""),
        )
    return quality


def habits(project: Project, of: Field, workers: list[int]) -> dict[int, list[Habit]]:
    """Return the habits of those of these workers whose answers the field's model has compared."""
    if not of.type.has_habits:
        return {}
    stored = snapshots.in_force(project).values_list("pk", "model").first()
    if not (arrays := stored and snapshots.opened(*stored)):
        return {}
    fit = Fit.from_arrays(of.task, unprefixed(of.key, arrays))
    compared = set(np.flatnonzero(~np.isnan(fit.worker_accuracy)).tolist())
    return {number: of.type.habits(fit.model, number) for number in workers if number in compared}
