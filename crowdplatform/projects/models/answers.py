"""HITs, and the answers and skips that come of them."""

import hashlib
from datetime import datetime
from decimal import Decimal
from typing import Any, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q, Subquery, Value
from django.db.models.functions import Concat
from django.utils import timezone

from crowdplatform import sql
from crowdplatform.accounts.models import User
from crowdplatform.projects.models.arms import Purchase
from crowdplatform.projects.models.money import money_field
from crowdplatform.projects.models.people import Worker, new_secret
from crowdplatform.projects.models.project import Project
from crowdplatform.projects.models.questions import Question


def is_swapped(salt: str, number: int) -> bool:
    """Whether a shuffled HIT with this salt swaps the question's compared columns."""
    return hashlib.blake2b(f"{salt} side {number}".encode()).digest()[0] % 2 == 1


class HitQuerySet(models.QuerySet["Hit"]):
    def holding(self, project: Project | int, now: datetime) -> Self:
        """Return the HITs that hold questions and money: those that are open and within their
        time.
        """
        return self.filter(project=project, state=Hit.State.OPEN, expires_at__gt=now)

    def unsent(self) -> Self:
        """Return the HITs that can still be submitted, in time or late."""
        return self.filter(state__in=[Hit.State.OPEN, Hit.State.EXPIRED])


class Hit(models.Model):
    """A batch of questions for one worker, or for a requester who audits."""

    class Kind(models.TextChoices):
        WORK = "work"
        QUIZ = "quiz"
        AUDIT = "audit"

    class State(models.TextChoices):
        OPEN = "open"
        #: Its time ran out and its worker has moved on. It can still be submitted.
        EXPIRED = "expired"
        #: It can no longer be submitted, because its worker let a later HIT expire as well.
        #: This keeps a worker from saving up HITs.
        LAPSED = "lapsed"
        SUBMITTED = "submitted"
        RETURNED = "returned"

    class Outcome(models.TextChoices):
        KEPT = "kept"
        SKIPPED = "skipped"
        RETURNED = "returned"
        NOT_NEEDED = "not_needed"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    worker = models.ForeignKey(Worker, models.CASCADE, null=True, related_name="hits")
    auditor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.WORK)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    #: The questions' numbers in the order shown. They are only ever read together.
    questions = models.JSONField()
    #: The numbers of those that it no longer asks or holds, after a late submit of the HIT before.
    #: They stay in `questions`, so that the others keep their keys.
    released = models.JSONField(default=list)
    #: The numbers of those that were deleted or started afresh since it was handed out. It no
    #: longer asks them. Answers that come in time are still paid, and then discarded.
    outdated = models.JSONField(null=True)
    #: The policy that chose its questions. Release 1.1.0 did not record it.
    policy = models.CharField(max_length=30, blank=True, default="")
    #: In place of that, for each of its questions, the policies of the arms that chose it.
    arms = models.JSONField(null=True)
    #: By question number, a model's values that it shows, in their public form.
    suggestions = models.JSONField(null=True)
    #: After the submit, an `Outcome` for each question.
    outcomes = models.JSONField(default=list)
    #: Of the responses that were submitted, to tell a repeat from a second, different submit.
    digest = models.CharField(max_length=16, blank=True, default="")
    salt = models.CharField(max_length=40, default=new_secret)
    #: Whether it swaps the compared columns in half of its questions: see `fields.sides`.
    shuffled = models.BooleanField(default=True)
    #: Of one answer.
    price = money_field(default=Decimal(0))
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)

    objects = HitQuerySet.as_manager()

    class Meta:
        verbose_name = "HIT"
        constraints = [
            models.UniqueConstraint(
                fields=["worker"], condition=Q(state="open"), name="one_open_hit_a_worker"
            )
        ]
        indexes = [models.Index(fields=["project", "state", "expires_at"], name="holds")]

    def __str__(self) -> str:
        return f"HIT {self.pk}"

    @property
    def keys(self) -> list[str]:
        """The keys by which the worker knows the questions.

        A key gives nothing away, and is used once.
        """
        return [
            hashlib.blake2b(f"{self.salt} {position}".encode(), digest_size=8).hexdigest()
            for position in range(len(self.questions))
        ]

    def is_swapped(self, number: int) -> bool:
        """Whether it shows this question with the compared columns the other way round."""
        return self.shuffled and is_swapped(self.salt, number)

    @property
    def asked(self) -> dict[str, int]:
        """The numbers of the questions to show, by key."""
        numbers = zip(self.keys, self.questions, strict=True)
        dropped = {*self.released, *(self.outdated or ())}
        return {key: number for key, number in numbers if number not in dropped}

    @property
    def removed(self) -> list[str]:
        """The keys of the outdated questions for which an answer that comes in time is paid."""
        if self.kind != self.Kind.WORK or not self.outdated:
            return []
        numbers = set(self.outdated) - set(self.released)
        return [key for key, n in zip(self.keys, self.questions, strict=True) if n in numbers]

    def arms_of(self, number: int) -> list[str]:
        return self.arms[self.questions.index(number)] if self.arms else []

    def suggestion(self, number: int) -> dict[str, Any] | None:
        return (self.suggestions or {}).get(str(number))

    @property
    def is_closed(self) -> bool:
        return self.state not in (self.State.OPEN, self.State.EXPIRED)

    def may_be_seen(self, now: datetime) -> bool:
        """Whether the HIT may be shown. A blocked worker sees it only until its time runs out."""
        return not (self.worker and self.worker.blocked) or self.is_held(now)

    def is_held(self, now: datetime) -> bool:
        return self.state == self.State.OPEN and now < self.expires_at

    @property
    def kept(self) -> int:
        return self.outcomes.count(self.Outcome.KEPT)

    @property
    def earned(self) -> Decimal:
        return self.kept * self.price


