"""A language model that works on a project, and its reply to each question."""

from decimal import Decimal
from typing import Any, TypedDict

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q

from crowdplatform.llm.endpoints import SIMULATED, Endpoint
from crowdplatform.projects.fields.values import recheck
from crowdplatform.projects.models import Project, Question, Worker
from crowdplatform.projects.models.money import money_field
from crowdplatform.projects.models.ranges import between

#: Providers quote their prices for this many tokens.
MILLION = 1_000_000
SIMULATED_ENDPOINT = Endpoint(SIMULATED, models=("simulated",))
_OPTIONAL_MONEY: dict[str, Any] = {
    "null": True,
    "blank": True,
    "validators": [MinValueValidator(Decimal(0))],
}


class ModelWorker(models.Model):
    """One model with one prompt. Change it through `llm.managing`.

    What it is asked never changes, so that its record describes all of its answers.
    """

    class State(models.TextChoices):
        #: It has only been tried, and none of its replies counts.
        DRAFT = "draft"
        RUNNING = "running"
        PAUSED = "paused"

    class Stop(models.TextChoices):
        CAP = "cap"
        PROBLEM = "problem"

    project = models.ForeignKey(Project, models.CASCADE, related_name="model_workers")
    #: The author of its answers, from when it is first started.
    worker = models.OneToOneField(Worker, models.SET_NULL, null=True, related_name="model_worker")
    name = models.CharField(max_length=180)
    created_at = models.DateTimeField(auto_now_add=True)

    #: A name in `settings.LLM_ENDPOINTS`. The address and the key stay in the environment.
    endpoint = models.CharField(max_length=100)
    #: The endpoint's own name for the model.
    model = models.CharField(max_length=200)
    prompt = models.TextField(max_length=200_000, blank=True)
    reasons = models.BooleanField(default=True)
    pictures = models.BooleanField(default=True)

    token_cap = models.PositiveBigIntegerField(default=5 * MILLION, validators=between(1, 10**12))
    #: These three are in the provider's currency, and have no part in the project's budget.
    cost_cap = money_field(**_OPTIONAL_MONEY)
    input_price = money_field(**_OPTIONAL_MONEY)
    output_price = money_field(**_OPTIONAL_MONEY)
    reply_tokens = models.PositiveIntegerField(default=1000, validators=between(16, 100_000))
    concurrency = models.PositiveSmallIntegerField(default=16, validators=between(1, 64))

    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    #: Why it makes no calls until a requester acts, if that is so.
    stopped = models.CharField(max_length=10, choices=Stop, blank=True)
    #: Why it has stopped or is waiting, in words.
    problem = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)
    #: The project's revision when there was last nothing left to ask.
    done_at_revision = models.PositiveIntegerField(null=True)
    #: At most how many questions were still to be queued when some last were.
    unqueued = models.PositiveIntegerField(default=0)

    # What has been learnt of the endpoint.
    #: The parts of a request that it refuses: see `asking.dialects`.
    unsupported = models.JSONField(default=list)
    #: How many calls may be under way at once since it asked for fewer.
    pace = models.FloatField(null=True)
    #: How many times in a row it has been busy or out of reach.
    refusals = models.PositiveIntegerField(default=0)
    #: The most by which it has billed a request above that request's bound.
    surplus = models.PositiveIntegerField(default=0)

    # The books, changed only under the project's lock. They outlast deleted questions.
    calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    #: How many of the calls came with no bill, and were counted at the most that they could cost.
    unbilled_calls = models.PositiveIntegerField(default=0)
    #: `[input, output]` tokens for each call that is under way: the most that it can cost.
    held = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="model_named_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_simulated(self) -> bool:
        return self.endpoint == SIMULATED

    @property
    def destination(self) -> Endpoint | None:
        """Where its questions go, or None if the operator has taken that endpoint away."""
        if self.is_simulated:
            return SIMULATED_ENDPOINT
        return settings.LLM_ENDPOINTS.get(self.endpoint)

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost(self) -> Decimal | None:
        return self.price_of(self.input_tokens, self.output_tokens)

    def price_of(self, input_tokens: int, output_tokens: int) -> Decimal | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / MILLION

    def can_afford(self, input_tokens: int, output_tokens: int) -> bool:
        """Whether this much more, beside all that is spent and held, stays within both caps."""
        input_tokens += self.input_tokens + sum(each[0] for each in self.held)
        output_tokens += self.output_tokens + sum(each[1] for each in self.held)
        cost = self.price_of(input_tokens, output_tokens)
        is_too_dear = cost is not None and self.cost_cap is not None and cost > self.cost_cap
        return input_tokens + output_tokens <= self.token_cap and not is_too_dear


