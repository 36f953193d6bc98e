"""How long each project has waited for a refit, or for its questions to be encoded."""

from datetime import datetime

from django.db.models import Exists, OuterRef
from django.utils import timezone

from crowdplatform.learning.encoders import OWN_VECTORS
from crowdplatform.learning.models import Encoding
from crowdplatform.ops.models import EncodingBacklog
from crowdplatform.projects.models import Answer, Project
from crowdplatform.results import snapshots


def unfitted_since(project: Project) -> datetime | None:
    """Return the time of the first answer or logged change that the snapshot lacks, if any."""
    covered = snapshots.readable().filter(project=project)
    found = covered.values_list("revision", "last_answer", "created_at").first()
    revision, last_answer, made_at = found or (-1, 0, project.created_at)
    times: list[datetime] = []
    if last_answer < project.last_answer:
        later = Answer.objects.filter(project=project, number__gt=last_answer)
        times += later.order_by("number").values_list("created_at", flat=True)[:1]
    if revision < project.revision and project.question_count:
        changes = project.events.filter(created_at__gt=made_at).order_by("pk")
        times += changes.values_list("created_at", flat=True)[:1] or [made_at]
    return min(times, default=None)


def note_encodings() -> None:
    """Record since when each project has had questions waiting to be encoded.

    Questions carry no time, so the tick notes when it first finds some without a vector.
    """
    complete = Encoding.objects.filter(
        project=OuterRef("pk"),
        asked_for=OuterRef("encoder"),
        question_count__gte=OuterRef("question_count"),
    )
    learning = Project.objects.filter(learn=True, question_count__gt=0).exclude(encoder=OWN_VECTORS)
    behind = set(learning.filter(~Exists(complete)).values_list("pk", flat=True))
    noted = set(EncodingBacklog.objects.values_list("project_id", flat=True))
    EncodingBacklog.objects.bulk_create(
        [EncodingBacklog(project_id=pk, since=timezone.now()) for pk in behind - noted],
        ignore_conflicts=True,
    )
    if caught_up := noted - behind:
        EncodingBacklog.objects.filter(project_id__in=caught_up).delete()
