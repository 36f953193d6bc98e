"""Keeping an upload until a project is made from it, or until nobody has come back to it."""

from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.exchange.files import storage
from crowdplatform.exchange.importing.imports import KEPT, describe
from crowdplatform.exchange.models import Import, Upload
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.projects.models import Project

#: Files outlast their upload by this long, so that none is deleted as a project takes it over.
_MARGIN = timedelta(hours=1)


def keep(owner: User, files: Sequence[Source], sample: str = "") -> Upload:
    # The row comes first, so that files left by a crash are found and deleted.
    upload = Upload.objects.create(owner=owner, sample=sample, **describe(files))
    try:
        storage.keep_uploads(upload.as_import(), files)
    except ValidationError:
        discard(upload.pk)
        raise
    return upload


def waiting(owner: User) -> QuerySet[Upload]:
    return Upload.objects.filter(owner=owner, created_at__gt=timezone.now() - KEPT)


def hand_over(upload: Upload, project: Project) -> Import:
    """Make the upload an import of its owner's new project. The files stay where they are."""
    deleted, _ = waiting(project.owner).filter(pk=upload.pk).delete()
    if not deleted:
        raise ValidationError("These files are no longer kept. Upload them again.")
    job = upload.as_import()
    job.project, job.actor, job.due_at = project, project.owner, timezone.now() + KEPT
    job.save()
    return job


def abandoned() -> QuerySet[Upload]:
    return Upload.objects.filter(created_at__lt=timezone.now() - KEPT - _MARGIN)


def discard(upload_id: int) -> None:
    for upload in Upload.objects.filter(pk=upload_id):
        storage.clear(upload.as_import().upload_folder)
        upload.delete()
