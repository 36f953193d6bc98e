"""What workers are taught: gold's explanations, tries in the practice round, and notes."""

from django.db import models

from crowdplatform.accounts.models import User
from crowdplatform.projects.models.people import Worker
from crowdplatform.projects.models.questions import Question
from crowdplatform.projects.models.reviews import Review


class Lesson(models.Model):
    """What a gold question teaches, and whether workers may see it. Gold without one checks."""

    class Use(models.TextChoices):
        CHECK = "check", "Checks workers"
        PRACTICE = "practice", "In the practice round"
        RETIRED = "retired", "Retired"

    question = models.OneToOneField(Question, models.CASCADE, related_name="lesson")
    explanation = models.TextField(blank=True, max_length=2000)
    use = models.CharField(max_length=10, choices=Use, default=Use.CHECK)
    #: A worker may have seen its right answer, so it can never check anyone again.
    revealed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Lesson of {self.question}"


class PracticeTry(models.Model):
    """A worker's try at a practice question. It is not paid, and shapes no result."""

    worker = models.ForeignKey(Worker, models.CASCADE, db_index=False, related_name="tries")
    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    is_right = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["worker", "question"], name="tried_once")]

    def __str__(self) -> str:
        return f"{self.worker} tried {self.question}"


class Feedback(models.Model):
    """A reviewer's note to a worker."""

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="feedback")
    #: Empty if it is about their work as a whole.
    question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="+")
    #: Undoing this review takes the note back.
    review = models.ForeignKey(Review, models.SET_NULL, null=True, related_name="feedback")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    text = models.TextField(max_length=2000)
    created_at = models.DateTimeField(auto_now_add=True)
    read_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "feedback"

    def __str__(self) -> str:
        return f"Note to {self.worker}"
