"""What a webhook sends next. Deliveries are made one at a time, from its place in the feed and the
notices. So they go in order, and a receiver that is down causes no rows to pile up."""

from datetime import timedelta

from django.db.models import Exists, F, Min, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from crowdplatform.projects.models import Notice, Project, Settlement
from crowdplatform.webhooks.models import RESULTS_SETTLED, Delivery, Webhook

#: About 20 kB of plain results, which is the most that the specification recommends.
RESULTS_A_MESSAGE = 100


def behind() -> QuerySet[Webhook]:
    """Return the active webhooks that have something to send or to pass over."""
    return Webhook.objects.filter(
        Exists(_pending())
        | Exists(_later_notices())
        | Q(last_settlement__lt=F("project__last_settlement")),
        is_active=True,
    )


def oldest_undelivered_age() -> timedelta:
    """Return how long the site's oldest unsent message has waited, which is zero if none waits."""
    next_event = Settlement.objects.filter(
        project=OuterRef("project"), number=OuterRef("last_settlement") + 1
    )
    oldest = behind().aggregate(
        delivery=Min(Subquery(_pending().order_by("pending_since").values("pending_since")[:1])),
        notice=Min(Subquery(_later_notices().order_by("pk").values("created_at")[:1])),
        event=Min(Subquery(next_event.values("created_at"))),
    )
    now = timezone.now()
    return now - min([now, *filter(None, oldest.values())])


def next_delivery(project: Project, webhook: Webhook) -> Delivery | None:
    """Return the webhook's next message. It and its project must have been read under the lock."""
    if waiting := webhook.deliveries.filter(pending_since__isnull=False).order_by("pk").first():
        return waiting
    later = project.notices.filter(pk__gt=webhook.last_notice).order_by("pk")
    notice = later.filter(type__in=webhook.events).first()
    delivery = _of_results(project, webhook, notice)
    if delivery is None and notice:
        delivery = Delivery(type=notice.type, notice=notice, happened_at=notice.created_at)
        webhook.last_notice = notice.pk
    elif notice is None and (unwanted := later.last()):
        webhook.last_notice = unwanted.pk
    webhook.save(update_fields=["last_settlement", "last_notice"])
    if delivery:
        delivery.webhook, delivery.pending_since = webhook, delivery.happened_at
        delivery.save()
    return delivery


def _of_results(project: Project, webhook: Webhook, notice: Notice | None) -> Delivery | None:
    """Return a message with the feed's next events, unless the notice came before them."""
    if RESULTS_SETTLED not in webhook.events:
        webhook.last_settlement = project.last_settlement
        return None
    after = webhook.last_settlement
    events = project.settlements.filter(number__range=(after + 1, after + RESULTS_A_MESSAGE))
    if notice:
        events = events.filter(created_at__lte=notice.created_at)
    if not (found := list(events.order_by("number").only("project", "number", "created_at"))):
        return None
    webhook.last_settlement = found[-1].number
    return Delivery(
        type=RESULTS_SETTLED, after=after, up_to=found[-1].number, happened_at=found[0].created_at
    )


def _pending() -> QuerySet[Delivery]:
    return Delivery.objects.filter(webhook=OuterRef("pk"), pending_since__isnull=False)


def _later_notices() -> QuerySet[Notice]:
    return Notice.objects.filter(project=OuterRef("project"), pk__gt=OuterRef("last_notice"))
