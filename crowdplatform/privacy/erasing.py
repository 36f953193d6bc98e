"""Erasing a person.

Their answers, earnings, payouts and decisions on consent stay, under a name such as
`former-worker-3`, so no result and no sum changes. Whatever could tell who that was goes.

The account goes last. If an erasure is cut short, doing it again finishes it.
"""

import json
import re
from collections.abc import Sequence
from functools import partial

from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from crowdplatform import sql
from crowdplatform.accounts.models import ResetRequest, User
from crowdplatform.accounts.pages import submissions
from crowdplatform.accounts.rate_limits import limits
from crowdplatform.exchange.models import Footprint, Upload
from crowdplatform.exchange.surveying import uploads
from crowdplatform.projects import feed_messages
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Question, Worker
from crowdplatform.projects.money import counters
from crowdplatform.projects.people import members, sharing
from crowdplatform.projects.questions import batches
from crowdplatform.projects.steps import Steps, delete_pages
from crowdplatform.results import snapshots
from crowdplatform.results.models import SnapshotPage

ERASED = "[erased]"


def owed(user: User) -> list[Worker]:
    """Return the account's workers who are still owed money."""
    workers = user.workers.filter(project__paid=True).select_related("project")
    return [worker for worker in workers if worker.owed]


def obstacle_to_leaving(user: User) -> str:
    """Return why people may not erase this account themselves, or an empty string if they may."""
    if user.own_projects.exists():
        return _("You own projects. Delete them, or ask an administrator to erase your account.")
    others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk)
    if user.is_superuser and not others.exists():
        return _("You are this site's only administrator. Make someone else one first.")
    return ""


def erase_self(user: User, *, despite_debt: bool = False) -> None:
    if reason := obstacle_to_leaving(user):
        raise ValidationError(reason)
    if owed(user) and not despite_debt:
        reason = _("You are still owed money. Once you are erased, nobody can tell whom to pay.")
        raise ValidationError({"despite_debt": reason})
    erase_account(user, None)


def erase_account(user: User, actor: User | None, heir: User | None = None) -> None:
    """Erase an account. Its projects go to `heir`, or else to the administrator who does this."""
    if actor == user:
        raise ValidationError("You cannot delete your own account here. Use your Account page.")
    members.check_heir(user, heir or actor)
    # A first or a last name alone may be an everyday word.
    own_names = [user.username, user.email, user.get_full_name() if user.last_name else ""]
    for worker in user.workers.all():
        _erase_work(worker, actor, own_names)
    for upload in Upload.objects.filter(owner=user):
        uploads.discard(upload.pk)
    _end_sessions(user)
    with transaction.atomic():
        sharing.rename_in_logs(user.username, "a former colleague")
        if user.email:
            ResetRequest.objects.filter(email__iexact=user.email).delete()
        limits.forget(user)
        submissions.forget_replies()
        members.remove_user(user, heir or actor, actor)


def can_be_erased_by_managers(worker: Worker) -> bool:
    """Whether the worker is a person who exists only in their project, and is not erased yet."""
    if worker.kind == Worker.Kind.MODEL or members.is_unnamed(worker):
        return False
    return worker.user is None or worker.user.single_project


def erase_worker(worker: Worker, actor: User) -> None:
    """Erase a panel's participant, or a worker who was enrolled by the API or imported."""
    if worker.kind == Worker.Kind.MODEL:
        raise ValidationError("A model is not a person, so it has no personal data.")
    if worker.user is None:
        _erase_work(worker, actor, [])
        submissions.forget_replies()
        with locked(worker.project_id) as project:
            members.unname(project, worker, actor)
    elif worker.user.single_project:
        erase_account(worker.user, actor)
    else:
        raise ValidationError(
            f"{worker} has an account of their own. They can erase it on their Account page, and "
            "so can an administrator."
        )


def _erase_work(worker: Worker, actor: User | None, other_names: Sequence[str]) -> None:
    """Erase what a worker wrote, here and as any imported worker who is linked to them."""
    linked = list(worker.linked.all())
    names = _pattern([*other_names, worker.name, *(each.name for each in linked)])
    for each in (worker, *linked):
        _erase_writing(each, names)
        if each.kind == Worker.Kind.IMPORTED:
            _erase_from_imports(each)
    with locked(worker.project_id) as project:
        for each in linked:
            members.unname(project, each, actor)


