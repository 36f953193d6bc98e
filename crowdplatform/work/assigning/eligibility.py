"""Whether a worker may be given work at all, and which questions they have not met."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet

from crowdplatform.projects import selectors
from crowdplatform.projects.models import Answer, Project, Question, Skip, Worker
from crowdplatform.projects.people import linking
from crowdplatform.projects.people.status import Status, status_of
from crowdplatform.work.assigning.reasons import Reason

#: A declined worker is served again once no accepted one has worked for this long.
PATIENCE = timedelta(days=1)

_BY_STATE = {
    Project.State.DRAFT.value: Reason.NOT_STARTED,
    Project.State.PAUSED.value: Reason.PAUSED,
    Project.State.FINISHED.value: Reason.FINISHED,
}
_BY_STATUS = {
    Status.AT_CAP: Reason.CAP_REACHED,
    Status.FAILED_QUIZ: Reason.QUIZ_FAILED,
    Status.SKIPS_TOO_MUCH: Reason.TOO_MANY_SKIPS,
    Status.NO_CONSENT: Reason.NO_CONSENT,
    Status.CONSENT_NEEDED: Reason.CONSENT_NEEDED,
    Status.STUDY_DONE: Reason.STUDY_DONE,
}


def refusal(project: Project, worker: Worker) -> Reason | None:
    if worker.blocked:
        return Reason.BLOCKED
    own = _BY_STATUS.get(status_of(project, worker))
    # A participant whose study is over gets their code, and does not wait out a pause for it.
    is_over = worker.participation_id is not None and own not in (None, Reason.CONSENT_NEEDED)
    return own if is_over else _BY_STATE.get(project.state) or own


def room(project: Project, worker: Worker, wanted: int) -> int:
    """Return how many of `wanted` further answers the cap on a worker and their quota allow."""
    for limit in (project.worker_cap, worker.stops_at):
        if limit is not None:
            wanted = max(0, min(wanted, limit - worker.work_count))
    return wanted


def is_declined(worker: Worker, declined: frozenset[int], now: datetime) -> bool:
    """Whether the policy turns the worker away. It does so only while someone else can carry on."""
    if worker.always_serve or worker.number not in declined:
        return False
    others = Worker.objects.filter(
        project_id=worker.project_id,
        blocked=False,
        user__isnull=False,
        last_seen_at__gt=now - PATIENCE,
        turned_away__in=["", Reason.HELD, Reason.PAUSED],
    )
    return others.exclude(number__in=declined, always_serve=False).exists()


def unmet(project: Project, worker: Worker, role: str, below: int | None) -> QuerySet[Question]:
    """Return the questions that the worker has neither answered nor skipped, least answered
    first.
    """
    questions = Question.objects.visible(project)
    questions = questions.undecided() if role == Question.Role.OPEN else questions.filter(role=role)
    if below is not None:
        questions = questions.filter(counted_answers__lt=below)
    return not_met_by(worker, questions).order_by("counted_answers", "number")


def not_met_by(worker: Worker, questions: QuerySet[Question]) -> QuerySet[Question]:
    for model in (Answer, Skip) if worker.skip_count else (Answer,):
        questions = questions.filter(
            ~Exists(model.objects.filter(question=OuterRef("pk"), worker=worker))
        )
    if worker.has_had_links:
        elsewhere = linking.answers_elsewhere([worker])
        questions = questions.filter(~Exists(elsewhere.filter(question=OuterRef("pk"))))
    return questions


def with_unmet(project: Project, workers: list[Worker], below: int | None) -> set[int]:
    """Return the ids of the workers who have an open question that they have not met."""
    questions = Question.objects.visible(project).undecided()
    if below is not None:
        questions = questions.filter(counted_answers__lt=below)
    for model in (Answer, Skip):
        met = model.objects.filter(question=OuterRef("pk"), worker=OuterRef(OuterRef("pk")))
        questions = questions.filter(~Exists(met))
    if any(worker.has_had_links for worker in workers):
        elsewhere = linking.answers_elsewhere(workers).filter(
            question=OuterRef("pk"), worker__linked_to=OuterRef(OuterRef("pk"))
        )
        questions = questions.filter(~Exists(elsewhere))
    found = Worker.objects.filter(Exists(questions), pk__in=[worker.pk for worker in workers])
    return set(found.values_list("pk", flat=True))


def unmet_among(worker: Worker, numbers: list[int]) -> list[Question]:
    """Return, in order, those of these questions that the worker has neither answered nor
    skipped.
    """
    questions = selectors.unmet_questions(worker.project_id, worker.pk, numbers)
    return sorted(questions, key=lambda question: numbers.index(question.number))
