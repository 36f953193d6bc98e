"""Getting a HIT and sending it back."""

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET, require_http_methods

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.fields import against_question
from crowdplatform.projects.models import Hit, Worker
from crowdplatform.work import intake
from crowdplatform.work.assigning import handout
from crowdplatform.work.assigning.reasons import Reason
from crowdplatform.work.page import scripts
from crowdplatform.work.page.forms import AnswersForm
from crowdplatform.work.page.questionnaire import Questionnaire
from crowdplatform.work.training import practice
from crowdplatform.work.views import hit_page, receipts, study_page


@require_GET
@never_cache
@gzip_page
def next_hit(request: HttpRequest, project_id: int) -> HttpResponse:
    try:
        worker = handout.worker_for(user_of(request), project_id)
    except Worker.DoesNotExist:
        raise Http404 from None
    return _next_page(request, worker)


def _next_page(request: HttpRequest, worker: Worker) -> HttpResponse:
    if practice.is_due(worker.project, worker):
        return redirect("work:practice", worker.project_id)
    outcome = handout.next_hit(worker, even_if_emptied=True)
    if isinstance(outcome, Hit):
        outcome.project, outcome.worker = worker.project, worker
        return hit_page.show_hit(request, outcome)
    if outcome == Reason.CONSENT_NEEDED:
        return redirect("work:consent", worker.project_id)
    context = {"project": worker.project, "worker": worker, "reason": outcome}
    context |= study_page.without_a_hit(worker, outcome)
    return render(request, "work/no_hit.html", context)


@require_http_methods(["GET", "POST"])
@never_cache
@gzip_page
def submit(request: HttpRequest, hit_id: int) -> HttpResponse:
    """Take a HIT's answers.

    A GET shows it again, even past its time, so that a reload loses nothing.
    """
    hit = handout.hit_for(user_of(request), hit_id)
    if request.method == "GET":
        if hit.state == Hit.State.LAPSED:
            receipts.tell_outcome(request, hit)
        now = timezone.now()
        has_work = hit.asked or (hit.removed and hit.is_held(now))
        if hit.is_closed or not has_work or not hit.may_be_seen(now):
            return HttpResponseRedirect(hit_page.next_path(hit))
        return hit_page.show_hit(request, hit)
    if "return" in request.POST:
        if hit.state == Hit.State.SUBMITTED:
            receipts.tell_too_late_to_return(request)
        elif not hit.is_closed:
            intake.give_back(hit)
            receipts.tell_returned(request, hit)
        return HttpResponseRedirect(hit_page.exit_path(hit))
    shown = against_question.load(hit.project, "number", list(hit.asked.values()))
    cells = {key: shown[number] for key, number in hit.asked.items() if number in shown}
    form = AnswersForm(Questionnaire.of(hit.project, hit), hit.keys, request.POST, cells)
    form.claim_removed(hit.removed, request.POST)
    if not hit.is_closed:
        try:
            if form.error and (hit.asked or not hit.removed):
                raise ValidationError(form.error)
            hit = intake.submit(hit, form.responses)
        except ValidationError as error:
            if hit.may_be_seen(timezone.now()):
                return hit_page.show_hit(request, hit, form, " ".join(error.messages))
    if hit.state == Hit.State.SUBMITTED and hit.digest != intake.digest(form.responses):
        receipts.tell_first_submit_stands(request)
    else:
        receipts.tell_outcome(request, hit)
    return _move_on(request, hit)


def _move_on(request: HttpRequest, sent: Hit) -> HttpResponse:
    """Redirect to the next page, or send that page itself if the script asks, to save a round
    trip.
    """
    if sent.worker is None or not scripts.is_from_script(request):
        return HttpResponseRedirect(hit_page.next_path(sent))
    sent.worker.project = sent.project
    page = _next_page(request, sent.worker)
    page["Content-Location"] = hit_page.next_path(sent)
    return page
