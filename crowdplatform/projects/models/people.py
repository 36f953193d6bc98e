"""A project's workers, and the invitations by which they join."""

import secrets
from decimal import Decimal

from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects.models.money import money_field
from crowdplatform.projects.models.project import Project
from crowdplatform.projects.models.ranges import between


def new_secret() -> str:
    return secrets.token_urlsafe(18)


class Invitation(models.Model):
    """A link that lets people join. A panel's link needs no sign-up, and ends with a code."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    secret = models.CharField(max_length=40, unique=True, default=new_secret, editable=False)
    for_panel = models.BooleanField(default=False)
    completion_code = models.CharField(max_length=100, blank=True)
    completion_url = models.URLField(max_length=500, blank=True)
    screened_out_code = models.CharField(max_length=100, blank=True, default="")
    no_consent_code = models.CharField(max_length=100, blank=True, default="")
    #: How many answers finish the study. With none, a participant goes on while there is work.
    quota = models.PositiveIntegerField(null=True, blank=True, validators=between(1, 1_000_000))
    #: For finishing, on top of each answer's price.
    reward = money_field(default=Decimal(0), validators=[MinValueValidator(Decimal(0))])
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return f"Invitation to {self.project}"

    @property
    def is_valid(self) -> bool:
        return self.revoked_at is None and timezone.now() < self.expires_at

    @property
    def has_terms(self) -> bool:
        """Whether it names a quota or a reward. Finishing is then final."""
        return bool(self.quota or self.reward)

    @property
    def codes(self) -> dict[str, str]:
        """The link's completion codes, by the outcome that each one stands for."""
        return {
            "finished": self.completion_code,
            "screened_out": self.screened_out_code,
            "no_consent": self.no_consent_code,
        }


#: Workers numbered from here up belong to an unfinished import.
STAGED_WORKERS = 2**30


class WorkerManager(models.Manager["Worker"]):
    def get_queryset(self) -> models.QuerySet["Worker"]:
        return super().get_queryset().filter(number__lt=STAGED_WORKERS)


class Worker(models.Model):
    """A source of answers in one project. It outlives its account, so the books stay whole."""

    class Kind(models.TextChoices):
        PERSON = "person"
        SIMULATED = "simulated"
        IMPORTED = "imported"
        MODEL = "model"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="workers")
    #: Counts from 0 within the project: the worker's row in every array.
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PERSON)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="workers")
    invitation = models.ForeignKey(Invitation, models.SET_NULL, null=True, related_name="workers")
    joined_at = models.DateTimeField(auto_now_add=True)
    #: Of an imported worker: who the same person is here. See `projects.linking`.
    linked_to = models.ForeignKey("self", models.SET_NULL, null=True, related_name="linked")
    #: Whether any has ever been linked to this one. It spares everyone else a query for each HIT.
    has_had_links = models.BooleanField(default=False)

    blocked = models.BooleanField(default=False)
    left_out = models.BooleanField(default=False, help_text="Their answers shape no result.")
    always_serve = models.BooleanField(
        default=False, help_text="Overrides declining, the quiz and the cap on skipping."
    )
    passed_quiz = models.BooleanField(null=True)
    #: There may be a note that they have not read. It spares other workers' pages the query.
    has_news = models.BooleanField(default=False)
    #: Their latest `Consent`, copied here so that a HIT costs no query for it. 0 if there is none.
    consent_version = models.PositiveIntegerField(default=0)
    consented = models.BooleanField(default=False)
    #: Their answers left with their consent. They are then `left_out`, and in no list or download.
    answers_withdrawn = models.BooleanField(default=False)
    #: The latest of a panel's participant, and the `work_count` at which it is over.
    participation = models.ForeignKey("Participation", models.SET_NULL, null=True, related_name="+")
    stops_at = models.PositiveIntegerField(null=True)

    # Counters, changed only under the project's lock.
    answer_count = models.PositiveIntegerField(default=0)
    #: How many of those were in the quiz.
    quiz_count = models.PositiveIntegerField(default=0)
    skip_count = models.PositiveIntegerField(default=0)
    seconds_worked = models.FloatField(default=0)
    earned = money_field(default=Decimal(0))
    paid = money_field(default=Decimal(0))
    last_seen_at = models.DateTimeField(null=True)
    #: Why their latest request got no HIT; empty if it got one.
    turned_away = models.CharField(max_length=20, blank=True)

    objects = WorkerManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="worker_numbered_once"),
            models.UniqueConstraint(fields=["project", "name"], name="worker_named_once"),
            models.UniqueConstraint(fields=["project", "user"], name="user_joins_once"),
            models.CheckConstraint(condition=Q(paid__lte=F("earned")), name="never_overpaid"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def work_count(self) -> int:
        """The number of their answers outside the quiz, which is what the cap on a worker
        counts.
        """
        return self.answer_count - self.quiz_count

    @property
    def owed(self) -> Decimal:
        return self.earned - self.paid
