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
    """A few of an edit's questions, which are changed or put back in one transaction."""

    edit = models.ForeignKey(BulkEdit, models.CASCADE, db_index=False, related_name="parts")
    is_applied = models.BooleanField(default=False)
    #: Until it is applied, the questions' numbers.
    numbers = models.JSONField(default=list)
    #: For an overrule of results that were on the screen, the value of each of `numbers`.
    shown = models.JSONField(null=True)
    #: Once it is applied, `[id, facts before, facts after]` for each question that it changed.
    changes = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["edit", "is_applied", "id"], name="next_part")]

    def __str__(self) -> str:
        return f"Part of {self.edit}"
