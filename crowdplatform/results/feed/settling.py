"""The background job that settles the questions which are sure enough, or never will be.

It folds new answers into the snapshot's model, so it is quick where a refit is slow. A question
that it finds unsure may have one more answer: see `work.queue`.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet
from numpy.typing import NDArray

from assignment.content import DECIDERS
from crowdplatform.projects import feed, size
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Project, Question, Settlement, Worker
from crowdplatform.projects.steps import Steps
from crowdplatform.results import snapshots
from crowdplatform.results.models import Judged, Snapshot
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import summary
from crowdplatform.results.refit.reporting import Reported

#: A result is frozen for good, so the model must have learnt from this share of all answers.
LEARNT_SHARE = 0.8
_STEP = 2000
#: If one of these has changed since a question was judged, the verdict is dropped.
_OF_PROJECT = ("settle_at", "r_min", "r_max", "fields_version", "numbering")
_OF_QUESTION = ("role", "is_open", "known", "counted_answers", "wanted_answers", "settlement")


class _Outdated(Exception):
    """The project has changed since it was read, which makes another run due."""


def due() -> QuerySet[Project]:
    """Return the projects that have changed since they were last judged."""
    snapshot = snapshots.readable().filter(project=OuterRef("pk"))
    judged = Judged.objects.filter(
        project=OuterRef("pk"),
        snapshot_id__in=snapshots.readable().values("pk"),
        revision=OuterRef("revision"),
        last_answer=OuterRef("last_answer"),
    )
    return _settling().filter(Exists(snapshot), ~Exists(judged))


def run(project_id: int) -> None:
    """Settle what is sure enough.

    It is safe to run twice, as each verdict is rechecked under the lock.
    """
    if (project := _settling().filter(pk=project_id).first()) is None:
        return
    published = snapshots.readable().filter(project=project).defer("model", "workers")
    if (snapshot := published.first()) is None:
        return
    if _can_judge(project, snapshot):
        ids = list(_candidates(project, snapshot).order_by("number").values_list("pk", flat=True))
        try:
            for start in range(0, len(ids), _STEP):
                _judge(project, ids[start : start + _STEP])
        except _Outdated:
            return
    covered = {"revision": project.revision, "last_answer": project.last_answer}
    with locked(project.pk):
        Judged.objects.update_or_create(
            project=project, defaults={"snapshot_id": snapshot.pk} | covered
        )


def _settling() -> QuerySet[Project]:
    """Return the projects that settle.

    A draft waits, since more answers may be imported into it.
    """
    return Project.objects.filter(settle_at__isnull=False).exclude(state=Project.State.DRAFT)


def _can_judge(project: Project, snapshot: Snapshot) -> bool:
    """Whether the snapshot is fresh enough to judge by. If it is not, a refit is due first."""
    is_recent = snapshot.answer_count >= LEARNT_SHARE * size.answer_count(project)
    return is_recent and snapshot.basis == snapshots.basis(project)


def _candidates(project: Project, snapshot: Snapshot) -> QuerySet[Question]:
    """Return the questions answered since the last run, or all unsettled ones if more has
    changed.
    """
    last = Judged.objects.filter(
        project=project, snapshot_id=snapshot.pk, revision=project.revision
    ).first()
    roles = [role for role in Question.Role if role != Question.Role.WITHDRAWN]
    if last:
        since = Answer.objects.filter(project=project, number__gt=last.last_answer)
        found = Question.objects.filter(pk__in=since.values("question"))
    else:
        found = Question.objects.visible(project)
    if project.r_min:
        found = found.filter(Q(counted_answers__gt=0) | Q(known__isnull=False))
    # The snapshot's model has learnt from whatever these were reopened for. They wait for the next.
    told = project.settlements.filter(number__gt=snapshot.last_settlement, question=OuterRef("pk"))
    return found.filter(~Exists(told), role__in=roles, settlement=None)


def _judge(judged: Project, ids: list[int]) -> None:
    """Settle those of these questions that are done, and mark the rest as unsure."""
    questions = list(_bare().filter(pk__in=ids).order_by("number"))
    # Read after the questions, so that the results cover every answer that those count.
    read = Project.objects.get(pk=judged.pk)
    if not (questions and _same(read, judged, _OF_PROJECT)):
        raise _Outdated
    left_out = _left_out(read)
    last_correction = read.earlier_answers.aggregate(last=Max("pk", default=0))["last"]
    # An audited question must get as many answers as any other, or the sample would be unfair.
    sources = {field.key: Results(read, field) for field in read.inferred_fields}
    results = {key: each.without_blind_labels(questions) for key, each in sources.items()}
    is_sure, is_exhausted = _verdicts(read, questions, sources, results)

    def check(project: Project) -> None:
        is_same = _same(project, read, _OF_PROJECT) and _left_out(project) == left_out
        if project.state == Project.State.DRAFT or not is_same:
            raise _Outdated

    def write(project: Project, rows: Sequence[int]) -> None:
        corrected = project.earlier_answers.filter(pk__gt=last_correction).values("question")
        now = _bare().exclude(pk__in=corrected).in_bulk([questions[row].pk for row in rows])
        decisions, unsure = [], []
        for row in rows:
            before, question = questions[row], now.get(questions[row].pk)
            # Whatever has changed it makes another run due.
            if question is None or question.settlement or not _same(question, before, _OF_QUESTION):
                continue
            if reason := _reason(project, question, is_sure[row], is_exhausted[row]):
                decisions.append(feed.Decision(question, reason, _frozen(results, row)))
            elif question.counted_answers != (question.judged_answers or 0):
                unsure.append(question.pk)
        feed.settle(project, decisions)
        Question.objects.filter(pk__in=unsure).update(judged_answers=F("counted_answers"))

    # Most unsure questions were found so before, and nothing needs to be written for them.
    news = [
        row
        for row, question in enumerate(questions)
        if question.counted_answers != (question.judged_answers or 0)
        or _reason(read, question, is_sure[row], is_exhausted[row])
    ]
    Steps(read.pk, check).write(news, write)


def _bare() -> QuerySet[Question]:
    return Question.objects.defer("data", "media")


def _verdicts(
    project: Project,
    questions: list[Question],
    sources: Mapping[str, Results],
    results: Mapping[str, Reported],
) -> tuple[NDArray, NDArray]:
    """Return which questions are sure and which are exhausted.

    A question is sure if it reaches `settle_at` in every field that is asked of it. It is exhausted
    if further answers would help none of the fields that fall short.
    """
    assert project.settle_at is not None
    is_sure, is_done = np.ones((2, len(questions)), bool)
    count = np.array([question.counted_answers for question in questions])
    has_evidence, is_last = count > 0, _answered_by_all(project, questions)
    summaries = summary.read_all(project)
    for key, each in results.items():
        is_needed = np.full(len(questions), each.field.required)
        if condition := each.field.shown_if:
            is_needed &= results[condition["field"]].meets(condition["value"])
        reaches = each.confidence >= project.settle_at
        # Until some answers have been compared, a confidence is only the model's assumption.
        if summaries[key].estimate is None and not summaries[key].uses_content:
            reaches &= np.array([key in (question.known or ()) for question in questions])
        is_spent = sources[key].calibration.is_exhausted(
            each.result, each.confidence, count, is_last, project.settle_at
        )
        is_sure &= np.where(each.has_result, reaches, ~is_needed)
        is_done &= np.where(each.has_result, reaches | is_spent, ~is_needed)
        has_evidence |= each.has_result
    return is_sure & has_evidence, is_done & ~is_sure


def _answered_by_all(project: Project, questions: list[Question]) -> NDArray:
    """Return whether each question has been answered by everyone who may work on the project."""
    team = project.workers.filter(
        kind__in=[Worker.Kind.PERSON, Worker.Kind.SIMULATED], user__isnull=False
    ).exclude(Q(blocked=True) | Q(left_out=True) | Q(passed_quiz=False))
    size = team.count()
    full = [question.pk for question in questions if 0 < size <= question.answer_count]
    answers = Answer.objects.filter(question__in=full, worker__in=team)
    given = dict(answers.values_list("question").annotate(Count("pk")).order_by())
    return np.array([given.get(question.pk) == size for question in questions])


def _reason(
    project: Project, question: Question, is_sure: bool, is_exhausted: bool
) -> Settlement.Reason | None:
    count = question.counted_answers
    if not question.is_open and (question.role == Question.Role.OVERRULED or is_sure):
        return Settlement.Reason.REQUESTER
    is_full = project.r_max is not None and count >= project.r_max
    has_enough = count >= max(project.r_min, question.wanted_answers or 0)
    if is_sure and (is_full or has_enough):
        return Settlement.Reason.CONFIDENCE
    if is_full:
        return Settlement.Reason.R_MAX
    return Settlement.Reason.EXHAUSTED if is_exhausted and has_enough else None


def _frozen(results: Mapping[str, Reported], row: int) -> feed.Frozen:
    return {
        key: feed.Result(
            value=value,
            confidence=float(each.confidence[row]),
            decided_by=DECIDERS[each.decider[row]],
        )
        for key, each in results.items()
        if (value := each.stored(row)) is not None
    }


def _left_out(project: Project) -> set[int]:
    return set(project.workers.filter(left_out=True).values_list("pk", flat=True))


def _same(one: object, other: object, names: tuple[str, ...]) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in names)
