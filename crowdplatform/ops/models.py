from datetime import timedelta

from django.db import models
from django.utils import timezone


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
    def record(cls) -> None:
        age = cls.age()
        if age is None or abs(age) > cls.SPACING:
            cls.objects.update_or_create(pk=1, defaults={"at": timezone.now()})
