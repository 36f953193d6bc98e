"""Reading the feed: its events after a cursor, as the API and the webhooks give them."""

import re
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError

from crowdplatform.projects.models import Project, Settlement
from crowdplatform.projects.models.feed import EPOCH, MICROSECOND
from crowdplatform.results import collected

#: The cursor before the first event.
START = "0"
_CURSOR = re.compile(r"([0-9]{1,18})-([0-9]{1,18})-([0-9]{1,17})")


def after(project: Project, cursor: str, limit: int) -> list[Settlement]:
    # Later events may name labels that are newer than `project.fields`.
    numbers = (_position(project, cursor) + 1, project.last_settlement)
    return list(project.settlements.filter(number__range=numbers).order_by("number")[:limit])


def public(project: Project, events: list[Settlement]) -> list[dict[str, Any]]:
    """Labels go by today's names, so one that was merged reads as the label that it went into."""
    texts = collected.of(project, [each.question_id for each in events if each.question_id])
    return [_public(project, event, texts) for event in events]


def iso(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def _position(project: Project, cursor: str) -> int:
    """The number of the last event that the cursor's holder has seen.

    That is the cursor's own, unless the site has gone back to a backup made before it. Events
    since the restore then reuse numbers, but they are later than the cursor.
    """
    if cursor in (START, ""):
        return 0
    if not (parts := _CURSOR.fullmatch(cursor)) or int(parts[1]) != project.pk:
        raise ValidationError(
            {"after": "That is not a cursor of this project. Leave it out to read from the start."}
        )
    seen = project.settlements.filter(
        number__lte=int(parts[2]), created_at__lte=EPOCH + int(parts[3]) * MICROSECOND
    )
    return seen.order_by("-number").values_list("number", flat=True).first() or 0


def _public(
    project: Project, event: Settlement, texts: dict[str, dict[int, list[collected.Collected]]]
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    details = {}
    for key, field in project.fields.items():
        if key in texts:
            given = texts[key][event.question_id or 0] if event.settles else []
            values[key] = [text.value for text in given]
        else:
            result = event.results.get(key, {})
            values[key] = field.type.public(result["value"]) if result else None
            details[key] = {name: result.get(name) for name in ("confidence", "decided_by")}
    main = project.main_field.key
    return {
        "question": event.name,
        "label": values[main] if main in details else None,
        **details.get(main, {"confidence": None, "decided_by": None}),
        "reason": event.reason,
        "answers": event.answers,
        "settled_at": iso(event.created_at),
        "id": event.cursor,
        "values": values,
        "details": details,
    }
