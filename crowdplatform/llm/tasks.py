from importlib import import_module

from django.conf import settings

from crowdplatform.background.jobs import register
from crowdplatform.llm import running

# The `openai` library takes half a second to import. Only a process that runs jobs pays for that,
# and only on a site with an endpoint, but before a requester is waiting.
if settings.LLM_ENDPOINTS:
    import_module("crowdplatform.llm.asking.provider")

# A run lasts long, so on Celery it must stay out of the quick queue. But it mostly waits, so in
# `serve` it needs no process of its own.
ask_model = register(
    "ask_model", running.run, running.due, is_large=lambda _: bool(settings.REDIS_URL), rests=False
)
