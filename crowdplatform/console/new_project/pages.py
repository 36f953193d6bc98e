"""The pages of a new project: its data first, and then our proposal beside the worker's page."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    JsonResponse,
)
from django.shortcuts import redirect
from django.urls import path, reverse

from crowdplatform import samples
from crowdplatform.console.new_project import preview
from crowdplatform.console.new_project.form import NewProjectForm
from crowdplatform.console.new_project.templates import TEMPLATES
from crowdplatform.console.parts.base import ConsolePage
from crowdplatform.console.setup import labelling
from crowdplatform.exchange.files import storage
from crowdplatform.exchange.importing import imports, previews
from crowdplatform.exchange.models import Upload
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.exchange.surveying import creating, uploads
from crowdplatform.exchange.surveying.survey import Survey, survey
from crowdplatform.projects.access.roles import Site
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project
from crowdplatform.results.matching import grouping


class ChooseData(ConsolePage):
    template_name = "console/new_project/data.html"
    title = "New project"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        listed = [(name, each, TEMPLATES[each.template]) for name, each in samples.SAMPLES.items()]
        return super().get_context_data(samples=listed, limits=limits, **context)

    def post(self, request: HttpRequest) -> HttpResponse:
        """Keep the files or the sample. The page's script asks for JSON, to show progress."""
        is_scripted = not request.accepts("text/html")
        files = [Source.from_upload(file) for file in request.FILES.getlist("files")]
        if (sample := request.POST.get("sample", "")) in samples.SAMPLES:
            files = [Source.from_path(samples.FOLDER / f) for f in samples.SAMPLES[sample].files]
        try:
            upload = uploads.keep(self.user, files, sample if sample in samples.SAMPLES else "")
        except ValidationError as refusal:
            problem = " ".join(refusal.messages)
            return JsonResponse({"problem": problem}) if is_scripted else self.show(problem=problem)
        address = reverse("admin:proposal", args=[upload.pk])
        return JsonResponse({"next": address}) if is_scripted else redirect(address)


class Proposal(ConsolePage):
    """The form for a new project, with an upload or without. Sent with `look`, it saves nothing."""

    template_name = "console/new_project/proposal.html"
    title = "New project"
    upload: Upload | None = None
    survey = Survey()

    def dispatch(self, request: HttpRequest, *args: Any, **ids: Any) -> HttpResponseBase:
        if "upload_id" in ids:
            if not (upload := uploads.waiting(self.user).filter(pk=ids["upload_id"]).first()):
                gone = "Those files have become a project, or have waited for more than a day."
                messages.info(request, gone)
                return redirect("admin:projects_project_add")
            reading: dict[str, Any] = {**self.choices}
            try:
                self.upload, self.survey = upload, _survey(upload, upload.key, **reading)
            except (BadFile, ValidationError) as fault:
                return self._show_unreadable(fault)
        return super().dispatch(request)

    def get(self, request: HttpRequest, **ids: Any) -> HttpResponse:
        form = self._form()
        form.errors.clear()  # Nobody is told off for a form that they have not sent yet.
        return self._show_form(form)

    def post(self, request: HttpRequest) -> HttpResponse:
        if "look" in request.POST:
            return self.get(request)
        if (form := self._form()).is_valid():
            try:
                return self._create(form)
            except ValidationError as refusal:
                form.add_refusal(refusal)
        return self._show_form(form)

    def _form(self) -> NewProjectForm:
        sample = samples.SAMPLES.get(self.upload.sample) if self.upload else None
        sent = self.request.POST, self.request.FILES
        return NewProjectForm(*sent, user=self.user, survey=self.survey, sample=sample)

    def _show_form(self, form: NewProjectForm) -> HttpResponse:
        shown = {"preview": preview.workers_page(form, self.user), "buys": preview.quote(form)}
        return self.show(form=form, survey=self.survey, upload=self.upload, **shown)

    @property
    def choices(self) -> imports.ReadingChoices:
        """How the requester wants the files read, which the page's buttons put in its address."""
        query = self.request.GET
        choices: Any = {name: clean(query[name]) for name in ("encoding", "sheet") if name in query}
        if query.get("header") in ("yes", "no"):
            choices["has_header"] = query["header"] == "yes"
        return choices

    def _show_unreadable(self, fault: BadFile | ValidationError) -> HttpResponse:
        self.template_name = "console/new_project/unreadable.html"
        if isinstance(fault, ValidationError):
            return self.show(problem=" ".join(fault.messages))
        return self.show(problem=str(fault), encodings=list(previews.readings(fault.sample)))

    def _create(self, form: NewProjectForm) -> HttpResponse:
        settings = {"specs": form.specs(form.new_labels), **form.settings()}
        if self.upload is None:
            project, to_check = shorthand.create(self.user, **settings), None
        else:
            tables = range(len(self.survey.listings) * self.survey.has_table)
            roles = [form.roles(table) for table in tables]
            project, to_check = creating.create(
                self.user, self.upload, roles, self.choices, **settings
            )
        if to_check:
            told = "The project is created. Check how the files are read, and import them."
            messages.info(self.request, told)
            return redirect("admin:import", project.pk, to_check.pk)
        if project.match:
            grouping.catch_up(project)
        if "label" in self.request.POST:
            return labelling.go_on(self.request, Project.objects.get(pk=project.pk))
        messages.success(self.request, "The project is created.")
        return redirect("admin:dashboard", project.pk)


@lru_cache(maxsize=8)
def _survey(upload: Upload, key: UUID, encoding: str = "", **reading: Any) -> Survey:
    """Survey an upload once for each way of reading it, since the page asks at every change.

    The key is there only for the cache, since a restored database may use an id again.
    """
    files = storage.uploads_of(upload.as_import(), in_parts=True)
    return survey([replace(file, encoding=encoding) for file in files], **reading)


def download_sample(request: HttpRequest, sample_file: str) -> FileResponse:
    if sample_file not in samples.FILES:
        raise Http404
    return FileResponse((samples.FOLDER / sample_file).open("rb"), as_attachment=True)


_for_requesters = partial(needs, read=Site.REQUESTER, write=Site.REQUESTER)
urlpatterns = [
    path("", _for_requesters(ChooseData), name="projects_project_add"),
    path("without-data/", _for_requesters(Proposal), name="without-data"),
    path("<int:upload_id>/", _for_requesters(Proposal), name="proposal"),
    path("samples/<str:sample_file>", needs(download_sample, read=Site.REQUESTER), name="sample"),
]
