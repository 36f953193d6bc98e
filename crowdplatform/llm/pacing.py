"""How fast to call an endpoint. The pace halves at a 429, and creeps back as replies come."""

import math
from datetime import timedelta

from django.utils import timezone

from crowdplatform.llm.models import ModelWorker

#: Seconds. Each further failure in a row doubles the wait.
FIRST_WAIT = 0.5
_LONGEST_OWN_WAIT = 30
_LONGEST_TOLD_WAIT = 86_400


def at_once(model: ModelWorker) -> int:
    return min(int(model.pace or model.concurrency), model.concurrency)


def seconds_left(model: ModelWorker) -> float:
    """Return how long the endpoint is still to be left alone."""
    return max((model.retry_at - timezone.now()).total_seconds(), 0) if model.retry_at else 0


def wait_after(failures: int, told: float | None) -> float:
    """Return the seconds to wait: what the server said, or else more after each failure."""
    if told is not None and math.isfinite(told) and told > 0:
        return min(told, _LONGEST_TOLD_WAIT)
    return min(FIRST_WAIT * 2 ** min(failures, 10), _LONGEST_OWN_WAIT)


def back_off(model: ModelWorker, told: float | None) -> None:
    """Make no call for a while, and fewer at once afterwards.

    The calls that were under way together meet the same refusal, and count as one.
    """
    if not seconds_left(model):
        model.pace, model.refusals = max(at_once(model) / 2, 1), model.refusals + 1
    wait = max(wait_after(model.refusals - 1, told), seconds_left(model))
    model.retry_at = timezone.now() + timedelta(seconds=wait)


def speed_up(model: ModelWorker) -> None:
    """Note a reply. A whole round of them adds one to the pace."""
    if not seconds_left(model):
        model.refusals = 0
        if model.pace:
            pace = model.pace + 1 / model.pace
            model.pace = pace if pace < model.concurrency else None
