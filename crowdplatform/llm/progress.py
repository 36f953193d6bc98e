"""How far a model has come, and what the rest of its run would cost."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean
from typing import Self

from django.db.models import Count, Exists, OuterRef, TextChoices

from crowdplatform.learning import inputs
from crowdplatform.llm import pacing
from crowdplatform.llm.asking import requests
from crowdplatform.llm.asking.requests import Briefing, Request, Unsendable
from crowdplatform.llm.models import ModelWorker, Outcome
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions import content

#: An estimate is made from this many questions, or replies.
_SAMPLE = 200


class Status(TextChoices):
    DRAFT = "draft", "Not started"
    TRYING = "trying", "Being tried"
    RUNNING = "running", "At work"
    WAITING = "waiting", "Waiting"
    DONE = "done", "Up to date"
    PAUSED = "paused", "Paused"
    CAPPED = "capped", "At its cap"
    STOPPED = "stopped", "Stopped"


@dataclass(frozen=True)
class Progress:
    project: Project
    model: ModelWorker
    #: How many of its replies have each `Outcome`.
    outcomes: Counter[str]
    #: How many wait in a trial, and how many answers are not yet in the results.
    in_trial: int
    unpublished: int

    @classmethod
    def of(cls, project: Project, model: ModelWorker) -> Self:
        outcomes, in_trial, unpublished = Counter[str](), 0, 0
        groups = model.replies.values_list("outcome", "is_trial", "is_published").order_by()
        for outcome, is_trial, is_published, count in groups.annotate(Count("pk")):
            outcomes[outcome] += count
            in_trial += count * (is_trial and outcome == Outcome.WAITING)
            unpublished += count * (outcome == Outcome.ANSWERED and not (is_trial or is_published))
        return cls(project, model, outcomes, in_trial, unpublished)

    @property
    def answered(self) -> int:
        return self.outcomes[Outcome.ANSWERED]

    @property
    def failures(self) -> dict[str, int]:
        good = Outcome.WAITING, Outcome.ANSWERED
        return {name: count for name, count in self.outcomes.most_common() if name not in good}

    @property
    def failed(self) -> int:
        return sum(self.failures.values())

    @property
    def left(self) -> int:
        """At most how many questions it is still to be asked, as far as is known."""
        return self.outcomes[Outcome.WAITING] + self.model.unqueued

    @property
    def status(self) -> Status:
        model, is_running = self.model, self.model.state == ModelWorker.State.RUNNING
        if model.stopped:
            return Status.CAPPED if model.stopped == ModelWorker.Stop.CAP else Status.STOPPED
        if not (is_running or self.in_trial):
            return Status(model.state)
        if self.project.state == Project.State.PAUSED or (model.worker and model.worker.blocked):
            return Status.PAUSED
        if model.problem and (model.refusals or pacing.seconds_left(model)):
            return Status.WAITING
        if not is_running:
            return Status.TRYING
        is_done = model.done_at_revision == self.project.revision
        return Status.DONE if is_done and not (self.left or self.unpublished) else Status.RUNNING


@dataclass(frozen=True)
class Amount:
    tokens: int
    #: None where the prices are not known.
    cost: Decimal | None


@dataclass(frozen=True)
class Estimate:
    """What it would cost to ask every question that the model has not had yet."""

    questions: int
    #: With one try each, if every byte were a token and every reply reached its limit.
    at_most: Amount
    #: At the mean of its replies so far, retries included. None before it has any.
    likely: Amount | None
    #: Whether the caps leave room for the likely amount, or without one for the most.
    is_within_cap: bool


def estimate(now: Progress) -> Estimate:
    project, model, count = now.project, now.model, _unasked(now)
    had = model.replies.exclude(outcome=Outcome.WAITING)
    calls = count * (2 if content.compared(project) else 1)
    most = round(calls * (_most_input(project, model) + model.surplus)), calls * model.reply_tokens
    likely = None
    if recent := list(had.order_by("-pk").values_list("calls", flat=True)[:_SAMPLE]):
        sent, made = (
            round(count * fmean(sum(call[side] for call in each) for each in recent))
            for side in ("input_tokens", "output_tokens")
        )
        likely = (sent, made) if sent else None
    return Estimate(
        count,
        Amount(sum(most), model.price_of(*most)),
        Amount(sum(likely), model.price_of(*likely)) if likely else None,
        model.can_afford(*(likely or most)),
    )


def _unasked(now: Progress) -> int:
    """Count the questions that the model has not had, and that are neither withdrawn nor settled.

    Looking up every question's reply would take seconds in a large project.
    """
    project, had = now.project, now.model.replies.exclude(outcome=Outcome.WAITING)
    unasked = Question.objects.published(project).exclude(
        Exists(had.filter(question=OuterRef("pk")))
    )
    if project.settled_count:
        decided = [Question.Role.GOLD, Question.Role.OVERRULED]
        closed = unasked.filter(role__in=decided, is_open=False, settlement=None)
        return unasked.undecided().count() + closed.count()
    withdrawn = unasked.filter(role=Question.Role.WITHDRAWN).count()
    return max(project.question_count - now.answered - now.failed - withdrawn, 0)


def _most_input(project: Project, model: ModelWorker) -> float:
    briefing, sizes = Briefing(project, model), []
    for question in inputs.sample(project, _SAMPLE) if project.question_total else ():
        with suppress(Unsendable):
            sizes.append(Request(briefing, requests.item_of(briefing, question)).most_input)
    return fmean(sizes or [0])
