"""How a project's questions were encoded, and their vectors in pages."""

import uuid

from django.db import models

from crowdplatform.projects.models import Project


class Encoding(models.Model):
    """How a project's questions become vectors, and how far that has come."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="encoding")
    #: Names the pages in force. It is new whenever the vectors are made afresh.
    key = models.UUIDField(default=uuid.uuid4)

    # The project's settings as they were last seen. A difference makes the job due.
    asked_for = models.CharField(max_length=200, blank=True)
    columns = models.JSONField(default=list)

    #: The encoder in use, which is chosen where none was asked for, and the columns that it reads.
    encoder = models.CharField(max_length=200, blank=True)
    inputs = models.JSONField(default=list)
    #: A pretrained model's commit on the Hub, or a digest of its folder.
    revision = models.CharField(max_length=64, blank=True, default="")
    #: Packed arrays that later vectors must be made with, and how many questions there were then.
    parameters = models.BinaryField(default=b"")
    fitted_to = models.PositiveIntegerField(default=0)

    #: Questions numbered below this have been through the encoder.
    question_count = models.PositiveIntegerField(default=0)
    #: How many of those have a vector. The others showed nothing that the encoder reads.
    vector_count = models.PositiveIntegerField(default=0)
    #: The ids of the questions whose content has changed since, once for each change.
    stale = models.JSONField(default=list)
    #: Why it stopped, in words that say what to do.
    problem = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Encoding of {self.project}"


class VectorPage(models.Model):
    """The vectors of a run of questions, packed as 16-bit floats."""

    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, related_name="vector_pages"
    )
    key = models.UUIDField()
    number = models.PositiveIntegerField()
    vectors = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "key", "number"], name="vector_page_once")
        ]

    def __str__(self) -> str:
        return f"Vectors {self.number} of {self.project}"
