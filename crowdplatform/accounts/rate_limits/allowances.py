"""Counting attempts against rate limits. The counts are in the database, for all processes."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import ngettext

from crowdplatform.accounts.models import Allowance

USED_UP = "used_up"


@dataclass(frozen=True)
class Limit:
    """A limit of `most` attempts by `who`, within `minutes` of the first."""

    who: tuple[str, ...]
    most: int
    minutes: int

    @property
    def key(self) -> str:
        # It is hashed, because people now and then type their password as their name.
        return salted_hmac("allowance", repr(self.who), algorithm="sha256").hexdigest()


@transaction.atomic
def spend(*limits: Limit) -> None:
    """Count one attempt against every limit, or against none if one of them is used up."""
    now = timezone.now()
    for limit in sorted(limits, key=lambda limit: limit.key):  # One order, so no deadlock.
        fresh = {"used": 0, "expires_at": now + timedelta(minutes=limit.minutes)}
        allowance, _ = Allowance.objects.select_for_update().get_or_create(fresh, key=limit.key)
        if allowance.expires_at <= now:
            allowance = Allowance(key=limit.key, **fresh)
        if allowance.used >= limit.most:
            wait = math.ceil((allowance.expires_at - now) / timedelta(minutes=1))
            message = ngettext(
                "Too many attempts. Try again in %(wait)s minute.",
                "Too many attempts. Try again in %(wait)s minutes.",
                wait,
            )
            raise ValidationError(message % {"wait": wait}, code=USED_UP)
        allowance.used += 1
        allowance.save()
    lapsed = Allowance.objects.select_for_update(skip_locked=True).filter(expires_at__lte=now)
    Allowance.objects.filter(key__in=list(lapsed.values_list("key", flat=True)[:100])).delete()


def refund(*limits: Limit) -> None:
    for limit in limits:
        Allowance.objects.filter(key=limit.key, used__gt=0).update(used=F("used") - 1)


def used(limit: Limit) -> int:
    allowance = Allowance.objects.filter(key=limit.key, expires_at__gt=timezone.now()).first()
    return allowance.used if allowance else 0
