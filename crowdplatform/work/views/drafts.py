"""What the browser asks about a HIT for which it keeps a draft."""

from django.http import Http404, HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.models import Hit
from crowdplatform.work.assigning import handout


@require_GET
@never_cache
def hit_state(request: HttpRequest, hit_id: int) -> JsonResponse:
    """Tell the page's script a HIT's state, without handing out a new HIT or using up a message."""
    hit = handout.hit_for(user_of(request), hit_id)
    if not hit.is_closed and not hit.may_be_seen(timezone.now()):
        raise Http404
    state = hit.state
    if not hit.asked and state != Hit.State.SUBMITTED:
        if not hit.outdated:  # A late submit of the HIT before has answered all of its questions.
            state = "released"
        elif not (hit.removed and hit.is_held(timezone.now())):
            state = "removed"
    return JsonResponse({"state": state, "is_closed": hit.is_closed, "project": hit.project.name})
