"""Importing files: upload, start, cancel. The work itself is a background task.

A refusal is a `ValidationError`. What is wrong inside a file ends up in `Import.error`.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, TypedDict

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from crowdplatform import background
from crowdplatform.accounts.models import User
from crowdplatform.background import leases
from crowdplatform.exchange.files import storage
from crowdplatform.exchange.importing import remembering
from crowdplatform.exchange.importing.previews import mapping_of
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.uploads.bundle import check_upload
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.projects import notices
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Notice, Project
from crowdplatform.projects.records import editing

#: An import that writes rows holds this lease on its project, so that only one does at a time.
JOB = "import"
#: How long the files of an import that was not started, or failed, wait for another try.
KEPT = timedelta(days=1)
#: Bytes from which an import is worth a process of its own.
_LARGE = 500_000


class ReadingChoices(TypedDict, total=False):
    question_column: str
    worker_column: str
    #: By field key.
    field_columns: dict[str, str]
    #: One of `Layout`.
    layout: str
    #: Of files that are not Unicode. By default, the one that was last chosen in the project.
    encoding: str
    sheet: str
    has_header: bool | None
    #: Whether the file prevails over earlier imports' answers, and over withdrawals and overrules.
    replace: bool
    #: Whether to go on without a picture or recording that cannot be read.
    skip_unreadable: bool
    #: Which of two linked tables its records join. By default, the first that has none yet.
    side: str


def upload(project: Project, actor: User, files: Sequence[Source]) -> Import:
    """Keep the files for a preview. Nothing is imported until `start`."""
    # The row comes first, so that files left by a crash are found and deleted.
    job = Import.objects.create(
        project=project,
        actor=actor,
        **describe(files),
        size=sum(file.size for file in files),
        due_at=timezone.now() + KEPT,
    )
    try:
        storage.keep_uploads(job, files)
    except ValidationError:
        job.delete()
        raise
    return job


def describe(files: Sequence[Source]) -> dict[str, Any]:
    """Return the `name` and the `files` of an upload, or refuse one that cannot be imported."""
    try:
        check_upload(files)
    except BadFile as fault:
        raise ValidationError(str(fault)) from None
    name = files[0].name[-300:] if len(files) == 1 else f"{len(files):,} files"
    return {"name": name, "files": [[file.name, file.size] for file in files]}


def start(
    job: Import,
    actor: User,
    kind: str,
    *,
    roles: Mapping[str, str] | None = None,
    field: str = "",
    model: str = "",
    choices: ReadingChoices | None = None,
) -> Import:
    """Queue an upload, or a failed import once more.

    `roles` gives columns a `Role`; the rest are guessed. `field` holds the label, where a file has
    several. `model` names the source of predictions, by default after the file.
    """
    roles, choices = roles or {}, choices or {}
    for key in choices.get("field_columns", {}).keys() - job.project.fields.keys():
        raise ValidationError({"field_columns": f"The project has no field “{key}”."})
    if kind not in Import.Kind.values:
        raise ValidationError({"kind": f"Choose from {', '.join(Import.Kind.values)}."})
    if job.project.match and kind == Import.Kind.QUESTIONS:
        kind = Import.Kind.RECORDS
    if kind == Import.Kind.RECORDS:
        editing.check_matches(job.project)
    if not set(roles.values()) <= set(Role):
        raise ValidationError({"roles": f"A column is one of: {', '.join(Role)}."})
    if len(model) > limits.WORKER_CHARACTERS:
        raise ValidationError({"model": f"Use at most {limits.WORKER_CHARACTERS} characters."})
    with locked(job.project_id):
        job = Import.objects.get(pk=job.pk)
        if not job.can_start:
            gone = job.state in (Import.State.FAILED, Import.State.CANCELLED)
            raise ValidationError(
                "The files are no longer kept. Upload them again." if gone else "It has begun."
            )
        job.actor, job.kind, job.field, job.model = actor, kind, field, model.strip()
        job.roles, job.choices, job.mapping = list(roles.items()), {**choices}, []
        remembering.recall_encoding(job)
        job.state, job.due_at, job.finished_at = Import.State.QUEUED, timezone.now(), None
        job.attempts, job.progress, job.error = 0, 0, ""
        job.save()
        background.wake()
    return job


def is_large(job: Import) -> bool:
    return job.size >= _LARGE


def cancel(job: Import) -> Import:
    """Cancel an import that has not finished.

    A running import stops at its next step, and is `cancelling` until it has cleared up.
    """
    with locked(job.project_id):
        job = Import.objects.get(pk=job.pk)
        if job.state == Import.State.DONE or job.is_published or job.undone_at:
            raise ValidationError("The import has already finished.")
        if job.state == Import.State.RUNNING:
            job.cancelling = True
            job.save(update_fields=["cancelling"])
        elif job.state != Import.State.CANCELLED:
            end(job, Import.State.CANCELLED)
    return job


def end(job: Import, state: Import.State, error: str = "") -> None:
    """Record how an import ended, and post a notice of it.

    The project must be locked, and none of the import's rows may still be staged.
    """
    job.state, job.error, job.finished_at = state, error, timezone.now()
    job.progress = float(state == Import.State.DONE)
    job.cancelling = False
    job.due_at = job.finished_at + (KEPT if state == Import.State.FAILED else timedelta())
    job.save()
    notices.post(
        Project.objects.get(pk=job.project_id),
        Notice.Type.IMPORT_ENDED,
        **{
            name: getattr(job, name)
            for name in ("id", "name", "state", "added", "skipped", "error")
        },
    )
    background.wake()


def release_files_if_due(import_id: int) -> None:
    with locked(Import.objects.get(pk=import_id).project_id):
        job = Import.objects.get(pk=import_id)
        waits = job.can_start and (job.finished_at or job.created_at) + KEPT > timezone.now()
        if job.is_under_way or waits:
            return
        if job.state == Import.State.UPLOADED:
            job.state, job.finished_at = Import.State.CANCELLED, timezone.now()
        job.holds_files, job.files = False, []
        job.save()
    storage.clear(job.upload_folder)
    Import.objects.filter(pk=job.pk).update(due_at=None)


def due() -> QuerySet[Import]:
    """Return the imports that have work waiting. Those of one project run in order."""
    others = Import.objects.filter(project=OuterRef("project"))
    behind_another = Exists(others.filter(state=Import.State.RUNNING)) | Exists(
        others.filter(state=Import.State.QUEUED, pk__lt=OuterRef("pk"))
    )
    waiting = Import.objects.filter(due_at__lte=timezone.now()).alias(is_behind=behind_another)
    first = waiting.exclude(state=Import.State.QUEUED, is_behind=True)
    return first.exclude(project__in=leases.in_use(JOB).values("subject"))


def has_large_run(job: Import) -> bool:
    """Whether rows of a large file are to be worked on. Clearing its files away is a small job."""
    return is_large(job) and job.is_under_way


def note_mapping(job: Import) -> Import:
    """Say at once how a small upload will be read. For a large one, its run does."""
    if not is_large(job) and not job.mapping:
        job.mapping = list(mapping_of(job).items())
        Import.objects.filter(pk=job.pk, state=job.state).update(mapping=job.mapping)
    return job
