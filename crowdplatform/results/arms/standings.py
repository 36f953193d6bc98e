"""How the arms stand against each other on one field, in figures and in words."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from assignment.quality import paired
from assignment.quality.paired import Interval, Marked, Sample
from crowdplatform.projects.arms import lineup
from crowdplatform.projects.models import Field, Project
from crowdplatform.results import snapshots
from crowdplatform.results.arms.scoring import Point, Scores
from crowdplatform.results.refit.catching_up import catch_up

#: Arms whose numbers of answers are within this share of each other count as level.
_LEVEL = 0.1


@dataclass(frozen=True)
class Standing:
    policy: str
    #: How many answers it has bought, and what they cost it.
    answers: int
    spent: Decimal
    #: Its own model's estimate of the metric.
    estimate: float | None
    #: The metric as the audit measures it, with a 95% interval.
    value: float | None = None
    low: float | None = None
    high: float | None = None
    #: `(answers, value)` on the way, ending with the latest refit.
    curve: list[tuple[int, float]] = field(default_factory=list)
    #: How far the best arm is ahead of this one. The best arm has none.
    behind: Interval | None = None
    #: By what share the best arm needed fewer answers than this one to reach this one's value.
    saved: float | None = None

    @property
    def is_beaten(self) -> bool:
        """Whether the best arm's lead is more than chance."""
        return self.behind is not None and self.behind.low > 0

    @property
    def is_tied(self) -> bool:
        """Whether it scored the same as the best arm."""
        return self.behind is not None and round(self.behind.value, 9) == 0


def read(project: Project, of: Field) -> list[Standing]:
    """Return the arms in the order in which they were named. A small project is refitted first."""
    standings, audited = [], {}
    for view in lineup.views(project):
        catch_up(view)
        stored = snapshots.in_force(view).values_list("summary", "scores").first()
        summaries, scores = stored or ({}, {})
        estimate = summaries.get(of.key, {}).get("estimate")
        standings.append(Standing(view.arm, view.last_answer, view.spent, estimate))
        if scores and of.key in scores:
            audited[view.arm] = scores[of.key]
    # In a large project, some arms may not have been refitted since the audit last changed.
    samples = {tuple(each["questions"]) for each in audited.values()}
    is_scored = len(audited) == len(standings) and len(samples) == 1
    return _scored(of, standings, audited) if is_scored else standings


def _scored(of: Field, standings: list[Standing], audited: dict[str, Scores]) -> list[Standing]:
    metric, any_arm = of.task.audited_task.scoring, audited[standings[0].policy]
    sample = Sample(np.array(any_arm["strata"]), np.array(any_arm["weight"]))
    latest = {policy: _marked(scores["points"][-1]) for policy, scores in audited.items()}

    def measured(arm: Standing) -> Standing:
        value, low, high = paired.interval(metric, sample, latest[arm.policy])
        points = audited[arm.policy]["points"]
        curve = [(each["answers"], paired.score(metric, sample, _marked(each))) for each in points]
        return replace(arm, value=value, low=low, high=high, curve=curve)

    def against(best: Standing, arm: Standing) -> Standing:
        behind = paired.lead(metric, sample, latest[best.policy], latest[arm.policy], len(latest))
        return replace(arm, behind=behind, saved=paired.saving(best.curve, arm.curve))

    standings = list(map(measured, standings))
    best = ranked(standings)[0]
    return [arm if arm is best else against(best, arm) for arm in standings]


def _marked(point: Point) -> Marked:
    return Marked(np.array(point["side"]), np.array(point["mark"]))


def ranked(standings: list[Standing]) -> list[Standing]:
    """Return them best first by the audit. Of two that are level, the cheaper comes first."""
    if any(arm.value is None for arm in standings):
        return standings
    return sorted(standings, key=lambda arm: (-round(arm.value or 0, 9), arm.answers))


def verdict(standings: list[Standing]) -> list[str]:
    """Return sentences that say which arm did best, what it saved, and whether that is chance."""
    if not standings:
        return []
    best, *others = ranked(standings)
    if best.value is None:
        return ["There is no verdict yet. One audit of the project scores every arm."]
    beaten = [arm.policy for arm in others if arm.is_beaten]
    tied = [arm.policy for arm in others if arm.is_tied]
    near = [arm.policy for arm in others if not (arm.is_beaten or arm.is_tied)]
    tie = f", in a tie with {_listed(tied)}" if tied else ""
    lines = [f"{best.policy} scored highest{tie}: {best.value:.1%} from {best.answers:,} answers."]
    if beaten:
        lines.append(f"Its lead over {_listed(beaten)} is more than chance.")
    if near:
        lines.append(f"Its lead over {_listed(near)} could be chance.")
    if savings := [
        f"{arm.policy} with about {arm.saved:.0%} fewer answers"
        for arm in others
        if arm.saved is not None and arm.saved >= 0.005
    ]:
        lines.append(f"It matched {_listed(savings)}.")
    else:
        lines.append("It saved no answers against any other arm.")
    counts = [arm.answers for arm in standings]
    if min(counts) < (1 - _LEVEL) * max(counts):
        lines.append(
            "The arms have bought unequal numbers of answers, so compare their curves too."
        )
    return lines


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
