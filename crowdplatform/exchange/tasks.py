from celery import shared_task

from crowdplatform.exchange.files import unused_media
from crowdplatform.exchange.importing import running


@shared_task
def run_import(import_id: int) -> None:
    running.run(import_id)


@shared_task
def delete_unused_media(project_id: int) -> None:
    unused_media.delete(project_id)
