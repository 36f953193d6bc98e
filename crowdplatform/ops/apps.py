from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.backends.signals import connection_created


class OpsConfig(AppConfig):
    name = "crowdplatform.ops"

    def ready(self) -> None:
        from crowdplatform.background.tasks import beat
        from crowdplatform.ops.configuration import checks, poolers  # noqa: F401
        from crowdplatform.ops.monitoring import lock_waits
        from crowdplatform.projects import locking

        connection_created.connect(poolers.choose_cursors)
        locking.acquired.connect(lock_waits.record)
        beat.connect(_note_backlogs)


def _note_backlogs(**_: Any) -> None:
    if settings.METRICS_TOKEN:
        # This loads the encoders, which most commands can do without.
        from crowdplatform.ops.monitoring import backlogs

        backlogs.note_encodings()
