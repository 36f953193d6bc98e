"""The dashboard's words on who decided what, at what cost, and whether a model is enough."""

from typing import Any, NamedTuple

from crowdplatform.console.parts.by_field import link
from crowdplatform.llm.models import ModelWorker
from crowdplatform.projects.models import Field, Project, Worker
from crowdplatform.results.refit.summary import Summary


class Contribution(NamedTuple):
    worker: Worker
    #: None for predictions that were imported.
    model: ModelWorker | None
    #: Whether it could stand in for a person, in words. Empty until the results are worked out.
    verdict: str


def contents(project: Project, field: Field, figures: Summary) -> dict[str, Any]:
    """Return the context of `console/llm/overview.html`."""
    tests = {each.worker: each for each in figures.stand_ins}
    workers = project.workers.filter(kind=Worker.Kind.MODEL, answer_count__gt=0)
    return {
        "project": project,
        "decided": {
            who: {"count": count, "url": link("results", project, field, decided_by=who)}
            for who in ("people", "model", "content", "requester")
            if (count := figures.decided_by.get(who))
        },
        "models": [
            Contribution(
                worker,
                getattr(worker, "model_worker", None),
                tests[worker.number].sentence(f"“{worker}”") if worker.number in tests else "",
            )
            for worker in workers.select_related("model_worker")
            .defer("model_worker__prompt")
            .order_by("number")
        ],
    }
