from celery import shared_task

from crowdplatform.results import leases
from crowdplatform.work.assigning import rounds


@shared_task
def advance_round(project_id: int) -> None:
    with leases.running(rounds.JOB, project_id):
        rounds.advance(project_id)
