"""Uploading files, checking what was read from them, and following their import."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse

from crowdplatform.console.parts.base import ProjectAction, ProjectPage
from crowdplatform.exchange.importing import imports, undoing
from crowdplatform.exchange.importing.import_kinds import kinds_for
from crowdplatform.exchange.importing.previews import MADE_COLUMNS, Preview, preview
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.tables.table import Layout
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.wording import counted
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.records.columns import SIDES

ROLES = {Role.ID: "Id", Role.SHOWN: "Shown", Role.HIDDEN: "Hidden", Role.GOLD: "Gold"}
#: Each layout's title, and what a table looks like in it.
LAYOUTS = {
    Layout.ROW_AN_ANSWER: ("Row per answer", "Each row has a question, a worker and a label."),
    Layout.COLUMN_A_WORKER: (
        "Column per worker",
        "Each row is a question, and each worker's answer has its own column.",
    ),
    Layout.ROW_A_PERSON: (
        "Row per person",
        "Each row is one person's form, and each question has its own column.",
    ),
    Layout.ROW_A_TAG: (
        "Row per tag",
        "Each row is one tag. A worker's rows for a question make one answer.",
    ),
    Layout.COLUMN_A_TAG: (
        "Column per tag",
        "Each row is an answer, with 1 or 0 in a column for each label.",
    ),
    Layout.PARALLEL_LISTS: (
        "Parallel lists",
        "Each row is a question, with a list of workers and a list of their labels.",
    ),
}


class Imports(ProjectPage):
    template_name = "console/imports/list.html"
    title = "Add questions"
    tab = "imports"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        history = self.project.imports.select_related("actor").defer("files", "ignored")
        page = Paginator(history.order_by("-pk"), 20).get_page(self.request.GET.get("page"))
        return super().get_context_data(page=page, limits=limits, **context)

    def post(self, request: HttpRequest) -> HttpResponse:
        """Take an upload.

        The page's script asks for JSON, so that it can show the upload's progress.
        """
        is_scripted = not request.accepts("text/html")
        files = [Source.from_upload(file) for file in request.FILES.getlist("files")]
        try:
            job = imports.upload(self.project, self.user, files)
        except ValidationError as refusal:
            problem = " ".join(refusal.messages)
            return JsonResponse({"problem": problem}) if is_scripted else self.show(problem=problem)
        address = reverse("admin:import", args=[self.project.pk, job.pk])
        return JsonResponse({"next": address}) if is_scripted else redirect(address)


class OneImport(ProjectPage):
    """The preview until it is started, and again if it fails. Otherwise its progress or outcome."""

    tab = "imports"

    def get(self, request: HttpRequest, **ids: Any) -> HttpResponse:
        job = get_object_or_404(self.project.imports, pk=ids["import_id"])
        if not request.accepts("text/html"):
            return JsonResponse({"under_way": job.is_under_way, "progress": job.progress})
        if not (job.can_start and self.can["configure"]):
            self.template_name = "console/imports/outcome.html"
            roles = [(column, MADE_COLUMNS.get(column), role) for column, role in job.mapping[:30]]
            added = counted(job.added, job.kind)
            return self.show(job=job, title=job.name, added=added, roles=roles)
        if job.state == Import.State.UPLOADED:
            job.kind = ""
        if request.GET:  # Another kind, sheet or header has other columns than a failed try.
            job.roles = []
        self._choose(job, request.GET)
        return self._show_preview(job, preview(job))

    def post(self, request: HttpRequest, import_id: int) -> HttpResponse:
        job = get_object_or_404(self.project.imports, pk=import_id)
        if job.can_start:  # A second click finds it under way.
            self._choose(job, request.POST)
            job.choices |= {box: box in request.POST for box in ("replace", "skip_unreadable")}
            seen = preview(job)
            if seen.columns:
                # The columns that the page listed may have changed with the other choices.
                listed = request.POST.getlist("column") or [c.name for c in seen.columns]
                posted = {name: request.POST.get(f"role-{at}") for at, name in enumerate(listed)}
                job.roles = [
                    (c.name, posted[c.name] if posted.get(c.name) in ROLES else c.role)
                    for c in seen.columns
                ]
                seen = preview(job)
            if seen.problem or "look" in request.POST:
                return self._show_preview(job, seen)
            try:
                imports.start(
                    *(job, self.user, job.kind),
                    roles=dict(job.roles),
                    field=job.field,
                    model=job.model,
                    choices=job.choices,
                )
            except ValidationError as refusal:
                self.report(refusal)
        return self.go_to("import", job.pk)

    def _choose(self, job: Import, choices: Any) -> None:
        if choices.get("kind") in Import.Kind.values:
            job.kind = choices["kind"]
        job.field = clean(choices.get("field", job.field))
        job.model = clean(choices.get("model", job.model))
        for slot in {"question", "worker"} & choices.keys():
            job.choices[f"{slot}_column"] = clean(choices[slot])
        if slots := [key for key in self.project.fields if f"values.{key}" in choices]:
            named = {key: clean(choices[f"values.{key}"]) for key in slots}
            job.field = ""
            job.choices["field_columns"] = {key: column for key, column in named.items() if column}
        if choices.get("side") in SIDES:
            job.choices["side"] = choices["side"]
        for name in {"sheet", "encoding"} & choices.keys():
            job.choices[name] = clean(choices[name])
        if choices.get("layout") in ("", *LAYOUTS):
            job.choices["layout"] = choices["layout"]
        if further := [clean(name) for name in choices.getlist("further_question") if name]:
            first = job.choices.get("question_column") or choices.get("found_question", "")
            together = dict.fromkeys(filter(None, [*clean(first).split(","), *further]))
            job.choices["question_column"] = ",".join(together)
        if "header" in choices:
            job.choices["has_header"] = {"yes": True, "no": False}.get(choices["header"])

    def _show_preview(self, job: Import, seen: Preview) -> HttpResponse:
        self.template_name = "console/imports/preview.html"
        return self.show(
            title=job.name,
            job=job,
            seen=seen,
            kinds=[(kind.value, kind.label) for kind in kinds_for(self.project)],
            roles=[
                each for each in ROLES.items() if each[0] != Role.GOLD or not self.project.match
            ],
            sides=SIDES,
            layouts=[(layout.value, *words) for layout, words in LAYOUTS.items()],
        )


class Cancel(ProjectAction):
    tab = "imports"

    def act(self, **ids: Any) -> str:
        job = imports.cancel(get_object_or_404(self.project.imports, pk=ids["import_id"]))
        return f"Nothing from {job.name} is imported."


class Undo(ProjectAction):
    def act(self, **ids: Any) -> str:
        self.job = get_object_or_404(self.project.imports, pk=ids["import_id"])
        undoing.undo(self.job, self.user)
        return f"The import of {self.job.name} is undone."

    def go_back(self) -> HttpResponse:
        return self.go_to("import", self.job.pk)


urlpatterns = [
    path("imports/", needs(Imports, read=Can.VIEW, write=Can.CONFIGURE), name="imports"),
    path(
        "imports/<int:import_id>/",
        needs(OneImport, read=Can.VIEW, write=Can.CONFIGURE),
        name="import",
    ),
    path(
        "imports/<int:import_id>/cancel/", needs(Cancel, write=Can.CONFIGURE), name="cancel-import"
    ),
    path("imports/<int:import_id>/undo/", needs(Undo, write=Can.CONFIGURE), name="undo-import"),
]
