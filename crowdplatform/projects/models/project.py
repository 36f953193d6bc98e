"""A project: its settings, its state and its counters."""

import uuid
from collections.abc import Container
from decimal import Decimal
from functools import lru_cache
from typing import Self

from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import F, Q

from crowdplatform.accounts.models import User
from crowdplatform.projects.models.fields import Field
from crowdplatform.projects.models.money import format_money, money_field
from crowdplatform.projects.models.ranges import between
from taxonomy.labelset import LabelSet

_ABOVE_ZERO = MinValueValidator(
    Decimal("0.0001"), "It must be above zero. If nobody is paid, make the project unpaid instead."
)


class ProjectQuerySet(models.QuerySet["Project"]):
    def managed_by(self, user: User) -> Self:
        """Return the projects that this user may see and change as a requester."""
        if not user.is_requester:
            return self.none()
        if user.is_superuser:
            return self.all()
        return self.filter(Q(owner=user) | Q(pk__in=user.shared_projects.values("pk")))

    def seen_by(self, user: User) -> Self:
        """Return the projects that this user manages, reviews or views."""
        if not user.is_requester:
            return self.none()
        reviewed, viewed = user.reviewed_projects.values("pk"), user.viewed_projects.values("pk")
        return self.managed_by(user) | self.filter(Q(pk__in=reviewed) | Q(pk__in=viewed))


