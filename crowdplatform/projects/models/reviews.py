"""A reviewer's hold on a question, and what they decided."""

from django.db import models
from django.db.models import Q

from crowdplatform.accounts.models import User
from crowdplatform.projects.models.project import Project
from crowdplatform.projects.models.questions import Question


class Review(models.Model):
    """One question in one reviewer's hands, and then what they decided."""

    class State(models.TextChoices):
        HELD = "held"
        ACCEPTED = "accepted"
        CORRECTED = "corrected"
        SENT_BACK = "sent_back", "Sent back"
        WITHDRAWN = "withdrawn"
        #: This reviewer could not tell. Others may still get the question.
        SKIPPED = "skipped"

    project = models.ForeignKey(Project, models.CASCADE, related_name="reviews")
    question = models.ForeignKey(Question, models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    #: After this, another reviewer may take over a question that is still held.
    expires_at = models.DateTimeField()
    decided_at = models.DateTimeField(null=True)
    #: The question's role, known values and so on around the decision, so that it can be undone.
    before = models.JSONField(default=dict)
    after = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["question"], condition=Q(state="held"), name="one_reviewer_a_question"
            ),
            models.UniqueConstraint(
                fields=["project", "reviewer"],
                condition=Q(state="held"),
                name="one_question_a_reviewer",
            ),
        ]

    def __str__(self) -> str:
        return f"Review of {self.question}"
