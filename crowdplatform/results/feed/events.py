"""Reading the feed: its events after a cursor, as the API and the webhooks give them."""

import re
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError

from crowdplatform.projects.feed_messages import WRITERS
from crowdplatform.projects.models import Project, Settlement
from crowdplatform.projects.models.feed import EPOCH, MICROSECOND

#: The cursor before the first event.
START = "0"
_CURSOR = re.compile(r"([0-9]{1,18})-([0-9]{1,18})-([0-9]{1,17})")


def after(project: Project, cursor: str, limit: int) -> list[Settlement]:
    numbers = (_position(project, cursor) + 1, project.last_settlement)
    return list(project.settlements.filter(number__range=numbers).order_by("number")[:limit])


def public(events: list[Settlement]) -> list[dict[str, Any]]:
    """Return the events as the API and the webhooks give them."""
    return [
        {
            "question": event.name,
            **{name: part for name, part in event.message.items() if name != WRITERS},
            "reason": event.reason,
            "answers": event.answers,
            "settled_at": iso(event.created_at),
            "id": event.cursor,
        }
        for event in events
    ]


def iso(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def _position(project: Project, cursor: str) -> int:
    """Return the number of the last event that the cursor's holder has seen.

    That is the cursor's own, unless the site has gone back to a backup made before it. Events since
    the restore then reuse numbers, but they are later than the cursor.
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
