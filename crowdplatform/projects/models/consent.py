"""The versions of a project's consent text, and each worker's decisions on them."""

from django.db import models

from crowdplatform.projects.models.people import Worker
from crowdplatform.projects.models.project import Project


class ConsentText(models.Model):
    """One version of a project's consent text. It never changes, since workers agree to it."""

    project = models.ForeignKey(
        Project, models.CASCADE, db_index=False, related_name="consent_texts"
    )
    #: Counts from 1 within the project.
    version = models.PositiveIntegerField()
    text = models.TextField()
    #: As the project's setting was. The page says so under the text, so it is part of the terms.
    keep_withdrawn_answers = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "version"], name="consent_numbered_once")
        ]

    def __str__(self) -> str:
        return f"Version {self.version}"


class Consent(models.Model):
    """A worker's decision on one version. A change of mind is a further row."""

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="consents")
    version = models.PositiveIntegerField()
    accepted = models.BooleanField()
    created_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{'Accepted' if self.accepted else 'Declined'} version {self.version}"
