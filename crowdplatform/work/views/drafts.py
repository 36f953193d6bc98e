"""What the browser asks about a HIT for which it keeps a draft."""

from django.http import Http404, HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from crowdplatform.accounts.views import user_of
from crowdplatform.work.assigning import handout


@require_GET
@never_cache
def hit_state(request: HttpRequest, hit_id: int) -> JsonResponse:
    """Unlike the HIT's page, this never leads on to a new HIT, and uses up no message."""
    hit = handout.hit_for(user_of(request), hit_id)
    if not hit.is_closed and not hit.may_be_seen(timezone.now()):
        raise Http404
    # A late submit of the HIT before can answer all of this one's questions.
    state = hit.state if hit.asked else "released"
    return JsonResponse({"state": state, "is_closed": hit.is_closed, "project": hit.project.name})
