from celery import shared_task

from crowdplatform.exchange import running


@shared_task
def run_import(import_id: int) -> None:
    running.run(import_id)
