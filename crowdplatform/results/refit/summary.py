"""Each field's figures as of the snapshot, so that no page has to count a large table."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from assignment import Answers, Fit
from assignment.content import DECIDERS, Content
from assignment.kinds.preference.leaderboard import Entry
from assignment.quality.audit import Audit
from assignment.quality.estimate import estimate
from assignment.quality.sources import Source
from assignment.quality.standing_in import StandIn, stand_ins
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Field, Project
from crowdplatform.results import snapshots
from crowdplatform.results.quality.breakdown import Share
from crowdplatform.results.refit.field_evidence import FieldEvidence
from crowdplatform.results.refit.reporting import Reported

#: The last bar of `answers_per_question` stands for this many or more.
MOST_ANSWERS = 20


@dataclass(frozen=True)
class Summary:
    """The defaults describe a project with no snapshot."""

    #: The model's own estimate of the metric. Only `audit` is a measurement.
    estimate: float | None = None
    #: Whether there are answers, but none that can be compared with anything.
    lacks_comparisons: bool = False
    audit: Audit | None = None
    #: The confidence that half of the results could not pass, however many answers they got.
    ceiling: float = 1.0
    #: `[question number, stored value]`: the results that the audit's labels were compared with.
    audit_results: list[tuple[int, Any]] = field(default_factory=list)
    #: Each label's share, and how each source of evidence does alone in the audit.
    shares: list[Share] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    #: Whether each model could stand in for a person.
    stand_ins: list[StandIn] = field(default_factory=list)
    krippendorff_alpha: float | None = None
    #: People's answers, imported ones included.
    answers: int = 0
    #: Questions that have a result.
    answered: int = 0
    gold: int = 0
    overruled: int = 0
    withdrawn: int = 0
    #: How many open questions have 0, 1, 2, … answers.
    answers_per_question: list[int] = field(default_factory=list)
    #: `[stored value, results]`, as `Kind.counts` gives them.
    value_counts: list[list[Any]] = field(default_factory=list)
    #: `[result, label given instead, answers]`, commonest first, as numbers in the field's labels.
    confusions: list[list[int]] = field(default_factory=list)
    #: How many results came from each of `DECIDERS`, and on how many content disputes the crowd.
    decided_by: dict[str, int] = field(default_factory=dict)
    disputed: int = 0
    #: Results that stay as they were delivered, though the model would now give another.
    outdated: int = 0
    #: The figures of `assignment.content.Content`, where there were vectors.
    content: dict[str, Any] | None = None
    leaderboard: list[Entry] = field(default_factory=list)
    #: Where the questions are pairs of records: see `matching.figures`.
    matching: dict[str, Any] | None = None

    @property
    def uses_content(self) -> bool:
        return bool(self.content and self.content["is_used"])

    @classmethod
    def of(
        cls,
        fit: Fit,
        evidence: FieldEvidence,
        reported: Reported,
        audit: Audit | None,
        leaderboard: list[Entry],
    ) -> Self:
        task, whole, everything = evidence.field.task, evidence.whole, evidence.everything
        people = everything.take(~evidence.is_left_out & ~everything.machine[everything.worker])
        results = reported.result[reported.has_result]
        has_known = np.array([bool(each) for each in whole.known_values])[whole.everything.known]
        as_one = people.replace(worker=np.zeros(len(people), int))
        deciders = np.bincount(reported.decider, minlength=len(DECIDERS)).tolist()
        has_comparisons = evidence.compared(has_prior=fit.prior is not None).any()
        return cls(
            estimate=estimate(fit, evidence.answers) if has_comparisons else None,
            lacks_comparisons=len(evidence.answers) > 0 and not has_comparisons,
            audit=audit,
            ceiling=float(np.median(fit.calibration.ceiling(results))) if len(results) else 1.0,
            stand_ins=stand_ins(task, evidence.answers, evidence.is_gold),
            krippendorff_alpha=task.agreement(people.take(~whole.is_withdrawn[people.question])),
            answers=int(whole.everything.count.sum()),
            answered=len(results),
            gold=int(whole.is_gold.sum()),
            overruled=int((has_known & ~whole.is_gold & ~whole.is_withdrawn).sum()),
            withdrawn=int(whole.is_withdrawn.sum()),
            answers_per_question=np.bincount(
                whole.count[whole.is_open].clip(max=MOST_ANSWERS)
            ).tolist(),
            value_counts=[list(pair) for pair in evidence.field.type.counts(results)],
            confusions=task.confusions(as_one, reported.result, 10)[:, 1:].tolist(),
            decided_by=dict(zip(DECIDERS[1:], deciders[1:], strict=True)),
            disputed=int(reported.is_disputed.sum()),
            content=_figures(fit.content, evidence.answers) if fit.content else None,
            leaderboard=leaderboard,
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        audit = stored["audit"]
        rebuilt: dict[str, Any] = {
            "audit": audit and Audit(**audit),
            "shares": [Share(**each) for each in stored["shares"]],
            "sources": [Source(**each) for each in stored["sources"]],
            "stand_ins": [StandIn(**each) for each in stored["stand_ins"]],
            "leaderboard": [Entry(**entry) for entry in stored["leaderboard"]],
        }
        return cls(**stored | rebuilt)


def _figures(content: Content, answers: Answers) -> dict[str, Any]:
    names = "is_used", "tested", "agreement", "chance"
    by_people = int(answers.count.sum())
    return {name: np.asarray(getattr(content, name)).item() for name in names} | {
        "has_predictor": content.predictor is not None,
        "learnt_from": {
            "answers": by_people,
            "predictions": len(answers) - by_people,
            "known": int(answers.is_known.sum()),
        },
    }


def read(project: Project, of: Field | None = None) -> Summary:
    """Return the summary of the main field, unless another is given."""
    return read_all(project).get((of or project.main_field).key, Summary())


def read_all(project: Project) -> dict[str, Summary]:
    """Return the summary of each field that is fitted, by key."""
    stored = snapshots.in_force(project).values_list("summary", flat=True).first()
    keys = [each.key for each in project.fitted_fields]
    return {key: Summary.from_json(stored[key]) if stored else Summary() for key in keys}


def differences(project: Project) -> dict[int, Values]:
    """Return the crowd's results that the audit counts as mistakes, by question number."""
    found: dict[int, Values] = {}
    for key, figures in read_all(project).items():
        for number, stored in figures.audit.differences if figures.audit else ():
            found.setdefault(number, {})[key] = stored
    return found
