"""A worker's home page."""

from django.db.models import Exists, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.models import Feedback, Hit, Lesson, Question, Worker
from crowdplatform.work.assigning import eligibility
from crowdplatform.work.assigning.reasons import Reason

RECENT_HITS = 15
_DONE = (Reason.FINISHED, Reason.CAP_REACHED, Reason.STUDY_DONE)


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    """Show the worker's projects, earnings and latest HITs."""
    open_hits = Hit.objects.filter(worker=OuterRef("pk"), state=Hit.State.OPEN)
    notes = Feedback.objects.filter(worker=OuterRef("pk"))
    # With a join, SQLite would start from all of the project's questions.
    its_project = Question.objects.filter(pk=OuterRef("question")).values("project")
    lessons = Lesson.objects.alias(project=Subquery(its_project))
    retired = lessons.filter(project=OuterRef("project"), use=Lesson.Use.RETIRED)
    workers = list(
        user_of(request)
        .workers.select_related("project", "participation")
        .annotate(has_open_hit=Exists(open_hits))
        .annotate(has_feedback=Exists(notes) | Exists(retired))
        .order_by("-joined_at")
    )
    hits = Hit.objects.filter(worker__in=workers, state=Hit.State.SUBMITTED)
    recent = hits.select_related("project").order_by("-pk")[:RECENT_HITS]
    shows_earnings = any(worker.project.show_earnings for worker in workers)
    memberships = [(worker, _standing(worker)) for worker in workers]
    context = {"memberships": memberships, "hits": recent, "shows_earnings": shows_earnings}
    return render(request, "work/home.html", context)


def _standing(worker: Worker) -> str:
    """Return how the project stands for this worker: open, not_started, paused, finished or
    closed.
    """
    reason, participation = eligibility.refusal(worker.project, worker), worker.participation
    if reason in _DONE or (participation and participation.is_finished):
        return "finished"
    if reason and reason != Reason.CONSENT_NEEDED:
        return reason.value if reason.is_temporary else "closed"
    if worker.turned_away == Reason.NOTHING_LEFT:
        project = worker.project  # Questions may have been added since.
        if not eligibility.unmet(project, worker, Question.Role.OPEN, project.r_max).exists():
            return "finished"
    return "open"
