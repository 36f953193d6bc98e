"""A panel participant's way through a study."""

from datetime import datetime
from decimal import Decimal
from typing import Self

from django.db import models
from django.db.models import Count

from crowdplatform.projects.models.people import Invitation, Worker


class ParticipationQuerySet(models.QuerySet["Participation"]):
    def holding(self, now: datetime) -> Self:
        """Return the participations whose reward is set aside and whose time has not run out."""
        return self.filter(reward_held_until__gt=now)

    def finished(self) -> Self:
        return self.filter(outcome=Participation.Outcome.FINISHED)

    def rewards(self) -> Decimal:
        """Return the sum of the rewards.

        It is added up here, as SQLite would use floating point.
        """
        by_reward = self.values_list("invitation__reward").annotate(count=Count("*"))
        return sum((reward * count for reward, count in by_reward), Decimal(0))


class Participation(models.Model):
    """A participant's one go at a panel's study, which Prolific calls a submission."""

    class Outcome(models.TextChoices):
        FINISHED = "finished"
        SCREENED_OUT = "screened_out"
        NO_CONSENT = "no_consent"
        #: There is no code, as for one who found no work or was blocked partway.
        UNFINISHED = "unfinished"

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="participations")
    invitation = models.ForeignKey(Invitation, models.CASCADE, related_name="participations")
    #: As the panel's link gave them. Nothing vouches for them.
    study_id = models.CharField(max_length=100, blank=True)
    session_id = models.CharField(max_length=100, blank=True)
    from_prolific = models.BooleanField(default=False)
    started_at = models.DateTimeField()
    #: The worker's `work_count` from which the quota counts.
    answers_before = models.PositiveIntegerField(default=0)
    reward_held_until = models.DateTimeField(null=True, db_index=True)
    #: Empty while they are at work, or waiting for some.
    outcome = models.CharField(max_length=12, choices=Outcome, blank=True)
    ended_at = models.DateTimeField(null=True)

    objects = ParticipationQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.worker} in {self.study_id or 'a study'}"

    def holds_reward(self, now: datetime) -> bool:
        return self.reward_held_until is not None and self.reward_held_until > now

    @property
    def is_finished(self) -> bool:
        return self.outcome == self.Outcome.FINISHED

    @property
    def reward(self) -> Decimal:
        """What they have earned by finishing. The panel pays it, so it is on no payout."""
        return self.invitation.reward if self.is_finished else Decimal(0)

    @property
    def code(self) -> str:
        return self.invitation.codes.get(self.outcome, "")
