from django.db import models


class LockWaitBucket(models.Model):
    """All the waits for a lock whose length fell in one range: see `metrics.lock_waits`."""

    number = models.PositiveSmallIntegerField(primary_key=True)
    count = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return f"{self.count} waits in bucket {self.number}"


class EncodingBacklog(models.Model):
    """Since when some of a project's questions have had no vector."""

    #: No foreign key: the tick writes it without the lock, and drops it once the project is gone.
    project_id = models.BigIntegerField(primary_key=True)
    since = models.DateTimeField()

    def __str__(self) -> str:
        return f"Project {self.project_id} is behind since {self.since}"
