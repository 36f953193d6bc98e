from django.conf import settings

from crowdplatform.background.jobs import register
from crowdplatform.llm import running

# A run lasts long, so on Celery it must stay out of the quick queue. But it mostly waits, so in
# `serve` it needs no process of its own.
ask_model = register(
    "ask_model", running.run, running.due, is_large=lambda _: bool(settings.REDIS_URL), rests=False
)
