"""A worker's recent answers, and correcting one.

A correction changes what an answer says and nothing else, so no money moves. What it said before
is kept as an `EarlierAnswer`.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from crowdplatform import background, sql
from crowdplatform.projects import feed, history
from crowdplatform.projects.access import roles
from crowdplatform.projects.fields import against_question, sides, values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, EarlierAnswer, Hit, Project, Question, Worker
from crowdplatform.projects.money import answer_counts, counters
from crowdplatform.projects.people.consent import Decision, decision_of
from crowdplatform.projects.questions import content
from crowdplatform.projects.review import blind_labels
from crowdplatform.results.delivered import holding

#: How long an answer can be corrected, and how often.
RECENT = timedelta(hours=24)
MOST_CORRECTIONS = 10


def recent(project: Project, worker: Worker) -> QuerySet[Answer]:
    """Return the worker's recent answers. A quiz has one try, so its answers are not among them."""
    if worker.blocked or decision_of(project, worker) == Decision.DECLINED:
        return Answer.objects.none()
    answers = worker.answers.filter(hit__kind=Hit.Kind.WORK, created_at__gt=timezone.now() - RECENT)
    return answers.select_related("hit", "question")


def find(project: Project, hit: Hit, key: str) -> Answer:
    """Return the recent answer that a HIT gave under this key."""
    number = dict(zip(hit.keys, hit.questions, strict=True)).get(key, -1)
    worker = Worker.objects.filter(hits=hit).first()
    answers = recent(project, worker) if worker else Answer.objects.none()
    if answer := answers.filter(hit=hit, question__number=number).first():
        return answer
    raise ValidationError(
        _("That answer cannot be corrected. Only those of the last 24 hours can be.")
    )


def earlier(answers: Sequence[Answer]) -> dict[int, list[EarlierAnswer]]:
    """Return what each of these answers said before, oldest first, by its id."""
    ids = {(answer.question_id, answer.worker_id): answer.pk for answer in answers}
    found: dict[int, list[EarlierAnswer]] = {answer.pk: [] for answer in answers}
    for each in EarlierAnswer.objects.filter(question__in={pair[0] for pair in ids}):
        if pk := ids.get((each.question_id, each.worker_id)):
            found[pk].append(each)
    return found


def hit_of(answer: Answer) -> Hit:
    assert answer.hit is not None, "An imported answer has no HIT."
    return answer.hit


def key_of(answer: Answer) -> str:
    hit = hit_of(answer)
    return hit.keys[hit.questions.index(answer.question.number)]


def question_as_shown(project: Project, answer: Answer) -> Question:
    is_swapped = hit_of(answer).is_swapped(answer.question.number)
    return content.swapped(project, answer.question) if is_swapped else answer.question


def as_shown(project: Project, answer: Answer, stored: Values) -> Values:
    """Return stored values with the sides as the answer's HIT showed them, or the reverse."""
    is_swapped = hit_of(answer).is_swapped(answer.question.number)
    return sides.turned(project, stored) if is_swapped else stored


def obstacles(project: Project, worker: Worker, answers: Sequence[Answer]) -> dict[int, str]:
    """Return why some of these recent answers cannot be corrected, by their questions' ids.

    Whether a question is gold makes no difference, or the list would give gold away.
    """
    questions = Question.objects.filter(pk__in=[answer.question_id for answer in answers])
    corrected = worker.earlier_answers.filter(question__in=questions).values("question")
    worn = corrected.annotate(count=Count("*")).filter(count__gte=MOST_CORRECTIONS)
    too_often = _("This answer has been corrected too often.")
    seen = _("You may have seen the right answer since, so yours stays as it is.")
    return dict.fromkeys(worn.values_list("question", flat=True), too_often) | dict.fromkeys(
        _with_answer_seen(project, worker, questions).values_list("pk", flat=True), seen
    )


def _with_answer_seen(
    project: Project, worker: Worker, questions: QuerySet[Question]
) -> QuerySet[Question]:
    """Return the questions whose right value this worker can have seen.

    Copying that value would flatter their score on gold, or the audit.
    """
    noted = worker.feedback.filter(read_at__isnull=False).values("question")
    seen = Q(lesson__revealed=True) | Q(pk__in=noted)
    if worker.user and roles.as_requester(worker.user, project.pk):
        labelled = list(blind_labels.by_number(project, questions))
        seen |= Q(known__isnull=False) | Q(number__in=labelled)
    return questions.filter(seen)


def correct(hit: Hit, key: str, given: Values, confidence: float | None = None) -> Answer:
    """Put these values, with the sides as the HIT showed them, in place of an answer's.

    Sending the same correction again changes nothing.
    """
    if confidence is not None and not 0 <= confidence <= 1:
        raise ValidationError("A confidence is a number from 0 to 1.")
    with locked(hit.project_id) as project:
        answer = find(project, hit, key)
        stored = _checked(project, answer, given)
        if (stored, confidence) == (answer.values, answer.confidence):
            return answer
        if reason := obstacles(project, answer.worker, [answer]).get(answer.question_id):
            raise ValidationError(reason)
        project.earlier_answers.create(
            question=answer.question,
            worker=answer.worker,
            values=answer.values,
            confidence=answer.confidence,
            replaced_at=timezone.now(),
        )
        was_complete = project.is_complete(answer.values)
        answer.values, answer.confidence = stored, confidence
        answer.save(update_fields=["values", "confidence"])
        if not answer.worker.left_out:
            holding.release(project, [answer.question.number])
            if answer.question.settlement:
                _unsettle(project, answer.question)
        if project.is_complete(stored) != was_complete:
            _recount(project, answer)
        # Snapshots fold in later answers but not changed ones, so they have to be made again.
        project.revision += 1
        sql.update(project, "revision", "shortfall")
        background.wake()
    return answer


def _checked(project: Project, answer: Answer, given: Values) -> Values:
    """Return the values as they are to be stored, or refuse them."""
    if not given:
        raise ValidationError(_("This needs an answer."))
    values.check_answer(project, given, hit_of(answer))
    [cells] = against_question.cells(project, [answer.question])
    against_question.check_cells(project, cells, given)
    return as_shown(project, answer, against_question.anchored(project, cells, given))


def _recount(project: Project, answer: Answer) -> None:
    """Follow an answer that has gained or lost a field which was not yet required of its HIT."""
    answer_counts.recount_changed(project, [answer.pk])
    if project.is_complete(answer.values):
        history.log(project, None, answer_counts.NOW_COMPLETE)
    else:
        history.log(project, None, answer_counts.NOW_INCOMPLETE)
        ending.reconsider_after_undo(project)
    ending.finish_if_done(project)
    counters.save_revised(project)


def _unsettle(project: Project, question: Question) -> None:
    """Take back a result that rested on the earlier answer. It settles again if it is sure."""
    row = Question.objects.filter(pk=question.pk)
    feed.follow_answers(project, row)
    if lacking := counters.shortfall_of(project, row):  # r_min has been raised since it settled.
        project.shortfall += lacking
        history.log(project, None, f"A corrected answer gave “{question}” back to the crowd.")
