"""Storing the files that a correction brings, before its question shows them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.utils import timezone

from crowdplatform.exchange.importing.staging.media import stored
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Media, Project
from crowdplatform.projects.questions import unused_media


@contextmanager
def uploaded(project: Project, files: Mapping[str, Source]) -> Iterator[dict[str, Media]]:
    """Store files outside the lock. Afterwards, those go that no question came to show."""
    uploads: dict[str, Media] = {}
    try:
        for column, source in files.items():
            try:
                media, _ = stored(project, source, unused_media.CORRECTIONS)
            except BadFile as fault:
                raise ValidationError(str(fault)) from None
            # Marked as of later, so that nobody else deletes it before it is shown.
            media.released_at = timezone.now() + unused_media.GRACE
            with locked(project.pk):
                media.save()
            uploads[column] = media
        yield uploads
    finally:
        unkept = Media.objects.filter(pk__in=[media.pk for media in uploads.values()])
        unkept.filter(released_at__isnull=False).update(released_at=timezone.now())
        unused_media.delete(project.pk)
