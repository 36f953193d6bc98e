"""Exporting and erasing a worker who exists only in one project, such as a panel's participant."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path

from crowdplatform.console.parts.base import FormPage, ProjectPage
from crowdplatform.privacy import erasing, exporting
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.models import Worker


class _OfWorker(ProjectPage):
    tab = "workers"

    @cached_property
    def worker(self) -> Worker:
        return get_object_or_404(self.project.workers, pk=self.kwargs["worker_id"])


class Export(_OfWorker):
    def get(self, request: HttpRequest, **ids: Any) -> HttpResponseBase:  # type: ignore[override]
        return exporting.response(exporting.of_worker(self.worker))


class Erase(FormPage, _OfWorker):
    template_name = "console/erase_worker.html"
    title = "Erase this worker"
    form_class = forms.Form

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(worker=self.worker, **context)

    def save(self, form: forms.Form) -> HttpResponse:
        erasing.erase_worker(self.worker, self.user)
        messages.success(self.request, "Their personal data is erased. Their answers stay.")
        return self.go_to("worker", self.worker.pk)


urlpatterns = [
    path("data.json", needs(Export, read=Can.MANAGE_PEOPLE), name="worker-data"),
    path(
        "erase/", needs(Erase, read=Can.MANAGE_PEOPLE, write=Can.MANAGE_PEOPLE), name="erase-worker"
    ),
]
