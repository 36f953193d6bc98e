from celery import shared_task

from crowdplatform.results import refitting, turns


@shared_task
def refit(project_id: int) -> None:
    with turns.running(refitting.JOB, project_id):
        refitting.refit(project_id)
