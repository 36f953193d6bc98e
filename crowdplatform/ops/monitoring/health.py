import time
from functools import lru_cache

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from redis import Redis, RedisError

from crowdplatform.background.models import Heartbeat, Lease

#: A job counts as failing once this many runs in a row have not ended well.
FAILING_FROM = 3
_PING_SECONDS = 3


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Tell anyone 200 if the database answers and background work gets done, or else 503."""
    try:
        parts = {"database": "ok", "background": _background()}
    except Error:
        parts = {"database": "unreachable", "background": "unknown"}
    status = 200 if set(parts.values()) == {"ok"} else 503
    # The site works without Redis, so a load balancer must not drop it for that.
    if settings.REDIS_URL:
        parts["redis"] = "ok" if is_redis_up() else "unreachable"
    return JsonResponse(parts, status=status)


def is_redis_up() -> bool:
    return _was_redis_up(time.monotonic() // _PING_SECONDS)


def redis_fault() -> str:
    """Return why Redis did not answer within a second, or an empty string if it did."""
    try:
        with Redis.from_url(settings.REDIS_URL, socket_timeout=1, retry=None) as redis:
            redis.ping()
    except (RedisError, ValueError) as error:
        return str(error)
    return ""


@lru_cache(maxsize=1)
def _was_redis_up(period: float) -> bool:
    """Whether Redis answered in this period.

    Redis is asked once a period, since a frozen one holds the thread for a second each time.
    """
    return not redis_fault()


def _background() -> str:
    if Heartbeat.is_stalled():
        return "stalled"
    # A job that is still due is taken again as soon as its lease ends.
    retried = Lease.objects.filter(not_before__gt=timezone.now() - Heartbeat.STALLED_AFTER)
    return "failing" if retried.filter(attempts__gte=FAILING_FROM).exists() else "ok"
