from celery import shared_task

from crowdplatform.learning import encoding
from crowdplatform.results import leases
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting


@shared_task
def refit(project_id: int) -> None:
    with leases.running(refitting.JOB, project_id):
        refitting.refit(project_id)


@shared_task
def settle(project_id: int) -> None:
    """Workers may be waiting for its verdicts, so it does not rest."""
    with (
        leases.running(settling.JOB, project_id, rests=False),
        leases.renewing(settling.JOB, project_id),
    ):
        settling.run(project_id)


@shared_task
def encode(project_id: int) -> None:
    with (
        leases.running(encoding.JOB, project_id, rests=False),
        leases.renewing(encoding.JOB, project_id),
    ):
        encoding.run(project_id)


def take_due_encodings() -> list[tuple[int, bool]]:
    """Each counts as large: even a small one would keep the interpreter from requests."""
    return [(project_id, True) for project_id, _ in leases.take(encoding.JOB, encoding.due())]
