"""The list of a project's workers, one worker's page, and blocking them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from crowdplatform.console.parts import tiles
from crowdplatform.console.parts.base import ProjectAction
from crowdplatform.console.parts.by_field import FieldPage
from crowdplatform.console.parts.tiles import Tile
from crowdplatform.console.people.links import link_figures
from crowdplatform.console.people.worker_rows import WorkerRow, outlines, worker_rows
from crowdplatform.console.progress import panels
from crowdplatform.console.project_form.wording import DECLINING_POLICIES
from crowdplatform.privacy import erasing
from crowdplatform.projects.models import Answer, Worker
from crowdplatform.projects.people import members
from crowdplatform.results.quality import workers
from taxonomy.names import fold

PAGE_SIZE = 50
LATEST_ANSWERS = 12


class Column(NamedTuple):
    title: str
    css: str
    value: Callable[[WorkerRow], Any]


COLUMNS = {
    "name": Column("Worker", "", lambda row: fold(row.worker.name)),
    "answers": Column("Answers", "number", lambda row: row.worker.answer_count),
    "speed": Column("Time per answer", "number roomy", lambda row: row.seconds_an_answer),
    "accuracy": Column("Estimated accuracy", "number", lambda row: row.quality.accuracy),
    "gold": Column("On gold", "number roomy", lambda row: row.quality.gold_accuracy),
    "status": Column("Status", "roomy", lambda row: row.status.title),
}


class Workers(FieldPage):
    template_name = "console/workers.html"
    title = "Workers"
    tab = "workers"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        query = self.request.GET
        everyone = worker_rows(self.project, self.field, outlines(self.project))
        typed, status = fold(query.get("q", "")), query.get("status", "")
        rows = [
            row
            for row in everyone
            if status in ("", row.status.title) and (not typed or typed in fold(row.worker.name))
        ]
        order = query.get("order", "")
        if order.removeprefix("-") not in COLUMNS:
            order = "-answers"
        page = Paginator(_sorted(rows, order), PAGE_SIZE).get_page(query.get("page"))
        habits = workers.habits(self.project, self.field, [row.worker.number for row in page])
        whole = self.project.workers.in_bulk([row.worker.pk for row in page])
        shown = [
            replace(row, worker=whole[row.worker.pk]) for row in page if row.worker.pk in whole
        ]
        return super().get_context_data(
            total=len(everyone),
            policy_declines=not self.project.compare and self.project.policy in DECLINING_POLICIES,
            statuses=Counter(row.status.title for row in everyone).most_common(),
            headings=[_heading(name, order) for name in COLUMNS],
            page=page,
            rows=[(row, habits.get(row.worker.number, [])) for row in shown],
            **context,
        )


def _sorted(rows: list[WorkerRow], order: str) -> list[WorkerRow]:
    """Sort the rows. Those whose figure is not defined come last, whichever way the rest go."""
    value = COLUMNS[order.removeprefix("-")].value
    defined = [row for row in rows if value(row) is not None]
    defined.sort(key=value, reverse=order.startswith("-"))
    return defined + [row for row in rows if value(row) is None]


def _heading(name: str, order: str) -> dict[str, Any]:
    return {
        "column": COLUMNS[name],
        "direction": {name: "ascending", f"-{name}": "descending"}.get(order),
        "next_order": f"-{name}" if order == name else name,
    }


class WorkerPage(FieldPage):
    template_name = "console/worker.html"
    tab = "workers"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project = self.project
        worker = get_object_or_404(project.workers, pk=context["worker_id"])
        (standing,) = worker_rows(project, self.field, [worker])
        return super().get_context_data(
            title=worker.name,
            worker=worker,
            standing=standing,
            can_erase=erasing.can_be_erased_by_managers(worker),
            confusion_bars=panels.confusions(project, self.field, standing.quality.confusions),
            habits=workers.habits(project, self.field, [worker.number]).get(worker.number),
            latest=self._latest_answers(worker),
            consents=worker.consents.order_by("-pk")[:10],
            participations=worker.participations.select_related("invitation").order_by("-pk")[:10],
            events=worker.events.select_related("actor").order_by("-pk")[:10],
            **link_figures(project, worker),
            **context,
        )

    def _latest_answers(self, worker: Worker) -> list[tuple[Answer, Tile]]:
        project = self.project
        published = worker.answers.consented().filter(batch__lte=project.last_batch)
        answers = list(published.select_related("question", "hit").order_by("-pk")[:LATEST_ANSWERS])
        results = tiles.results_of(project, self.field, [answer.question for answer in answers])
        return [
            (answer, Tile(project, answer.question, [result]))
            for answer, result in zip(answers, results, strict=True)
        ]


class ChangeWorker(ProjectAction):
    CHANGES: dict[str, tuple[dict[str, bool], str]] = {
        "block": ({"blocked": True, "left_out": False}, "is blocked. Their answers count."),
        "leave-out": ({"left_out": True}, "is blocked, and their answers shape no result."),
        "unblock": ({"blocked": False}, "is not blocked, and their answers count."),
        "always-serve": ({"always_serve": True}, "will always be given HITs."),
        "serve-as-usual": ({"always_serve": False}, "is given HITs like any other worker."),
    }

    def act(self, **ids: Any) -> str:
        worker = get_object_or_404(self.project.workers, pk=ids["worker_id"])
        if (change := self.request.POST.get("change")) not in self.CHANGES:
            raise BadRequest("No such change.")
        switches, outcome = self.CHANGES[change]
        worker = members.change(worker, self.user, **switches)
        if worker.answers_withdrawn:
            return f"Saved. {worker} has withdrawn their consent, so their answers stay out."
        return f"{worker} {outcome}"

    def go_back(self) -> HttpResponse:
        return self.go_to("worker", self.kwargs["worker_id"])
