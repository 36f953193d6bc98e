"""A matching project's records, and which two of them each of its questions is about."""

from collections.abc import Collection
from typing import Self

from django.db import models
from django.db.models import F, Q

from crowdplatform.accounts.models import User
from crowdplatform.projects.models.project import Project


class RecordQuerySet(models.QuerySet["Record"]):
    def numbered(self, project: Project) -> Self:
        """Return a row for each place in the project's arrays, deleted records' empty rows too."""
        return self.filter(project=project, number__lt=project.record_count)

    def of(self, project: Project) -> Self:
        """Return the project's records, without deleted ones and those of an unfinished import."""
        return self.numbered(project).filter(is_deleted=False)

    def visible(self, project: Project) -> Self:
        """Return the same records as `of`, but let the other filters choose the index."""
        rows = self.filter(project=project, is_deleted=False).alias(row=F("number") + 0)
        return rows.filter(row__lt=project.record_count)

    def deleted_numbers(self, project: Project) -> list[int]:
        if project.record_count == project.record_total:
            return []
        return list(self.filter(project=project, is_deleted=True).values_list("number", flat=True))


class Record(models.Model):
    """One row of a table whose equal rows are to be found."""

    class Side(models.TextChoices):
        LEFT = "left"
        RIGHT = "right"

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    #: Counts from 0 within the project, across both sides: the record's row in every array.
    number = models.PositiveIntegerField()
    #: Which of two tables it is from. It is empty in a project that matches within one table.
    side = models.CharField(max_length=5, choices=Side, blank=True)
    #: The requester's own id. The two sides may use the same ids.
    name = models.CharField(max_length=500)
    #: Text by column. Blank cells are left out.
    data = models.JSONField(default=dict)
    #: The id and the cells, folded for searching.
    text = models.TextField(default="")
    #: A deleted record leaves a row with no id or content, so that no other has to be renumbered.
    is_deleted = models.BooleanField(default=False)

    objects = RecordQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="record_numbered_once"),
            models.UniqueConstraint(fields=["project", "name", "side"], name="record_named_once"),
        ]
        indexes = [
            models.Index(
                fields=["project", "number"], condition=Q(is_deleted=True), name="deleted_records"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.side})" if self.side else self.name


class PairQuerySet(models.QuerySet["Pair"]):
    def of_records(self, project: Project, numbers: Collection[int]) -> Self:
        """Return the pairs that have any of these records. Each half names its own index."""
        return self.filter(
            Q(project=project, left__in=numbers) | Q(project=project, right__in=numbers)
        )


class Pair(models.Model):
    """The two records of one question. Every question of a matching project has such a row."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    #: The question's number.
    number = models.PositiveIntegerField()
    #: The records' numbers. Between two tables each is of its side; within one, `left` is lower.
    left = models.PositiveIntegerField()
    right = models.PositiveIntegerField()

    objects = PairQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="pair_numbered_once")
        ]
        indexes = [
            models.Index(fields=["project", "left"], name="pairs_by_left"),
            models.Index(fields=["project", "right"], name="pairs_by_right"),
        ]

    def __str__(self) -> str:
        return f"Records {self.left} and {self.right}"


class ProposalPart(models.Model):
    """A piece of the packed arrays that say how alike the records of each proposed pair are."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False, related_name="+")
    #: The parts in force are those with the project's `proposal`.
    proposal = models.UUIDField()
    number = models.PositiveIntegerField()
    packed = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "proposal", "number"], name="part_once")
        ]

    def __str__(self) -> str:
        return f"Part {self.number} of {self.proposal}"


class Mend(models.Model):
    """A reviewer's split or join of clusters. Its overrules are the facts; this is to undo them."""

    class Kind(models.TextChoices):
        SPLIT = "split"
        JOIN = "join"

    project = models.ForeignKey(Project, models.CASCADE, related_name="mends")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=5, choices=Kind)
    #: The numbers of the records that the reviewer named.
    records = models.JSONField()
    #: The numbers of those that they were split from, or that were in their clusters when joined.
    others = models.JSONField()
    #: A `questions.bulk_decisions.Change` for each question that it overruled.
    changes = models.JSONField()
    #: The project's revision just afterwards. An older snapshot knows nothing of the mend.
    revision = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk} in {self.project}"
