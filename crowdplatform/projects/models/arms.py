"""The arms of a project that compares policies, and the answers that each has bought."""

from decimal import Decimal

from django.db import models

from crowdplatform.projects.models.money import money_field
from crowdplatform.projects.models.project import Project


class Arm(models.Model):
    """One of the policies that a project compares. It stays when the comparison has ended."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="arms")
    policy = models.CharField(max_length=30)

    # Counters, changed only under the project's lock. `verify` checks them against the facts.
    #: How many answers it has bought, which is the number of its latest `Purchase`.
    bought = models.PositiveBigIntegerField(default=0)
    #: What those cost it. An answer that two arms bought was paid for once, and counts in both.
    spent = money_field(default=Decimal(0))
    #: How many answers it still needs to bring every open question to r_min.
    shortfall = models.PositiveBigIntegerField(default=0)
    #: How many open questions it has not brought to r_max. Null where there is no r_max.
    with_room = models.PositiveIntegerField(null=True)
    round_number = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "policy"], name="arm_once")]

    def __str__(self) -> str:
        return self.policy


class Purchase(models.Model):
    """An arm chose an answer, and has it from then on."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="purchases")
    #: The arm's policy.
    arm = models.CharField(max_length=30)
    #: Counts from 1 within the arm.
    number = models.PositiveBigIntegerField()
    #: Null once the answer is discarded. `questions.discarding` sees to that, because SET_NULL
    #: would make Django load every answer that any project deletes.
    answer = models.ForeignKey(
        "Answer", models.DO_NOTHING, null=True, db_index=False, related_name="purchases"
    )
    price = money_field()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "arm", "number"], name="purchase_once"),
            models.UniqueConstraint(fields=["answer", "arm"], name="answer_bought_once"),
        ]

    def __str__(self) -> str:
        return f"Purchase {self.number} of {self.arm}"
