"""What the page's script asks about a HIT: its state, and more time for it."""

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.models import Hit
from crowdplatform.work import renewing
from crowdplatform.work.assigning import handout


@require_GET
@never_cache
def hit_state(request: HttpRequest, hit_id: int) -> JsonResponse:
    """Tell the page's script a HIT's state, without handing out a new HIT or using up a message."""
    hit = handout.hit_for(user_of(request), hit_id)
    now = timezone.now()
    if not hit.is_closed and not hit.may_be_seen(now):
        raise Http404
    state = hit.state
    if not hit.asked and state != Hit.State.SUBMITTED:
        if not hit.outdated:  # A late submit of the HIT before has answered all of its questions.
            state = "released"
        elif not (hit.removed and hit.is_held(now)):
            state = "removed"
    facts = {"state": state, "is_closed": hit.is_closed, "is_held": hit.is_held(now)}
    return JsonResponse(facts | {"project": hit.project.name})


@require_POST
@never_cache
def renew(request: HttpRequest, hit_id: int) -> JsonResponse:
    """Start an unpaid HIT's time again. No seconds are left of one that is not held."""
    try:
        hit = renewing.renew(handout.hit_for(user_of(request), hit_id))
    except ValidationError as refusal:
        return JsonResponse({"error": " ".join(refusal.messages)}, status=400)
    now = timezone.now()
    left = (hit.expires_at - now).total_seconds() if hit.is_held(now) else 0
    return JsonResponse({"seconds_left": left})
