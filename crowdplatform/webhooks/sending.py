"""The background job that sends one webhook's messages, and backs off when one fails.

A delivery is stored before it is sent and marked after, so a run that is killed repeats it.
"""

import random
import time
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus

from django.db.models import QuerySet
from django.utils import timezone

from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from crowdplatform.webhooks import messages, posting, queue
from crowdplatform.webhooks.models import Delivery, Webhook

#: The wait doubles from 2 seconds up to an hour, so this many tries take about three days.
MOST_FAILURES = 80
LONGEST_WAIT_SECONDS = 3600
#: How long the log keeps what was delivered.
KEPT = timedelta(days=30)
#: After this long a run begins no further try, and lets other jobs have its thread.
_TURN_SECONDS = 2


def due() -> QuerySet[Webhook]:
    return queue.behind().exclude(retry_at__gt=timezone.now())


def run(webhook_id: int) -> None:
    with suppress(Webhook.DoesNotExist, Project.DoesNotExist):
        _send_what_waits(Webhook.objects.get(pk=webhook_id))


def _send_what_waits(webhook: Webhook) -> None:
    """Send messages for one turn. If the webhook is deleted meanwhile, `DoesNotExist` is raised."""
    end = time.monotonic() + _TURN_SECONDS
    while _send_next(webhook.project_id, webhook.pk) and time.monotonic() < end:
        pass
    with locked(webhook.project_id):
        webhook.deliveries.filter(
            pending_since=None, attempted_at__lt=timezone.now() - KEPT
        ).delete()


def _send_next(project_id: int, webhook_id: int) -> bool:
    """Whether something was delivered."""
    with locked(project_id) as project:
        webhook = project.webhooks.get(pk=webhook_id)
        if not webhook.is_active or (webhook.retry_at and webhook.retry_at > timezone.now()):
            return False
        if (delivery := queue.next_delivery(project, webhook)) is None:
            return False

    body, start = messages.body(project, delivery), time.monotonic()
    headers = messages.headers(webhook, delivery, body, timezone.now())
    outcome = posting.post(webhook.url, headers, body)
    is_slow = time.monotonic() - start > _TURN_SECONDS

    with locked(project_id) as project:
        current = project.webhooks.get(pk=webhook_id)
        if current.url != webhook.url:  # What the old address said is of no account.
            return True
        _log(delivery, outcome)
        current.is_slow = is_slow
        if outcome.error:
            _back_off(project, current, outcome)
        else:
            current.failures, current.retry_at = 0, None
        current.save()
    return not outcome.error


def _log(delivery: Delivery, outcome: posting.Outcome) -> None:
    delivery.attempts += 1
    delivery.attempted_at = timezone.now()
    delivery.status, delivery.error = outcome.status, outcome.error
    if not outcome.error:
        delivery.pending_since = None
    delivery.save()


def _back_off(project: Project, webhook: Webhook, outcome: posting.Outcome) -> None:
    webhook.failures += 1
    wait = min(max(2**webhook.failures, outcome.retry_after), LONGEST_WAIT_SECONDS)
    # The jitter keeps webhooks that failed together from coming back together.
    webhook.retry_at = timezone.now() + timedelta(seconds=wait * random.uniform(1, 1.2))
    if outcome.status == HTTPStatus.GONE or webhook.failures >= MOST_FAILURES:
        webhook.is_active = False
        history.log(project, None, f"Turned off the webhook to {webhook}. {outcome.error}")