class Outcome(models.TextChoices):
    """What came of a call, or of all the calls about a question."""

    WAITING = "waiting", "Waiting"
    ANSWERED = "answered", "Answered"
    INVALID = "invalid", "Not an allowed value"
    UNREADABLE = "unreadable", "Not a JSON object"
    CUT_OFF = "cut_off", "Cut off"
    FILTERED = "filtered", "Refused or filtered"
    TOO_LONG = "too_long", "Too long"
    UNSENDABLE = "unsendable", "Cannot be sent"
    ERROR = "error", "The provider's error"


class Call(TypedDict):
    """The record of one request and its reply."""

    outcome: str
    #: What was wrong, in words.
    detail: str
    #: The model's text, or the body of the provider's error.
    raw: str
    #: Whether the compared columns had changed places.
    swapped: bool
    input_tokens: int
    output_tokens: int


class ReplyQuerySet(models.QuerySet["Reply"]):
    def waiting(self) -> "ReplyQuerySet":
        return self.filter(outcome=Outcome.WAITING)

    def failed(self) -> "ReplyQuerySet":
        # With the failures named, the index leads straight to them.
        good = Outcome.WAITING, Outcome.ANSWERED
        return self.filter(outcome__in=[each for each in Outcome.values if each not in good])

    def having(self, outcome: str) -> "ReplyQuerySet":
        """Filter by an `Outcome`, by `failed` for any failure, or by an empty text for nothing."""
        if not outcome:
            return self.all()
        found = self.failed() if outcome == "failed" else self.filter(outcome=outcome)
        return found if outcome == Outcome.ANSWERED else found.by_id()

    def by_id(self) -> "ReplyQuerySet":
        """Return the same replies, found first and ordered afterwards.

        To list a few in order, SQLite would walk through all of the model's replies.
        """
        return Reply.objects.filter(pk__in=self.values("pk"))

    def to_send(self) -> "ReplyQuerySet":
        """Return the waiting replies that may be asked for now. A trial needs no start."""
        is_running = Q(model_worker__state=ModelWorker.State.RUNNING)
        is_blocked = Q(model_worker__worker__blocked=True)
        return self.waiting().filter(Q(is_trial=True) | (is_running & ~is_blocked))

    def to_publish(self) -> "ReplyQuerySet":
        return self.filter(outcome=Outcome.ANSWERED, is_trial=False, is_published=False)


class Reply(models.Model):
    """What a model made of one question. The replies that are still waiting are its queue."""

    model_worker = models.ForeignKey(
        ModelWorker, models.CASCADE, db_index=False, related_name="replies"
    )
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    outcome = models.CharField(max_length=12, choices=Outcome, default=Outcome.WAITING)
    #: It was asked only to try the model, and counts once the model's run comes to its question.
    is_trial = models.BooleanField(default=False)
    #: It has become an `Answer`.
    is_published = models.BooleanField(default=False)
    #: A `Call` for each try.
    calls = models.JSONField(default=list)
    #: By field key, `[stored value, confidence, distribution]`. While a comparison waits for its
    #: second order, these are from the first.
    opinions = models.JSONField(null=True)
    reason = models.TextField(blank=True)

    objects = ReplyQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "replies"
        constraints = [
            models.UniqueConstraint(fields=["model_worker", "question"], name="one_reply_a_model")
        ]
        indexes = [
            models.Index(
                fields=["model_worker", "outcome", "is_trial", "is_published"], name="model_queue"
            ),
            models.Index(fields=["model_worker", "id"], name="replies_in_time"),
        ]

    def __str__(self) -> str:
        return f"{self.model_worker} on {self.question}"

    @property
    def detail(self) -> str:
        """Why there is no answer, if there is none."""
        return self.calls[-1]["detail"] if self.calls else ""

    def confidence(self, project: Project) -> float | None:
        """Return the probability that the model's tokens gave its value for the main field."""
        opinion = self.outcome == Outcome.ANSWERED and self.opinions.get(project.main_field.key)
        return opinion[1] if opinion else None

    def values(self, project: Project) -> dict[str, Any]:
        """Return the stored values, or none unless it is an answer that still fits the fields."""
        if self.outcome != Outcome.ANSWERED:
            return {}
        stored = {key: opinion[0] for key, opinion in self.opinions.items()}
        try:
            recheck(project, stored)
        except ValidationError:
            return {}
        return stored
