"""The reads that every HIT makes. Each is built once: see `Prepared`."""

from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast

from crowdplatform import sql
from crowdplatform.prepared import Prepared
from crowdplatform.projects.models import Answer, Hit, Project, Purchase, Question, Skip, Worker


@Prepared
def project(project_id: int) -> QuerySet[Project]:
    return Project.objects.filter(pk=project_id)


@Prepared
def project_for_update(project_id: int) -> QuerySet[Project]:
    """Select and lock the project's row. NO KEY lets an import's rows refer to it meanwhile."""
    return Project.objects.filter(pk=project_id).select_for_update(no_key=True)


@Prepared
def hit(hit_id: int) -> QuerySet[Hit]:
    return Hit.objects.filter(pk=hit_id)


@Prepared
def hit_holders(hit_id: int) -> QuerySet[Hit, tuple[Any, ...]]:
    """Select a HIT's project, and the account of its auditor or of its worker."""
    return Hit.objects.filter(pk=hit_id).values_list("project", "auditor", "worker__user")


@Prepared
def open_hit(worker_id: int) -> QuerySet[Hit]:
    """Select the worker's open HIT, which may be past its time."""
    return Hit.objects.filter(worker=worker_id, state=Hit.State.OPEN)


@Prepared
def worker(worker_id: int) -> QuerySet[Worker]:
    return Worker.objects.filter(pk=worker_id)


@Prepared
def worker_of(project_id: int, user_id: int) -> QuerySet[Worker]:
    return Worker.objects.filter(project=project_id, user=user_id)


@Prepared
def holds(project_id: int, now: datetime, without_hit: int) -> QuerySet[Hit, tuple[Any, ...]]:
    """Select the held HITs. Those of one price and kind make one row, with their questions joined.

    A row for each HIT would double the time of a hand-out when a thousand are open.
    """
    held = Hit.objects.holding(project_id, now).filter(worker__isnull=False).exclude(pk=without_hit)
    alike = held.values_list("price", "kind", "worker__left_out", Cast("released", TextField()))
    return alike.annotate(numbers=sql.Joined(Cast("questions", TextField())))


@Prepared
def questions(project_id: int, numbers: list[int]) -> QuerySet[Question]:
    return Question.objects.filter(project=project_id, number__in=numbers)


@Prepared
def unmet_questions(project_id: int, worker_id: int, numbers: list[int]) -> QuerySet[Question]:
    """Select those of these questions that the worker has neither answered nor skipped."""
    unmet = (
        ~Exists(model.objects.filter(question=OuterRef("pk"), worker=worker_id))
        for model in (Answer, Skip)
    )
    return Question.objects.filter(*unmet, project=project_id, number__in=numbers)


@Prepared
def answers_after(project_id: int, number: int) -> QuerySet[Answer, tuple[Any, ...]]:
    """Select, in order, the answers that count and were given here after the one of this number."""
    answers = Answer.objects.filter(project=project_id, number__gt=number, worker__left_out=False)
    return answers.order_by("number").values_list(
        "number", "question__number", "worker__number", "values", "confidence"
    )


@Prepared
def bought_after(project_id: int, arm: str, number: int) -> QuerySet[Purchase, tuple[Any, ...]]:
    """As `answers_after`, for what an arm has bought since its purchase of this number."""
    bought = Purchase.objects.filter(project=project_id, arm=arm, number__gt=number)
    columns = "question__number", "worker__number", "values", "confidence"
    counted = bought.filter(answer__worker__left_out=False).order_by("number")
    return counted.values_list("number", *(f"answer__{name}" for name in columns))
