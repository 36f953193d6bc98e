"""All that the site holds about one person, as a JSON file.

It is for the person to read. So, like their HITs, it tells nothing of gold in use or of questions'
ids, which may give a label away.
"""

import json
from collections.abc import Iterator
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Q
from django.http import StreamingHttpResponse
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.exchange.exports.options import paged
from crowdplatform.exchange.writers.text import CHUNK
from crowdplatform.projects.fields import sides, values
from crowdplatform.projects.models import (
    AuditLabel,
    EarlierAnswer,
    Event,
    Feedback,
    Project,
    Review,
    Worker,
)
from crowdplatform.projects.models.answers import is_swapped
from crowdplatform.projects.people.sharing import Colleague
from crowdplatform.projects.review import lessons

_ACCOUNT = (
    *("username", "email", "first_name", "last_name", "date_joined", "last_login"),
    *("is_active", "is_staff", "is_superuser"),
)
_WORKER = (
    *("name", "kind", "joined_at", "last_seen_at", "seconds_worked", "passed_quiz"),
    *("blocked", "left_out", "answers_withdrawn"),
)


def of_account(user: User) -> dict[str, Any]:
    workers = Worker.objects.filter(Q(user=user) | Q(linked_to__user=user)).order_by("pk")
    return {
        "exported_at": timezone.now(),
        "account": {name: getattr(user, name) for name in _ACCOUNT},
        "sign_on": list(user.identities.values("issuer", "subject")),
        "tokens": list(user.tokens.values("name", "prefix", "created_at", "revoked_at")),
        "work": map(_work, workers),
        "as_requester": _as_requester(user),
    }


def of_worker(worker: Worker) -> dict[str, Any]:
    """Return one project's data on a worker, and on any imported workers linked to them."""
    work = map(_work, [worker, *worker.linked.order_by("pk")])
    if worker.answers_withdrawn:  # No requester may read those. The worker's own export has them.
        work = map(_without_answers, work)
    return {"exported_at": timezone.now(), "work": work}


def _without_answers(work: dict[str, Any]) -> dict[str, Any]:
    return work | {"answers": [], "skips": []}


def response(data: dict[str, Any]) -> StreamingHttpResponse:
    disposition = 'attachment; filename="personal-data.json"'
    return StreamingHttpResponse(
        _in_chunks(_as_json(data)),
        content_type="application/json",
        headers={"Content-Disposition": disposition, "Cache-Control": "no-store"},
    )


def _work(worker: Worker) -> dict[str, Any]:
    project = worker.project
    texts = dict(project.consent_texts.values_list("version", "text"))
    decisions = worker.consents.order_by("pk").values("version", "accepted", "created_at")
    notes = worker.feedback.exclude(question__in=lessons.in_use(project))
    return {
        "project": project.name,
        **{name: getattr(worker, name) for name in _WORKER},
        "pay": _pay(worker) if project.paid else None,
        "consent": [each | {"text": texts[each["version"]]} for each in decisions],
        "panel": _rows(
            worker.participations, "study_id", "session_id", "started_at", "ended_at", "outcome"
        ),
        "hits": _rows(worker.hits, "id", "kind", "state", "created_at", "closed_at"),
        "answers": _answers(project, worker),
        "skips": _rows(worker.skips, "flagged", "note", "created_at"),
        "practice": _rows(worker.tries, "is_right"),
        "notes_from_reviewers": _rows(notes, "text", "created_at", "read_at"),
        "log": _rows(worker.events, "message", "created_at"),
    }


def _pay(worker: Worker) -> dict[str, Any]:
    lines = worker.payout_lines.select_related("payout").order_by("pk")
    return {
        "earned": worker.earned,
        "paid": worker.paid,
        "payouts": [
            {"amount": line.amount, "state": line.payout.state, "paid_at": line.payout.paid_at}
            for line in lines
        ],
    }


def _answers(project: Project, worker: Worker) -> Iterator[dict[str, Any]]:
    history: dict[int, list[EarlierAnswer]] = {}
    for each in worker.earlier_answers.all():
        history.setdefault(each.question_id, []).append(each)
    published = worker.answers.filter(batch__lte=project.last_batch)
    facts = ("question", "hit", "values", "confidence", "note", "created_at", *sides.SHOWING)
    for question, hit, stored, confidence, note, time, *showing in paged(published, "pk", *facts):
        yield {
            "hit": hit,
            "values": _as_given(project, stored, *showing),
            "confidence": confidence,
            "note": note,
            "created_at": time,
            "earlier": [
                {"values": _as_given(project, each.values, *showing), "until": each.replaced_at}
                for each in history.get(question, ())
            ],
        }


def _as_given(
    project: Project, stored: values.Values, shuffled: bool | None, salt: str, number: int
) -> dict[str, Any]:
    was_swapped = shuffled and is_swapped(salt, number)
    return values.public(project, sides.turned(project, stored) if was_swapped else stored)


def _as_requester(user: User) -> dict[str, Any]:
    roles = {"owner": user.own_projects.all()} | {
        role.label.lower(): Project.objects.filter(**{role.value: user}) for role in Colleague
    }
    return {
        "projects": [
            {"project": name, "role": role}
            for role, projects in roles.items()
            for name in projects.values_list("name", flat=True)
        ],
        "log": _rows(Event.objects.filter(actor=user), "project__name", "message", "created_at"),
        "reviews": _rows(
            Review.objects.filter(reviewer=user), "project__name", "state", "decided_at"
        ),
        "audit_labels": AuditLabel.objects.filter(auditor=user).count(),
        "notes_to_workers": _rows(Feedback.objects.filter(author=user), "text", "created_at"),
    }


def _rows(rows: Any, *columns: str) -> Iterator[dict[str, Any]]:
    names = [column.partition("__")[0] for column in columns]
    return (dict(zip(names, row, strict=True)) for row in paged(rows.all(), "pk", *columns))


def _as_json(value: Any) -> Iterator[str]:
    """Yield JSON in pieces. An iterator becomes a list that is never whole in memory."""
    if isinstance(value, Iterator):
        yield "["
        for place, item in enumerate(value):
            yield ",\n" if place else "\n"
            yield from _as_json(item)
        yield "]"
    elif isinstance(value, dict) and any(isinstance(each, Iterator) for each in value.values()):
        for place, (key, item) in enumerate(value.items()):
            yield ",\n" if place else "{\n"
            yield f"{json.dumps(key)}: "
            yield from _as_json(item)
        yield "\n}"
    else:
        yield json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False)


def _in_chunks(pieces: Iterator[str]) -> Iterator[bytes]:
    pending = bytearray()
    for piece in pieces:
        pending += piece.encode()
        if len(pending) >= CHUNK:
            yield bytes(pending)
            pending.clear()
    yield bytes(pending)