_IS_FREE = Q(hit=None) | Q(hit__kind=Hit.Kind.QUIZ)


class AnswerQuerySet(models.QuerySet["Answer"]):
    def of(self, project: Project) -> Self:
        """Return the project's answers, without those of an unfinished import."""
        return self.filter(project=project).seen_by(project)

    def to(self, project: Project, questions: "models.QuerySet[Question] | list[int]") -> Self:
        """Return the answers to some of the project's questions, which are given by id."""
        return self.filter(question__in=questions).seen_by(project)

    def seen_by(self, project: Project) -> Self:
        """An arm's view of a project sees only the answers that it bought, and the free ones."""
        shown = self.filter(batch__lte=project.last_batch)
        if not project.arm:
            return shown
        bought = Purchase.objects.filter(arm=project.arm, number__lte=project.last_answer)
        return shown.filter(Exists(bought.filter(answer=OuterRef("pk"))) | _IS_FREE)

    def free(self) -> Self:
        """Return the answers that no policy chose: imported ones, predictions and the quiz's."""
        return self.filter(_IS_FREE)

    def complete(self, project: Project) -> Self:
        """Leave out the answers that lack one of `Project.needed_keys`: imported ones, and those
        of HITs from before the field was required.

        They are evidence for the fields that they have. But if they counted for r_min and r_max, a
        project could finish with another field blank.
        """
        keys = project.needed_keys
        return self.filter(values__has_keys=keys) if keys else self

    def partial(self, project: Project) -> Self:
        """Return the answers that `complete` leaves out."""
        keys = project.needed_keys
        return self.exclude(values__has_keys=keys) if keys else self.none()

    def with_arms(self) -> Self:
        """Add `arms`: the policies of the arms that bought each answer, each with a space after."""
        own = Purchase.objects.filter(answer=OuterRef("pk")).values("answer")
        spaced = Concat("arm", Value(" "), output_field=models.TextField())
        return self.annotate(arms=Subquery(own.annotate(all=sql.Joined(spaced)).values("all")))

    def consented(self) -> Self:
        """Return the answers that a requester may read, because no worker has withdrawn them."""
        return self.filter(worker__answers_withdrawn=False)


