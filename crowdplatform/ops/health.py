from datetime import timedelta

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crowdplatform.ops.models import Heartbeat

STALLED_AFTER = timedelta(seconds=60)


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """200 if the database answers and background work is running, else 503. It is public."""
    parts = _examine()
    is_well = set(parts.values()) == {"ok"}
    return JsonResponse(parts, status=200 if is_well else 503)


def _examine() -> dict[str, str]:
    try:
        age = Heartbeat.age()
    except Error:
        return {"database": "unreachable", "background": "unknown"}
    is_ticking = age is not None and age < STALLED_AFTER
    return {"database": "ok", "background": "ok" if is_ticking else "stalled"}
