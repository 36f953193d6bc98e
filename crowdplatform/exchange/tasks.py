from celery import shared_task

from crowdplatform.exchange.importing import running
from crowdplatform.projects.questions import unused_media


@shared_task
def run_import(import_id: int) -> None:
    running.run(import_id)


@shared_task
def delete_unused_media(project_id: int) -> None:
    unused_media.delete(project_id)
