"""The pages of a new project: its data first, and then our proposal beside the worker's page."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import path, reverse

from crowdplatform import samples
from crowdplatform.console.new_project import preview
from crowdplatform.console.new_project.form import NewProjectForm
from crowdplatform.console.new_project.templates import TEMPLATES
from crowdplatform.console.parts.base import ConsolePage
from crowdplatform.console.setup import labelling
from crowdplatform.exchange.files import storage
from crowdplatform.exchange.importing import imports, previews, running
from crowdplatform.exchange.models import Import, Upload
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.exchange.surveying import uploads
from crowdplatform.exchange.surveying.survey import Survey, survey
from crowdplatform.projects.access.roles import Site
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project
from crowdplatform.projects.records import columns as record_columns
from crowdplatform.results.matching import grouping
from crowdplatform.transactions import queued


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

    def get(self, request: HttpRequest, upload_id: int | None = None) -> HttpResponse:  # type: ignore[override]
        found = Survey()
        if upload_id is not None:
            if not (upload := uploads.waiting(self.user).filter(pk=upload_id).first()):
                gone = "Those files have become a project, or have waited for more than a day."
                messages.info(request, gone)
                return redirect("admin:projects_project_add")
            self.upload = upload
            try:
                found = _survey(upload, json.dumps([str(upload.key), self.choices]))
            except (BadFile, ValidationError) as fault:
                return self._show_unreadable(fault)
        sample = samples.SAMPLES.get(self.upload.sample) if self.upload else None
        data = request.POST
        form = NewProjectForm(data, request.FILES, user=self.user, survey=found, sample=sample)
        is_saved = request.method == "POST" and "look" not in data
        if form.is_valid() and is_saved:
            try:
                return self._create(form)
            except ValidationError as refusal:
                for name, reasons in refusal.update_error_dict({}).items():
                    field = form.field_for(name)
                    form.add_error(field if field in form.fields else None, reasons)
        shown = {"preview": preview.workers_page(form, self.user), "buys": preview.quote(form)}
        if not is_saved:
            form.errors.clear()
        return self.show(form=form, survey=found, upload=self.upload, sample=sample, **shown)

    post = get

    @property
    def choices(self) -> imports.ReadingChoices:
        """How the requester wants the files read, which the page's links put in its address."""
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
        with queued():
            project = shorthand.create(
                self.user, specs=form.specs(form.new_labels), **form.settings()
            )
            job = uploads.hand_over(self.upload, project) if self.upload else None
        if job is None:
            messages.success(self.request, "The project is created.")
            return redirect("admin:dashboard", project.pk)
        jobs = self._import_records(form, job) if project.match else [self._import(form, job)]
        for each in jobs:
            # Waiting for the scheduler would take longer than a small import does.
            if each.is_under_way and not imports.is_large(each):
                running.run(each.pk)
            each.refresh_from_db()
            if each.can_start:
                told = "The project is created. Check how the files are read, and import them."
                messages.info(self.request, told)
                return redirect("admin:import", project.pk, each.pk)
        if project.match:
            grouping.catch_up(Project.objects.get(pk=project.pk))
        if "label" in self.request.POST:
            return labelling.go_on(self.request, Project.objects.get(pk=project.pk))
        messages.success(self.request, "The project is created.")
        return redirect("admin:dashboard", project.pk)

    def _import(self, form: NewProjectForm, job: Import) -> Import:
        """Queue the import of plain questions. Any other upload is left for its own preview."""
        roles = form.roles() if form.survey.has_table else {}
        job.kind, job.roles, job.choices = "", list(roles.items()), self.choices
        seen = previews.preview(job)
        if seen.problem or seen.kind != Import.Kind.QUESTIONS or seen.loose_columns:
            job.save(update_fields=["roles", "choices"])
            return job
        return imports.start(job, self.user, seen.kind, roles=roles, choices=self.choices)

    def _import_records(self, form: NewProjectForm, job: Import) -> list[Import]:
        project, jobs = job.project, [job]
        if project.match == Project.Match.BETWEEN:  # An import takes one table.
            jobs = [imports.upload(project, self.user, [f]) for f in storage.uploads_of(job)]
            job.delete()
        return [
            imports.start(
                *(each, self.user, Import.Kind.RECORDS),
                roles=form.roles(table),
                choices=self.choices | {"side": side},
            )
            for table, (each, side) in enumerate(
                zip(jobs, record_columns.sides_of(project), strict=True)
            )
        ]


@lru_cache(maxsize=8)
def _survey(upload: Upload, reading: str) -> Survey:
    """Survey an upload once for each way of reading it, since the page asks at every change."""
    _, choices = json.loads(reading)
    files = storage.uploads_of(upload.as_import(), in_parts=True)
    files = [replace(file, encoding=choices.get("encoding", "")) for file in files]
    return survey(files, choices.get("sheet", ""), choices.get("has_header"))


def download_sample(request: HttpRequest, sample_file: str) -> FileResponse:
    if sample_file not in samples.FILES:
        raise Http404
    return FileResponse((samples.FOLDER / sample_file).open("rb"), as_attachment=True)


_FORM = {"read": Site.REQUESTER, "write": Site.REQUESTER}
urlpatterns = [
    path("", needs(ChooseData, **_FORM), name="projects_project_add"),
    path("without-data/", needs(Proposal, **_FORM), name="without-data"),
    path("<int:upload_id>/", needs(Proposal, **_FORM), name="proposal"),
    path("samples/<str:sample_file>", needs(download_sample, read=Site.REQUESTER), name="sample"),
]
