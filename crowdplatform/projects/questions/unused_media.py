"""Deleting the files that no question shows any more.

A file is first marked, in the transaction that stops showing it. Whoever marked it then deletes
it, and after a crash or a failing storage the background job does.
"""

import logging
from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from crowdplatform.projects.models import Media, Project, Question
from crowdplatform.projects.steps import Steps

logger = logging.getLogger(__name__)

#: How long the background job leaves a marked file to whoever marked it.
GRACE = timedelta(minutes=10)
#: The folder of the files that came with a correction, and so belong to no import.
CORRECTIONS = "questions/corrections"


def release(media_ids: Sequence[int]) -> None:
    Media.objects.filter(pk__in=media_ids).update(released_at=timezone.now())


def release_corrections(project: Project) -> None:
    """Mark every file that a correction uploaded as perhaps unused, for the background job to
    check.
    """
    own = Media.objects.filter(project=project, file__startswith=CORRECTIONS, released_at=None)
    own.update(released_at=timezone.now())


def keep(uploads: Iterable[Media]) -> None:
    Media.objects.filter(pk__in=[media.pk for media in uploads]).update(released_at=None)


def due() -> QuerySet[Project]:
    """Return the projects with files that were marked more than `GRACE` ago and are still there."""
    return Project.objects.filter(pk__in=_overdue().values("project"))


def delete_overdue(project_id: int) -> None:
    """Delete the marked files. Those that the storage keeps are tried again after `GRACE`."""
    delete(project_id)
    _overdue().filter(project=project_id).update(released_at=timezone.now())


def _overdue() -> QuerySet[Media]:
    return Media.objects.filter(released_at__lt=timezone.now() - GRACE)


def delete(project_id: int) -> None:
    """Delete the marked files that no question shows. It is safe to run twice, or at once."""
    marked = Media.objects.filter(project=project_id, released_at__lte=timezone.now())
    if not (rows := list(marked)):
        return
    shown = _shown(Question.objects.filter(project=project_id), {media.pk for media in rows})
    gone = {media.pk for media in rows if media.pk not in shown and _delete_files(media)}

    def write(_: Project, step: Sequence[Media]) -> None:
        Media.objects.filter(pk__in=[media.pk for media in step if media.pk in gone]).delete()
        for media in step:
            if media.pk in shown:  # Unless its last question has just let go of it too.
                unchanged = Media.objects.filter(pk=media.pk, released_at=media.released_at)
                unchanged.update(released_at=None)

    Steps(project_id).write(rows, write)


def _shown(questions: QuerySet[Question], media_ids: set[int]) -> set[int]:
    columns = questions.exclude(media={}).values_list("media", flat=True).iterator(20_000)
    return {pk for media in columns for pk in media.values() if pk in media_ids}


def _delete_files(media: Media) -> bool:
    try:
        for name in Media.FILES:
            if file := getattr(media, name):
                default_storage.delete(file.name)
    except Exception:  # Each kind of storage has errors of its own.
        logger.exception("The files of upload %s could not be deleted yet.", media.pk)
        return False
    return True
