"""A row for each worker, with their quality in the main field and then in each."""

from collections.abc import Iterator, Sequence

from crowdplatform.exchange.exports import consents, naming
from crowdplatform.exchange.exports.options import DIGITS, Options, Table, paged
from crowdplatform.exchange.exports.participants import PanelIds
from crowdplatform.projects.models import Answer, Project
from crowdplatform.projects.people.status import status_of
from crowdplatform.results.quality import workers as worker_quality
from crowdplatform.results.quality.workers import WorkerQuality
from crowdplatform.results.refit.catching_up import catch_up

_QUALITY = ("estimated_accuracy", "gold_seen", "gold_right")


def table(project: Project, options: Options) -> Table:
    fields = [] if naming.label_says_all(project) else project.inferred_fields
    ids, of_consent = PanelIds(project), consents.COLUMNS if project.consent_version else ()

    def rows() -> Iterator[Sequence[object]]:
        catch_up(project)
        main, *others = (worker_quality.read(project, f) for f in (project.main_field, *fields))
        wanted = None if options.among is None else _who_answered(project, options)
        decisions = consents.latest_by_worker(project) if of_consent else {}
        for worker in project.workers.order_by("number"):
            if wanted is None or worker.pk in wanted:
                own = main[worker.number]
                yield (
                    *(worker.name, worker.kind, worker.answer_count, worker.skip_count),
                    *(*_cells(own), round(worker.seconds_worked)),
                    *(options.money(worker.earned), options.money(worker.paid)),
                    status_of(project, worker, own.declined).value,
                    *(cell for quality in others for cell in _cells(quality[worker.number])),
                    *decisions.get(worker.pk, [None] * len(of_consent)),
                    *ids.of(worker.pk),
                )

    columns = (
        *("worker", "kind", "answers", "skips", *_QUALITY, "seconds", "earned", "paid", "standing"),
        *(f"{field.key}.{figure}" for field in fields for figure in _QUALITY),
        *(*of_consent, *ids.columns),
    )
    return Table(columns, rows())


def _cells(quality: WorkerQuality) -> tuple[float | None, int, int]:
    accuracy = None if quality.accuracy is None else round(quality.accuracy, DIGITS)
    return accuracy, quality.gold_seen, quality.gold_right


def _who_answered(project: Project, options: Options) -> set[int]:
    pairs = paged(Answer.objects.of(project), "pk", "worker", "question__number")
    return {worker for worker, number in pairs if options.covers(number)}
