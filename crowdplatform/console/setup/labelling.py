"""Label now: a requester goes to work on their own project."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect

from crowdplatform.accounts.views import user_of
from crowdplatform.console.parts.base import ProjectPage
from crowdplatform.exchange.models import Import
from crowdplatform.projects.models import Project
from crowdplatform.results import starting

#: In the session, the id of the project whose first questions the user is waiting to label.
_WAITING = "waiting_to_label"


def go_on(request: HttpRequest, project: Project) -> HttpResponse:
    """Take the user to a HIT, or to the page that waits for the project's first questions."""
    if _first_import(project):
        request.session[_WAITING] = project.pk
        return redirect("admin:label-now", project.pk)
    try:
        starting.start_and_join(project, user_of(request))
    except ValidationError as refusal:
        for reason in refusal.messages:
            messages.error(request, reason)
        return redirect("admin:dashboard", project.pk)
    return redirect("work:hit", project.pk)


def _first_import(project: Project) -> Import | None:
    """Return the import that is bringing a project its first questions."""
    under_way = project.imports.filter(state__in=[Import.State.QUEUED, Import.State.RUNNING])
    return None if project.question_count else under_way.order_by("pk").first()


class LabelNow(ProjectPage):
    template_name = "console/label_now.html"
    title = "Label now"
    tab = "dashboard"

    def get(self, request: HttpRequest, **ids: Any) -> HttpResponse:
        project, job = self.project, _first_import(self.project)
        if not request.accepts("text/html"):
            return JsonResponse({"under_way": bool(job), "progress": job and job.progress})
        if job:
            return self.show(job=job)
        # Only someone who has pressed the button goes on unasked. A link must not start a project.
        has_pressed = request.session.pop(_WAITING, None) == project.pk
        failed = project.imports.filter(state=Import.State.FAILED).first()
        if failed and not project.question_count:
            return self.go_to("import", failed.pk)
        return self.show(has_pressed=has_pressed)

    def post(self, request: HttpRequest) -> HttpResponse:
        return go_on(request, self.project)
