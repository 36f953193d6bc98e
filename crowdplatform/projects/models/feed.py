"""The events of a project's feed, and the news for its webhooks."""

from datetime import UTC, datetime, timedelta

from django.db import models

from crowdplatform.projects.models.project import Project
from crowdplatform.projects.models.questions import Question

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


class Settlement(models.Model):
    """One event of a project's feed: a result was settled, or was taken back. It never changes."""

    class Reason(models.TextChoices):
        CONFIDENCE = "confidence", "It was sure enough."
        R_MAX = "r_max", "It had as many answers as it may."
        EXHAUSTED = "exhausted", "No further answer was to be had, or would have helped."
        REQUESTER = "requester", "A requester decided it."
        # These take back the question's earlier event.
        REOPENED = "reopened"
        WITHDRAWN = "withdrawn"
        DELETED = "deleted"

    SETTLING = (Reason.CONFIDENCE, Reason.R_MAX, Reason.EXHAUSTED, Reason.REQUESTER)

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="settlements")
    #: Counts from 1 under the lock, because ids can commit out of order.
    number = models.PositiveBigIntegerField()
    question = models.ForeignKey(Question, models.SET_NULL, null=True, related_name="+")
    #: The question's, which outlives it here.
    name = models.CharField(max_length=500)
    reason = models.CharField(max_length=10, choices=Reason)
    #: `{"value": stored, "confidence": float, "decided_by": str}` by field key. A field that had
    #: no result is absent.
    results = models.JSONField(default=dict)
    #: The results and comments as readers were told them: see `projects.feed_messages`.
    message = models.JSONField(default=dict)
    #: How many people had answered.
    answers = models.PositiveIntegerField()
    created_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="settlement_numbered_once")
        ]

    def __str__(self) -> str:
        return f"Event {self.number} of the feed"

    @property
    def settles(self) -> bool:
        return self.reason in self.SETTLING

    @property
    def cursor(self) -> str:
        """The event's place in the feed, as clients hold it.

        It includes the time, because after a restore another event can get the same number.
        """
        return f"{self.project_id}-{self.number}-{(self.created_at - EPOCH) // MICROSECOND}"


class Notice(models.Model):
    """News of a whole project, kept for its webhooks. It is written under the lock, so one
    project's ids commit in order.
    """

    class Type(models.TextChoices):
        PROJECT_FINISHED = "project.finished", "Project finished"
        BUDGET_LOW = "budget.low", "Budget low"
        IMPORT_ENDED = "import.ended", "Import ended"

    project = models.ForeignKey(Project, models.CASCADE, related_name="notices")
    type = models.CharField(max_length=30, choices=Type)
    data = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.type} in {self.project}"
