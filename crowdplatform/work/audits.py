"""The requester's blind labelling of the audit sample, as HITs that hold and pay nothing."""

from datetime import timedelta

from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Hit, Project

_SMALLEST_HIT = 10


def next_hit(project: Project, auditor: User) -> Hit | None:
    """None once the whole sample is labelled."""
    with locked(project.pk) as project:
        now = timezone.now()
        audits = Hit.objects.holding(project, now).filter(kind=Hit.Kind.AUDIT)
        if hit := audits.filter(auditor=auditor).first():
            return hit
        waiting = project.audit_labels.filter(label=None, skipped=False).order_by("pk")
        size = max(project.hit_size, _SMALLEST_HIT)
        if not (numbers := list(waiting.values_list("question__number", flat=True)[:size])):
            return None
        return Hit.objects.create(
            project=project,
            auditor=auditor,
            kind=Hit.Kind.AUDIT,
            questions=numbers,
            created_at=now,
            expires_at=now + timedelta(days=1),
        )
