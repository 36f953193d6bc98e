"""What a requester does to a project's webhooks."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db.models import Max
from django.utils import timezone

from crowdplatform import background
from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from crowdplatform.webhooks import addresses
from crowdplatform.webhooks.models import EVENTS, TEST, Delivery, Webhook, new_secret

MOST_WEBHOOKS = 10


def add(project: Project, actor: User, url: str, events: Collection[str] = EVENTS) -> Webhook:
    """Add a webhook, which is told of what happens from now on. The feed has what came before."""
    webhook = Webhook(project=project, url=_checked_url(url), events=_checked_events(events))
    with locked(project.pk) as project:
        if project.webhooks.count() >= MOST_WEBHOOKS:
            raise ValidationError(f"A project has at most {MOST_WEBHOOKS} webhooks.")
        _check_is_new(project, url)
        webhook.last_settlement = project.last_settlement
        webhook.last_notice = project.notices.aggregate(last=Max("pk", default=0))["last"]
        webhook.save()
        project.has_webhooks = True
        project.save(update_fields=["has_webhooks"])
        history.log(project, actor, f"Added a webhook to {webhook}.")
    return webhook


def change(
    webhook: Webhook,
    actor: User,
    *,
    url: str | None = None,
    events: Collection[str] | None = None,
    is_active: bool | None = None,
) -> Webhook:
    """Change a webhook. It keeps its place in the feed, and its secret."""
    with _editing(webhook) as (project, webhook):
        if url is not None and url != webhook.url:
            _check_is_new(project, _checked_url(url))
            old, webhook.url = str(webhook), url
            history.log(project, actor, f"Changed the address of the webhook to {old}: {webhook}.")
        if events is not None and (events := _checked_events(events)) != webhook.events:
            webhook.events = events
            history.log(project, actor, f"Changed the events of the webhook to {webhook}.")
        if is_active is not None and is_active != webhook.is_active:
            webhook.is_active = is_active
            state = "on" if is_active else "off"
            history.log(project, actor, f"Turned {state} the webhook to {webhook}.")
    return webhook


def replace_secret(webhook: Webhook, actor: User) -> Webhook:
    with _editing(webhook) as (project, webhook):
        webhook.old_secret, webhook.secret = webhook.secret, new_secret()
        webhook.secret_replaced_at = timezone.now()
        history.log(project, actor, f"Replaced the secret of the webhook to {webhook}.")
    return webhook


def remove(webhook: Webhook, actor: User) -> None:
    with locked(webhook.project_id) as project:
        webhook = project.webhooks.get(pk=webhook.pk)
        history.log(project, actor, f"Removed the webhook to {webhook}.")
        webhook.delete()
        project.has_webhooks = project.webhooks.exists()
        project.save(update_fields=["has_webhooks"])


def send_test(webhook: Webhook) -> Delivery:
    with _editing(webhook) as (_, webhook):
        _check_is_active(webhook)
        now = timezone.now()
        delivery, _is_new = webhook.deliveries.get_or_create(
            type=TEST, attempts=0, defaults={"happened_at": now, "pending_since": now}
        )
    return delivery


def send_again(delivery: Delivery) -> Delivery:
    """Queue a message again, with the same id. One that is waiting for its next try gets it now."""
    with _editing(delivery.webhook) as (_, webhook):
        _check_is_active(webhook)
        delivery = webhook.deliveries.get(pk=delivery.pk)
        delivery.pending_since = delivery.pending_since or timezone.now()
        delivery.save(update_fields=["pending_since"])
    return delivery


@contextmanager
def _editing(webhook: Webhook) -> Iterator[tuple[Project, Webhook]]:
    """Wrap an edit of a webhook, and reset its backoff so that the requester sees the outcome
    soon.
    """
    with locked(webhook.project_id) as project:
        webhook = project.webhooks.get(pk=webhook.pk)
        yield project, webhook
        webhook.failures, webhook.retry_at = 0, None
        webhook.save()
        background.wake()


def _checked_url(url: str) -> str:
    try:
        addresses.allowed(url)
    except ValidationError as error:
        raise ValidationError({"url": error}) from None
    return url


def _checked_events(events: Collection[str]) -> list[str]:
    if not events or not set(events) <= EVENTS.keys():
        raise ValidationError({"events": f"Choose one or more of {', '.join(EVENTS)}."})
    return [name for name in EVENTS if name in events]


def _check_is_new(project: Project, url: str) -> None:
    if project.webhooks.filter(url=url).exists():
        raise ValidationError({"url": "The project has a webhook to that address already."})


def _check_is_active(webhook: Webhook) -> None:
    if not webhook.is_active:
        raise ValidationError("The webhook is off. Turn it on first.")