class Answer(models.Model):
    """One that was given here changes only when its worker corrects it, which leaves an
    `EarlierAnswer`. An imported one may be replaced or undone.
    """

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    question = models.ForeignKey(Question, models.CASCADE, db_index=False, related_name="answers")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="answers")
    #: By field key, in the form that each kind stores. A field that was left blank is absent.
    values = models.JSONField(default=dict)
    confidence = models.FloatField(null=True)
    #: By field key, the confidences that differ from `confidence`, from imports of other fields.
    confidences = models.JSONField(null=True)
    #: From the worker to the requester.
    note = models.CharField(max_length=500, blank=True)
    #: By field key, a prediction's `[label id, probability]` pairs, where it gave several.
    distribution = models.JSONField(null=True)
    #: The model's values that its worker was shown, in their public form of the time.
    suggestion = models.JSONField(null=True)
    price = money_field(default=Decimal(0))
    hit = models.ForeignKey(Hit, models.CASCADE, null=True, related_name="answers")
    #: Counts from 1 under the lock, because ids can commit out of order. Empty if imported.
    number = models.PositiveBigIntegerField(null=True)
    #: Which import brought it; 0 if it was given here.
    batch = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    objects = AnswerQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question", "worker"], name="one_answer_a_worker"),
            models.UniqueConstraint(fields=["project", "number"], name="answer_numbered_once"),
            models.CheckConstraint(
                condition=Q(confidence__gte=0, confidence__lte=1), name="confidence_in_range"
            ),
        ]
        indexes = [models.Index(fields=["project", "id"], name="answers_in_time")]

    def __str__(self) -> str:
        return f"{self.worker} on {self.question}"


class EarlierAnswer(models.Model):
    """What an answer said until its worker corrected it.

    It names the answer by its question and its worker. A key to the answer would make Django load
    every answer that any project deletes.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="earlier_answers")
    question = models.ForeignKey(Question, models.CASCADE, related_name="earlier_answers")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="earlier_answers")
    #: As in `Answer`.
    values = models.JSONField()
    confidence = models.FloatField(null=True)
    replaced_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.worker} on {self.question}, before a correction"


class DiscardedAnswer(models.Model):
    """What the books keep of an answer whose question was deleted or started afresh."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="discarded")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="discarded")
    hit = models.ForeignKey(Hit, models.CASCADE, null=True, related_name="discarded")
    #: From the same series as `Answer.number`.
    number = models.PositiveBigIntegerField()
    price = money_field()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="discarded_once")]

    def __str__(self) -> str:
        return f"Discarded answer {self.number}"


class Skip(models.Model):
    """A question that a worker passed over. It is unpaid, and they are not asked it again.

    If it is flagged, the worker says that the question is broken.
    """

    worker = models.ForeignKey(Worker, models.CASCADE, db_index=False, related_name="skips")
    question = models.ForeignKey(Question, models.CASCADE, related_name="skips")
    flagged = models.BooleanField(default=False)
    note = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["worker", "question"], name="skipped_once")]
        indexes = [models.Index(fields=["worker"], condition=Q(flagged=True), name="flags")]

    def __str__(self) -> str:
        return f"{self.worker} skipped {self.question}"


class Round(models.Model):
    """One of BTSK's rounds, in which each chosen question gets one more answer."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="rounds")
    #: The policy of the arm whose round it is, or empty.
    arm = models.CharField(max_length=30, blank=True, default="")
    number = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    #: Packed arrays of the chosen questions and of the answer count that each is to reach. Rows
    #: would mean half a million inserts a round in a large project.
    targets = models.BinaryField()
    opened_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)
    #: Answers that no active worker could give.
    unfilled = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "arm", "number"], name="round_numbered_once"
            ),
            models.UniqueConstraint(
                fields=["project", "arm"], condition=Q(closed_at=None), name="one_open_round"
            ),
        ]

    def __str__(self) -> str:
        return f"Round {self.number} of {self.arm}" if self.arm else f"Round {self.number}"