class Project(models.Model):
    """Change one through `projects.setup`: a plain `save()` would overwrite the counters."""

    class State(models.TextChoices):
        DRAFT = "draft"
        RUNNING = "running"
        PAUSED = "paused"
        FINISHED = "finished"

    class Ending(models.TextChoices):
        BUDGET = "budget", "The budget is spent."
        R_MAX = "r_max", "Every question has as many answers as it may."
        TARGET = "target", "The target quality is reached."
        NO_GAIN = "no_gain", "Further answers no longer help."

    class Match(models.TextChoices):
        WITHIN = "within", "Find duplicates in one table"
        BETWEEN = "between", "Link two tables"

    name = models.CharField(max_length=200)
    instructions = models.TextField(blank=True, max_length=50_000)
    #: Markdown that a worker accepts before any HIT, or empty. `ConsentText` keeps each version.
    consent = models.TextField(blank=True, max_length=50_000, default="")
    #: Whether the consent page says that answers stay in the results after a worker withdraws.
    keep_withdrawn_answers = models.BooleanField(default=False)
    owner = models.ForeignKey(User, models.PROTECT, related_name="own_projects")
    shared_with = models.ManyToManyField(User, blank=True, related_name="shared_projects")
    #: `shared_with` are the managers. `projects.sharing` keeps a person in only one of the three.
    reviewers = models.ManyToManyField(User, blank=True, related_name="reviewed_projects")
    viewers = models.ManyToManyField(User, blank=True, related_name="viewed_projects")
    #: `[{"name": str, "hidden": bool, "kind": str, "beside"?: str}]`: see `projects.content`.
    columns = models.JSONField(default=list, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT, editable=False)
    ending = models.CharField(max_length=10, choices=Ending, blank=True, editable=False)

    # No `choices`: the registry in `assignment` holds them, so a new one needs no migration.
    policy = models.CharField(max_length=30, default="auto")
    #: The policies that run side by side in place of `policy`: see `projects.arms`.
    compare = models.JSONField(default=list, blank=True)
    round_alpha = models.FloatField(default=0.5, validators=between(0.001, 1))
    #: Whether each question's own text or picture gives it a prior.
    learn = models.BooleanField(default=False)
    #: One of `settings.ENCODERS`, or empty for one that fits the questions.
    encoder = models.CharField(max_length=200, blank=True, default="")

    #: Set in a project that holds records and makes its own questions: see `projects.records`.
    match = models.CharField(max_length=10, choices=Match, blank=True, default="")
    #: Whether the requester says that a record has at most one match. If not, the model finds out.
    one_each = models.BooleanField(default=False)
    #: Whether it was made as "Match a pair", for which the requester brings the pairs.
    asks_of_pairs = models.BooleanField(default=False)

    #: In an unpaid project the price is 1, so that every amount is a number of answers.
    paid = models.BooleanField(default=True)
    budget = money_field(validators=[MinValueValidator(Decimal(0))])
    price = money_field(default=Decimal(1), validators=[_ABOVE_ZERO])
    show_earnings = models.BooleanField(default=True)
    show_standing = models.BooleanField(default=False)
    r_min = models.PositiveIntegerField(default=1, validators=between(0, 10_000))
    r_max = models.PositiveIntegerField(null=True, blank=True, validators=between(1, 1_000_000))
    target_quality = models.FloatField(null=True, blank=True, validators=between(0, 1))
    stop_when_no_gain = models.BooleanField(default=False)
    #: The confidence at which a result is frozen and joins the feed.
    settle_at = models.FloatField(null=True, blank=True, validators=between(0, 1))

    hit_size = models.PositiveIntegerField(default=10, validators=between(1, 200))
    hit_seconds = models.PositiveIntegerField(default=1800, validators=between(1, 30 * 86_400))
    ask_confidence = models.BooleanField(default=False)
    #: Whether workers are shown a model's prediction: see `work.suggestions`.
    show_suggestions = models.BooleanField(default=False)
    gold_rate = models.FloatField(default=0.1, validators=between(0, 0.5))
    decline_workers = models.BooleanField(default=True)
    worker_cap = models.PositiveIntegerField(null=True, blank=True, validators=between(1, 10**9))
    quiz_size = models.PositiveIntegerField(default=0, validators=between(0, 50))
    quiz_pass_mark = models.FloatField(default=0.7, validators=between(0, 1))

    # Counters, changed only under the lock. `verify` checks them against the facts.
    #: Questions numbered from here up belong to an unfinished import.
    question_count = models.PositiveIntegerField(default=0, editable=False)
    #: How many of those were deleted. Each keeps its number, so that no other has to move.
    deleted_count = models.PositiveIntegerField(default=0, editable=False)
    gold_count = models.PositiveIntegerField(default=0, editable=False)
    #: Records numbered from here up belong to an unfinished import. Deleted ones count.
    record_count = models.PositiveIntegerField(default=0, editable=False)
    #: How many records there are, without the deleted ones, by their side.
    records_by_side = models.JSONField(default=dict, editable=False)
    #: Names the `ProposalPart`s in force.
    proposal = models.UUIDField(null=True, editable=False)
    #: When pairs are next to be proposed. It is null once the questions cover all the records.
    pairing_due_at = models.DateTimeField(null=True, editable=False)
    #: Answers of a higher batch belong to an unfinished import.
    last_batch = models.PositiveIntegerField(default=0, editable=False)
    #: The number of the latest answer given on this site.
    last_answer = models.PositiveBigIntegerField(default=0, editable=False)
    #: How many answers have become a `DiscardedAnswer`.
    discarded_count = models.PositiveBigIntegerField(default=0, editable=False)
    spent = money_field(default=Decimal(0), editable=False)
    #: The number of the latest consent text.
    consent_version = models.PositiveIntegerField(default=0, editable=False)
    #: Whether a panel link has offered a reward. Other projects skip the query for held rewards.
    has_rewards = models.BooleanField(default=False, editable=False)
    #: How many answers the open questions still need to reach r_min.
    shortfall = models.PositiveBigIntegerField(default=0, editable=False)
    #: The number of the feed's latest event.
    last_settlement = models.PositiveBigIntegerField(default=0, editable=False)
    #: The feed's events up to this number have yet to be checked against labels that changed.
    unchecked_events = models.PositiveBigIntegerField(default=0, editable=False)
    settled_count = models.PositiveIntegerField(default=0, editable=False)
    #: `settled_count`, by the reason that each question's latest event gives.
    settled_by_reason = models.JSONField(default=dict, editable=False)
    has_webhooks = models.BooleanField(default=False, editable=False)
    round_number = models.PositiveIntegerField(default=0, editable=False)
    #: Raised by every change but a new answer that could change a result or a ranking.
    revision = models.PositiveIntegerField(default=0, editable=False)
    #: How many of the revisions did nothing but add questions or answers.
    additions = models.PositiveIntegerField(default=0, editable=False)
    #: Raised when an import is undone, which may give questions and workers other numbers.
    numbering = models.PositiveIntegerField(default=0, editable=False)
    #: While these are false, a HIT need not look for practice, or for questions sent back.
    has_practice = models.BooleanField(default=False, editable=False)
    has_sent_back = models.BooleanField(default=False, editable=False)
    #: New after every change to a field or its labels, so that no process keeps old ones.
    fields_version = models.UUIDField(default=uuid.uuid4, editable=False)

    objects = ProjectQuerySet.as_manager()
    #: Empty, except in an arm's view of the project, where it is that arm's policy.
    arm = ""

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(spent__lte=F("budget")), name="within_budget"),
            models.CheckConstraint(condition=Q(price__gt=0), name="price_above_zero"),
            models.CheckConstraint(condition=Q(r_min__lte=F("r_max")), name="r_min_within_r_max"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def rewrites(self) -> int:
        """The number of the revisions that may have changed or removed something."""
        return self.revision - self.additions

    @property
    def fields(self) -> dict[str, Field]:
        """The fields by key, in order. Every thread shares them, so treat them as read-only."""
        return _cached_fields(self.pk, self.fields_version)

    @property
    def inferred_fields(self) -> list[Field]:
        return [field for field in self.fields.values() if field.type.is_inferred]

    @property
    def fitted_fields(self) -> list[Field]:
        """The fields that get results, or just the first field if the project only collects
        text.
        """
        return self.inferred_fields or list(self.fields.values())[:1]

    @property
    def needed_keys(self) -> list[str]:
        """The keys of the fields that an answer must have to count for r_min and r_max.

        They are those that get a result and that no worker could now leave blank. An answer always
        has some value, so with only one field there is nothing to ask of it.
        """
        always = [each.key for each in self.inferred_fields if each.required and not each.shown_if]
        return always if len(self.fields) > 1 else []

    def is_complete(self, values: Container[str]) -> bool:
        """Whether an answer with these values has all the `needed_keys`."""
        return all(key in values for key in self.needed_keys)

    @property
    def main_field(self) -> Field:
        """The field that `label`, `labels` and `metric` refer to wherever no field is named."""
        return self.fitted_fields[0]

    @property
    def question_total(self) -> int:
        """The number of questions that requesters are told of, which leaves out deleted ones."""
        return self.question_count - self.deleted_count

    @property
    def record_total(self) -> int:
        """The number of records that requesters are told of, which leaves out deleted ones."""
        return sum(self.records_by_side.values())

    @property
    def settles(self) -> bool:
        """Whether the project has a feed.

        What has been settled stays so when `settle_at` is cleared.
        """
        return self.settle_at is not None or self.last_settlement > 0

    def spending(self, amount: Decimal) -> str:
        """Return part of the budget in words: "12.50", or "120 answers" where nobody is paid."""
        if self.paid:
            return format_money(amount)
        return f"{int(amount):,} answer{'s' * (int(amount) != 1)}"

    @property
    def labels(self) -> LabelSet:
        return self.main_field.labels


@lru_cache(maxsize=32)
def _cached_fields(project_id: int, version: uuid.UUID) -> dict[str, Field]:
    fields = Field.objects.filter(project_id=project_id).select_related("project")
    return {field.key: field for field in fields.order_by("position")}
