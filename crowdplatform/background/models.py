"""The leases that jobs run on, and the scheduler's heartbeat."""

from datetime import timedelta

from django.db import models
from django.utils import timezone


class Lease(models.Model):
    """When a job may next run for one subject, such as a project. Only its holder runs the job."""

    job = models.CharField(max_length=40)
    #: The id of the row that the job is for. The job knows which table that is in.
    subject = models.BigIntegerField()
    taken_at = models.DateTimeField()
    not_before = models.DateTimeField()
    #: How many runs have begun since the last one that ended well.
    attempts = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "subject"], name="one_lease_a_run")]

    def __str__(self) -> str:
        return f"{self.job}({self.subject})"


class Heartbeat(models.Model):
    """When `tick` last ran, anywhere. There is one row."""

    #: Ticks come several times a second under load, and each write takes SQLite's only lock.
    SPACING = timedelta(seconds=10)
    STALLED_AFTER = timedelta(seconds=60)

    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Tick at {self.at}"

    @classmethod
    def age(cls) -> timedelta | None:
        latest = cls.objects.first()
        return timezone.now() - latest.at if latest else None

    @classmethod
    def is_stalled(cls) -> bool:
        age = cls.age()
        return age is None or age > cls.STALLED_AFTER

    @classmethod
    def record(cls) -> bool:
        """Note this tick, unless a recent one is noted. Returns whether it was noted."""
        age = cls.age()
        if is_due := age is None or abs(age) > cls.SPACING:
            cls.objects.update_or_create(pk=1, defaults={"at": timezone.now()})
        return is_due
