"""Making a project from an upload, and importing its files."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from crowdplatform.accounts.models import User
from crowdplatform.exchange.files import storage
from crowdplatform.exchange.importing import imports, running
from crowdplatform.exchange.importing.imports import ReadingChoices
from crowdplatform.exchange.importing.previews import preview
from crowdplatform.exchange.models import Import, Upload
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.surveying import uploads
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project
from crowdplatform.projects.records.columns import sides_of
from crowdplatform.transactions import queued

Roles = Mapping[str, Role]


class Created(NamedTuple):
    project: Project
    #: An import that has failed, or that the requester must look at before it starts.
    to_check: Import | None = None


def create(
    owner: User, upload: Upload, roles: Sequence[Roles], choices: ReadingChoices, **settings: Any
) -> Created:
    """Make a draft with these `settings`, and import the upload into it.

    `roles` has the columns' roles for each table. A small import is done before this returns,
    since waiting for the scheduler would take longer than the import does.
    """
    with queued():
        project = shorthand.create(owner, **settings)
        job = uploads.hand_over(upload, project)
    if project.match:
        jobs = _queue_records(job, roles, choices)
    else:
        jobs = [_queue_questions(job, roles[0] if roles else {}, choices)]
    for job in jobs:
        if job.is_under_way and not imports.is_large(job):
            running.run(job.pk)
            job.refresh_from_db()
    project = Project.objects.get(pk=project.pk)
    return Created(project, next((job for job in jobs if job.can_start), None))


def _queue_questions(job: Import, roles: Roles, choices: ReadingChoices) -> Import:
    """Queue an import of plain questions. Any other upload is left for its own preview."""
    job.kind, job.roles, job.choices = "", list(roles.items()), choices
    seen = preview(job)
    is_in_doubt = seen.problem or seen.loose_columns or seen.may_hold_answers
    if is_in_doubt or seen.kind != Import.Kind.QUESTIONS:
        job.save(update_fields=["roles", "choices"])
        return job
    return imports.start(job, job.project.owner, seen.kind, roles=roles, choices=choices)


def _queue_records(job: Import, roles: Sequence[Roles], choices: ReadingChoices) -> list[Import]:
    project, owner, jobs = job.project, job.project.owner, [job]
    if len(roles) > 1:  # An import takes one table.
        jobs = [imports.upload(project, owner, [file]) for file in storage.uploads_of(job)]
        job.delete()
    return [
        imports.start(each, owner, Import.Kind.RECORDS, roles=own, choices=choices | {"side": side})
        for each, own, side in zip(jobs, roles, sides_of(project), strict=True)
    ]
