"""Linking an imported worker to a person's account, from the worker's page."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from crowdplatform.console.parts.base import ProjectAction
from crowdplatform.projects.models import Project, Worker
from crowdplatform.projects.people import linking

MOST_SUGGESTIONS = 500
_NAME = forms.CharField(max_length=200, error_messages={"required": "Give their username."})


def link_figures(project: Project, worker: Worker) -> dict[str, Any]:
    """Return the context of `console/parts/links.html`."""
    if worker.kind != Worker.Kind.IMPORTED:
        return {"imported_as": linking.imported_as(worker)}
    people = project.workers.filter(user__isnull=False).order_by("name")
    return {
        "answered_twice": linking.answered_twice(worker),
        "people": people.values_list("name", flat=True)[:MOST_SUGGESTIONS],
    }


class LinkWorker(ProjectAction):
    def act(self, **ids: Any) -> str:
        imported = get_object_or_404(self.project.workers, pk=ids["worker_id"])
        if "unlink" in self.request.POST:
            linking.unlink(imported, self.user)
            return f"{imported} is linked to nobody."
        person = linking.link(imported, self.user, _NAME.clean(self.request.POST.get("username")))
        return f"From their next HIT on, {person} is not asked what {imported} has answered."

    def go_back(self) -> HttpResponse:
        return self.go_to("worker", self.kwargs["worker_id"])
