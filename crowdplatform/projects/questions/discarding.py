"""Taking away all that was said of some questions in a locked project. The books stay whole.

A paid answer leaves a `DiscardedAnswer`, so that what was spent, earned and counted towards a
worker's cap or quota does not change. The caller recounts the project and saves it.
"""

from collections.abc import Collection

from django.db.models import F, QuerySet

from crowdplatform import sql
from crowdplatform.projects import feed, feed_messages
from crowdplatform.projects.models import (
    Answer,
    DiscardedAnswer,
    EarlierAnswer,
    Feedback,
    GuaranteeLabel,
    Hit,
    Lesson,
    PracticeTry,
    Project,
    Question,
    Review,
    Settlement,
)
from crowdplatform.projects.money import answer_counts
from crowdplatform.projects.questions import renumbering


def start_afresh(project: Project, question: Question) -> None:
    """Discard a question's answers, so that everyone may be asked it again unless it is
    withdrawn.
    """
    row = Question.objects.filter(pk=question.pk)
    _discard(project, row, Settlement.Reason.REOPENED)
    project.audit_labels.filter(question=question).update(
        values=None, skipped=False, corrected=False, auditor=None
    )
    for guarantee in project.guarantees.only("project", "skipped", "replaced"):
        guarantee.skipped = [number for number in guarantee.skipped if number != question.number]
        guarantee.replaced.append(question.number)
        guarantee.save(update_fields=["skipped", "replaced"])
    if question.role != Question.Role.WITHDRAWN:
        # Until the next refit its prior is of the old content, which must not settle it.
        wanted = 1 if project.settle_at is not None else None
        row.update(role=Question.Role.OPEN, is_open=True, wanted_answers=wanted)
        project.has_sent_back |= wanted is not None
    row.update(known=None, decisions=None)


def empty(project: Project, questions: QuerySet[Question]) -> None:
    """Discard all that was said or decided about questions that are being deleted."""
    _discard(project, questions, Settlement.Reason.DELETED)
    feed_messages.erase_comments(project, questions)
    project.audit_labels.filter(question__in=questions).delete()
    questions.update(
        role=Question.Role.WITHDRAWN, is_open=False, known=None, decisions=None, wanted_answers=None
    )


def _discard(project: Project, questions: QuerySet[Question], reason: Settlement.Reason) -> None:
    feed.take_back(project, questions, reason)
    _discard_answers(project, Answer.objects.to(project, questions))
    renumbering.remove_skips(project, questions)
    for model in (EarlierAnswer, Feedback, GuaranteeLabel, Review, Lesson, PracticeTry):
        model._default_manager.filter(question__in=questions).delete()
    _outdate_hits(project, set(questions.values_list("number", flat=True)))
    questions.update(answer_count=0, counted_answers=0, judged_answers=None)


def _discard_answers(project: Project, answers: QuerySet[Answer]) -> None:
    """Delete answers, and keep the price of each paid one in the books."""
    given = list(answers.filter(batch=0).values("worker_id", "hit_id", "number", "price"))
    sql.insert(DiscardedAnswer(project_id=project.pk, **facts) for facts in given)
    project.discarded_count += len(given)
    imported = answers.exclude(batch=0)
    project.workers.filter(pk__in=imported.values("worker")).update(
        answer_count=F("answer_count") - answer_counts.count_by(imported, "worker")
    )
    project.purchases.filter(answer__in=answers).update(answer=None)
    answers.delete()


def _outdate_hits(project: Project, numbers: Collection[int]) -> None:
    """Mark these questions as outdated in unsent HITs, whose workers may still see the old
    content.
    """
    unfinished = Hit.objects.filter(project=project).unsent()
    for hit in unfinished.only("questions", "outdated"):
        if met := [number for number in hit.questions if number in numbers]:
            hit.outdated = sorted({*met, *(hit.outdated or ())})
            hit.save(update_fields=["outdated"])
