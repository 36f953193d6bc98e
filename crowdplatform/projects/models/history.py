"""A project's log, and its payouts."""

from django.db import models

from crowdplatform.accounts.models import User
from crowdplatform.projects.models.money import money_field
from crowdplatform.projects.models.people import Worker
from crowdplatform.projects.models.project import Project


class Event(models.Model):
    """One line of a project's log."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    #: Empty where the site acted by itself.
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    #: Kept apart from the message, so that anonymising a worker reaches the log too.
    worker = models.ForeignKey(Worker, models.CASCADE, null=True, related_name="events")
    message = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.worker}: {self.message}" if self.worker else self.message


class Payout(models.Model):
    """A list of amounts to pay, which never changes. The paying itself happens elsewhere."""

    class State(models.TextChoices):
        LISTED = "listed", "To pay"
        PAID = "paid"
        VOID = "void"

    project = models.ForeignKey(Project, models.CASCADE, related_name="payouts")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    #: The caller's name for it, so that an API call that is sent twice pays once.
    key = models.CharField(max_length=64)
    total = money_field()
    state = models.CharField(max_length=10, choices=State, default=State.LISTED)
    for_prolific = models.BooleanField(default=False)
    #: The Prolific study whose bonuses it lists.
    study = models.CharField(max_length=100, blank=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)
    paid_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="paid_once")]

    def __str__(self) -> str:
        return f"Payout {self.pk}"


class PayoutLine(models.Model):
    payout = models.ForeignKey(Payout, models.CASCADE, related_name="lines")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="payout_lines")
    amount = money_field()

    def __str__(self) -> str:
        return f"{self.amount} to {self.worker}"
