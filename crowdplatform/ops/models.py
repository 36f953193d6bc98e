from django.db import models


class LockWaitBucket(models.Model):
    """A count of the waits for a lock whose length fell in one range. See `lock_waits`."""

    number = models.PositiveSmallIntegerField(primary_key=True)
    count = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return f"{self.count} waits in bucket {self.number}"


class EncodingBacklog(models.Model):
    """The time since which some of a project's questions have had no vector."""

    #: It is no foreign key, as the tick writes it without the lock. The tick also deletes it.
    project_id = models.BigIntegerField(primary_key=True)
    since = models.DateTimeField()

    def __str__(self) -> str:
        return f"Project {self.project_id} is behind since {self.since}"
