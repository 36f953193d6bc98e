"""An import, the footprint by which it can be undone, and an upload that has no project yet."""

import uuid

from django.db import models
from django.db.models import Q

from crowdplatform.accounts.models import User
from crowdplatform.projects.models import Project


class Import(models.Model):
    """One upload, from its preview to its outcome. Change one through `exchange.imports`."""

    class Kind(models.TextChoices):
        QUESTIONS = "questions"
        ANSWERS = "answers"
        GOLD = "gold"
        PREDICTIONS = "predictions"
        RECORDS = "records"

    class State(models.TextChoices):
        UPLOADED = "uploaded"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        UNDONE = "undone"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    #: Names its folders in the storage.
    key = models.UUIDField(default=uuid.uuid4)
    #: The file's name, or how many files there were.
    name = models.CharField(max_length=300)
    #: `[name, size]` of each uploaded file, for as long as the files are kept.
    files = models.JSONField(default=list)
    size = models.PositiveBigIntegerField(default=0)
    holds_files = models.BooleanField(default=True)

    kind = models.CharField(max_length=12, choices=Kind, default=Kind.QUESTIONS)
    #: `[column, role]` pairs, because PostgreSQL would reorder an object's keys.
    roles = models.JSONField(default=list)
    field = models.TextField(blank=True)
    model = models.CharField(max_length=200, blank=True)
    #: What else the requester chose, by the names in `imports.ReadingChoices`.
    choices = models.JSONField(default=dict)
    #: `[column, role]` of each column that was read, whether chosen or guessed.
    mapping = models.JSONField(default=list)

    state = models.CharField(max_length=10, choices=State, default=State.UPLOADED)
    #: From 0 to 1.
    progress = models.FloatField(default=0)
    added = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    #: Sentences on what was skipped, and on what else came with it.
    notes = models.JSONField(default=list)
    #: `[path, reason]` of the first files that were passed over.
    ignored = models.JSONField(default=list)
    ignored_count = models.PositiveIntegerField(default=0)
    #: The number of the first of the records that it `added`, if it added any.
    first_record = models.PositiveIntegerField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    #: From then it runs once more, to delete its rows.
    undone_at = models.DateTimeField(null=True)

    #: When a task is next sent for it; empty when there is nothing more to do.
    due_at = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    cancelling = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(state="running"), name="one_running_import"
            )
        ]
        indexes = [models.Index(fields=["due_at"], name="due_imports")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_under_way(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def can_start(self) -> bool:
        return self.holds_files and self.state in (self.State.UPLOADED, self.State.FAILED)

    @property
    def is_published(self) -> bool:
        """Whether its changes are in the project. It may still be running, to count its answers."""
        return Footprint.objects.filter(job=self).exists()

    @property
    def can_undo(self) -> bool:
        """Whether there is anything to undo. What has happened since may still rule it out."""
        return self.state == self.State.DONE and (bool(self.records) or self.is_published)

    @property
    def records(self) -> range:
        """The numbers of the records that it added."""
        first = self.first_record
        return range(0) if first is None else range(first, first + self.added)

    @property
    def upload_folder(self) -> str:
        return f"uploads/{self.key.hex}"

    @property
    def media_folder(self) -> str:
        return f"questions/{self.key.hex}"


class Footprint(models.Model):
    """What a finished import changed, so that it can be undone."""

    job = models.OneToOneField(Import, models.CASCADE, related_name="footprint")
    #: Of its answers; 0 if it added no rows.
    batch = models.PositiveIntegerField()
    first_question = models.PositiveIntegerField()
    question_count = models.PositiveIntegerField()
    #: The project's, at the time.
    last_answer = models.PositiveBigIntegerField()
    #: The names of those that its questions have.
    columns = models.JSONField()
    #: The keys of the fields that its answers have values for.
    answered_fields = models.JSONField(default=list)
    #: `[id, before, after]`, each by model field, of the questions that it made gold and of the
    #: answers that it replaced.
    known = models.JSONField()
    answers = models.JSONField()

    def __str__(self) -> str:
        return f"Footprint of {self.job}"

    @property
    def numbers(self) -> range:
        return range(self.first_question, self.first_question + self.question_count)


class Upload(models.Model):
    """Files from which a project is about to be made. They then become its first import."""

    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    #: The key, the name and the files mean the same as an `Import`'s.
    key = models.UUIDField(default=uuid.uuid4)
    name = models.CharField(max_length=300)
    files = models.JSONField(default=list)
    #: The name of the sample that the files are, if they are one.
    sample = models.CharField(max_length=30, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def as_import(self) -> Import:
        """Return an unsaved import of these files, by which the storage finds them."""
        size = sum(size for _, size in self.files)
        return Import(key=self.key, name=self.name, files=self.files, size=size)
