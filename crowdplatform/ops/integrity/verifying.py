"""Checking a live site against its facts, without stopping anybody."""

from collections.abc import Iterator
from itertools import islice

from django.core.files.storage import default_storage

from crowdplatform.ops.integrity import (
    arm_checks,
    feed_checks,
    field_checks,
    invariants,
    model_checks,
    record_checks,
    recounts,
    vector_checks,
)
from crowdplatform.projects.models import Media, Project
from taxonomy.models import Example

FAULTS_SHOWN_A_CHECK = 20


def faults(project: Project, *, with_media: bool = False) -> list[str]:
    checks = [
        *invariants.CHECKS,
        *recounts.CHECKS,
        *arm_checks.CHECKS,
        *field_checks.CHECKS,
        *vector_checks.CHECKS,
        *record_checks.CHECKS,
        *feed_checks.CHECKS,
        *model_checks.CHECKS,
        *([_files_exist] if with_media else []),
    ]
    return [fault for check in checks for fault in islice(check(project), FAULTS_SHOWN_A_CHECK)]


def _files_exist(project: Project) -> Iterator[str]:
    media = Media.objects.filter(project=project, released_at=None).values_list(*Media.FILES)
    examples = Example.objects.filter(label__taxonomy__field__project=project).values_list("file")
    for row in (*media, *examples):
        for name in row:
            if name and not default_storage.exists(name):
                yield f"The stored file {name} is missing."
