"""The practice round: gold that is set aside to teach. A try is unpaid, and counts for nothing."""

from django.db.models import QuerySet

from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Question, Worker
from crowdplatform.projects.review import lessons
from crowdplatform.work.assigning import eligibility


def questions(project: Project, worker: Worker) -> QuerySet[Question]:
    """Return the worker's practice round, which is empty unless they could be given work.

    Gold that was in use until lately may be in a HIT that they can still send, and is left out.
    """
    if not project.has_practice or eligibility.refusal(project, worker):
        return Question.objects.none()
    unsent = worker.hits.unsent()
    numbers = {number for each in unsent.values_list("questions", flat=True) for number in each}
    return lessons.in_practice(project).exclude(number__in=numbers).select_related("lesson")


def untried(project: Project, worker: Worker) -> QuerySet[Question]:
    return questions(project, worker).exclude(pk__in=worker.tries.values("question"))


def is_due(project: Project, worker: Worker) -> bool:
    """Whether the worker must practise now, which is only before their first HIT."""
    return project.has_practice and not worker.hits.exists() and untried(project, worker).exists()


def show(worker: Worker, question_id: int) -> Question:
    """Return a question of the round, which from now on checks nobody, or raise `DoesNotExist`."""
    with locked(worker.project_id) as project:
        question = questions(project, worker).get(pk=question_id)
        lessons.reveal([question])
    return question


def attempt(worker: Worker, question_id: int, given: Values) -> Question:
    """Mark a try at a practice question.

    Only the first is recorded, and no values count as a skip.
    """
    with locked(worker.project_id) as project:
        question = show(worker, question_id)
        is_right = values.is_right(project, given, question.known or {})
        worker.tries.get_or_create(question=question, defaults={"is_right": is_right})
    return question
