"""The page on which a worker reads the consent text, and accepts, declines or withdraws."""

from django.core.exceptions import BadRequest, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.models import Worker
from crowdplatform.projects.people import consent
from crowdplatform.work import consenting
from crowdplatform.work.assigning import handout


@require_http_methods(["GET", "POST"])
@never_cache
def page(request: HttpRequest, project_id: int) -> HttpResponse:
    try:
        worker = handout.worker_for(user_of(request), project_id)
    except Worker.DoesNotExist:
        raise Http404 from None
    if (text := consent.latest_text(worker.project)) is None:
        return redirect("work:hit", project_id)
    error = ""
    if request.method == "POST":
        try:
            _decide(request, worker)
        except ValidationError as refusal:
            error = " ".join(refusal.messages)
        else:
            return redirect("work:hit", project_id)
    context = {
        "project": worker.project,
        "text": text,
        "decision": consent.decision_of(worker.project, worker),
        "latest": worker.consents.order_by("pk").last(),
        "answers_would_stay": consent.answers_would_stay(worker),
        "worker": worker,
        "error": error,
    }
    return render(request, "work/consent.html", context, status=409 if error else 200)


def _decide(request: HttpRequest, worker: Worker) -> None:
    try:
        version = int(request.POST["version"])
        accepted = {"accept": True, "decline": False}[request.POST["decision"]]
    except (KeyError, ValueError):
        raise BadRequest("A decision names the version that it is about.") from None
    consenting.decide(worker, version, accepted=accepted)
