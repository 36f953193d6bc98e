"""One decision on many questions, and what it takes to undo it."""

from django.db import models

from crowdplatform.accounts.models import User
from crowdplatform.projects.models.project import Project


class BulkEdit(models.Model):
    """One action on a selection of questions. `results.bulk_edits` carries it out, in steps."""

    class Action(models.TextChoices):
        #: Each question's result, as it stands, becomes its known value.
        OVERRULE = "overrule"
        #: One value becomes the known value of them all.
        RELABEL = "relabel"
        WITHDRAW = "withdraw"

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        UNDOING = "undoing"
        UNDONE = "undone"

    project = models.ForeignKey(Project, models.CASCADE, related_name="bulk_edits")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=10, choices=Action)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING, db_index=True)
    #: The key of the field that it decides, and a relabelling's value, as stored and in words.
    field = models.CharField(max_length=40, blank=True)
    value = models.JSONField(null=True)
    value_text = models.TextField(blank=True)
    #: Until it is done, a bit for each question by number, and any results that were on the screen.
    selection = models.BinaryField()
    shown = models.JSONField(null=True)
    #: The project's `numbering` when the questions were selected, since they go by number.
    numbering = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    # Counts of questions, changed only under the project's lock.
    selected = models.PositiveIntegerField()
    #: How many of those it has come to so far, and how many of these it has changed.
    reached = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    #: How many of the changed ones an undo has put back.
    restored = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Bulk edit {self.pk}"

    @property
    def is_at_work(self) -> bool:
        return self.state in (self.State.RUNNING, self.State.UNDOING)


class BulkEditPart(models.Model):
    """What one step of an edit changed. It is deleted once it is undone."""

    edit = models.ForeignKey(BulkEdit, models.CASCADE, related_name="parts")
    #: A `questions.bulk_decisions.Change` for each question.
    changes = models.JSONField()

    def __str__(self) -> str:
        return f"Part of {self.edit}"