def _pattern(names: Sequence[str]) -> re.Pattern[str]:
    longest_first = sorted(filter(None, names), key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")


def _erase_writing(worker: Worker, names: re.Pattern[str]) -> None:
    keys = [key for key, field in worker.project.fields.items() if not field.type.is_inferred]
    has_text = Q(values__has_any_keys=keys) if keys else Q(pk__in=[])
    written = worker.answers.filter(has_text | ~Q(note="")).values_list("question", flat=True)
    corrected = worker.earlier_answers.filter(has_text).values_list("question", flat=True)
    steps = Steps(worker.project_id)
    steps.write(
        question_ids := sorted({*written, *corrected}), partial(_erase_texts, worker, names)
    )
    if keys and question_ids:
        _drop_copies(worker.project_id)
    steps.delete(worker.feedback.all())
    with locked(worker.project_id):
        worker.skips.exclude(note="").update(note="")


def _drop_copies(project_id: int) -> None:
    """Delete the copy of the answers that a snapshot keeps for the next refit, texts and all."""
    with locked(project_id) as project:
        counters.save_revised(project)
    pages = SnapshotPage.objects.filter(snapshot__project=project_id, field=snapshots.ANSWERS)
    delete_pages(project_id, pages)


def _erase_texts(
    worker: Worker, names: re.Pattern[str], project: Project, question_ids: Sequence[int]
) -> None:
    answers = list(worker.answers.filter(question__in=question_ids).only("values", "worker"))
    earlier = list(worker.earlier_answers.filter(question__in=question_ids))
    for answer in answers:
        answer.values, answer.note = _without_comments(project, answer.values, names), ""
    for each in earlier:
        each.values = _without_comments(project, each.values, names)
    sql.update_all(answers, "values", "note")
    sql.update_all(earlier, "values")
    feed_messages.erase_comments(project, Question.objects.filter(pk__in=question_ids), worker)


def _without_comments(project: Project, stored: Values, names: re.Pattern[str]) -> Values:
    """Return the values without optional texts.

    A required text, such as a transcript, is the work itself. It loses only the writer's names.
    """
    kept = {}
    for key, value in stored.items():
        field = project.fields[key]
        if field.type.is_inferred:
            kept[key] = value
        elif field.required:
            kept[key] = names.sub(ERASED, value)
    return kept


def _erase_from_imports(worker: Worker) -> None:
    """Take an imported worker out of what the project's imports remember.

    A file may have had a column for each worker, and an import keeps the answers that it replaced.
    """
    name, columns = _pattern([worker.name]), ("roles", "mapping", "notes", "error")
    with locked(worker.project_id) as project:
        batches.check_none_running(project)
        for job in project.imports.only("project", *columns):
            job.roles, job.mapping = (
                [[name.sub(ERASED, column), role] for column, role in pairs]
                for pairs in (job.roles, job.mapping)
            )
            if not worker.name.isdecimal():  # In a sentence, a number is a count or a row.
                job.notes = [name.sub(ERASED, note) for note in job.notes]
                job.error = name.sub(ERASED, job.error)
            job.save(update_fields=columns)
        footprints = Footprint.objects.filter(job__project=project).exclude(answers=[])
        for footprint in footprints.only("answers"):
            theirs = set(worker.answers.values_list("pk", flat=True))
            footprint.answers = [each for each in footprint.answers if each[0] not in theirs]
            footprint.save(update_fields=["answers"])


def _end_sessions(user: User) -> None:
    """Delete the account's sessions, and any that holds a half-finished sign-on of theirs."""
    marks = [json.dumps(user.email)] if user.email else []
    theirs = [
        session.pk
        for session in Session.objects.iterator()
        for data in [session.get_decoded()]
        if data.get("_auth_user_id") == str(user.pk) or any(m in json.dumps(data) for m in marks)
    ]
    Session.objects.filter(pk__in=theirs).delete()
