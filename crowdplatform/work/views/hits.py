"""Getting a HIT and sending it back."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET, require_http_methods

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.models import Hit, Worker
from crowdplatform.work import handout, intake
from crowdplatform.work.forms import AnswersForm
from crowdplatform.work.views import access, hit_page, panel


@require_GET
@never_cache
@gzip_page
@login_required
def next_hit(request: HttpRequest, project_id: int) -> HttpResponse:
    try:
        worker = handout.worker_for(user_of(request), project_id)
    except Worker.DoesNotExist:
        raise Http404 from None
    outcome = handout.next_hit(worker)
    if isinstance(outcome, Hit):
        outcome.project, outcome.worker = worker.project, worker
        return hit_page.show_hit(request, outcome)
    context = {
        "project": worker.project,
        "worker": worker,
        "reason": outcome,
        "completion": panel.completion(request, worker),
    }
    return render(request, "work/no_hit.html", context)


@require_http_methods(["GET", "POST"])
@never_cache
@gzip_page
@login_required
def submit(request: HttpRequest, hit_id: int) -> HttpResponse:
    """A GET shows the HIT again, even past its time, so that a reload loses no choice."""
    hit = access.hit_or_404(user_of(request), hit_id)
    is_closed = hit.state in (Hit.State.SUBMITTED, Hit.State.RETURNED)
    if request.method == "GET":
        if is_closed or not access.may_see(user_of(request), hit):
            return HttpResponseRedirect(hit_page.next_path(hit))
        return hit_page.show_hit(request, hit)
    if "return" in request.POST:
        if not is_closed:
            intake.give_back(hit)
            messages.info(request, "You returned the HIT. None of its answers was sent.")
        if hit.kind == Hit.Kind.AUDIT:
            return redirect("admin:dashboard", hit.project_id)
        return redirect("work:home")
    if not is_closed:
        form = AnswersForm(hit.project, hit.keys, request.POST)
        try:
            if form.error:
                raise ValidationError(form.error)
            hit = intake.submit(hit, form.responses)
        except ValidationError as error:
            if access.may_see(user_of(request), hit):
                return hit_page.show_hit(request, hit, form, " ".join(error.messages))
    _tell_outcome(request, hit)
    return HttpResponseRedirect(hit_page.next_path(hit))


def _tell_outcome(request: HttpRequest, hit: Hit) -> None:
    """An ordinary submit says nothing: the next HIT is the reply."""
    was_late = hit.closed_at is not None and hit.closed_at > hit.expires_at
    unwanted = hit.outcomes.count(Hit.Outcome.NOT_NEEDED)
    if hit.state == Hit.State.RETURNED:
        messages.warning(request, "That HIT had been returned, so its answers were not kept.")
    elif unwanted:
        cause = "That HIT came in after its time" if was_late else "The project changed meanwhile"
        messages.warning(
            request,
            f"{cause}. Kept: {hit.kept} of your {hit.kept + unwanted} "
            f"answer{pluralize(hit.kept + unwanted)}. The rest could no longer be used.",
        )
    elif hit.kind == Hit.Kind.QUIZ:
        if Worker.objects.filter(hits=hit, passed_quiz=True).exists():
            messages.success(request, "You passed the quiz. Welcome to the project.")
    elif was_late and hit.kept:
        messages.success(request, "That HIT came in after its time, but every answer was kept.")
