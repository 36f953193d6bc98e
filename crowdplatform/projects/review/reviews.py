"""Holding a question for one reviewer, deciding it, and undoing that.

Which question comes next is in `results.review_queue`.
"""

from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects.fields import against_question, values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Project, Question, Review
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import notes, sending_back

HOLD = timedelta(minutes=10)
State = Review.State
#: What a decision changes in a question, and an undo puts back.
_FACTS = ("role", "known", "wanted_answers")


def held(project: Project) -> QuerySet[Review]:
    """Return the reviews that are held, though some may be past their time."""
    return project.reviews.filter(state=State.HELD)


def decided(project: Project) -> QuerySet[Review]:
    made = project.reviews.filter(question__number__lt=project.question_count)
    return made.exclude(state=State.HELD).select_related("question", "reviewer")


def hold(project: Project, reviewer: User, question: Question, shown: Values) -> Review | None:
    """Hold a question for a reviewer in place of any other, or return None if another holds it.

    Call it under the lock. `shown` are the results that accepting would make final.
    """
    now = timezone.now()
    held(project).filter(question=question, expires_at__lte=now).exclude(reviewer=reviewer).delete()
    review = held(project).filter(question=question).first()
    if review and review.reviewer_id != reviewer.pk:
        return None
    held(project).filter(reviewer=reviewer).exclude(question=question).delete()
    review = review or Review(project=project, reviewer=reviewer)
    review.question, review.expires_at = question, now + HOLD
    review.before = _facts(question) | {"shown": shown, "decisions": question.decisions}
    review.save()
    return review


def decide(
    review: Review, actor: User, given: Values | None = None, note: str = "", to_all: bool = False
) -> Review:
    """Make final the `given` values, or else those shown. It is a correction if they differ.

    The note goes to the workers who answered otherwise, or `to_all` who answered.
    """
    with locked(review.project_id) as project:
        review = _still_held(project, review, actor)
        question, shown = review.question, values.applicable(project, review.before["shown"])
        for field in against_question.fields(project):
            if field.key in shown:  # A result's marks have confidences, which a decision has not.
                shown = shown | {field.key: field.type.clean(field.type.public(shown[field.key]))}
        right = shown if given is None else values.applicable(project, given)
        decisions.overrule(project, actor, question, right, replace=True, keep_gold=True)
        if note.strip():
            _tell_workers(project, review, actor, right, note, to_all)
        flags = question.skips.filter(flagged=True)
        review.before["flags"] = list(flags.values_list("pk", flat=True))
        flags.update(flagged=False)

        return _close(review, State.ACCEPTED if right == shown else State.CORRECTED)


def send_back(review: Review, actor: User, more: int = sending_back.USUAL) -> Review:
    with locked(review.project_id) as project:
        review = _still_held(project, review, actor)
        sending_back.ask(project, actor, review.question, more)
        return _close(review, State.SENT_BACK)


def withdraw(review: Review, actor: User) -> Review:
    with locked(review.project_id) as project:
        review = _still_held(project, review, actor)
        decisions.withdraw(project, actor, review.question)
        return _close(review, State.WITHDRAWN)


def skip(review: Review, actor: User) -> Review:
    """Leave a held question to the other reviewers."""
    with locked(review.project_id) as project:
        return _close(_still_held(project, review, actor), State.SKIPPED)


def undo(review: Review, actor: User) -> Review:
    """Put the question back as it was, and in the reviewer's hands. Its notes are taken back."""
    with locked(review.project_id) as project:
        if not (found := decided(project).filter(pk=review.pk, reviewer=actor).first()):
            raise ValidationError("You have no such decision to undo.")
        question, before = found.question, found.before
        if obstacle := _obstacle_to_undoing(found):
            raise ValidationError(obstacle)
        for note in found.feedback.all():
            notes.take_back(note, actor)
        question.skips.filter(pk__in=before.get("flags", [])).update(flagged=True)
        if found.state == State.SENT_BACK:
            sending_back.cancel(project, actor, question)
        elif found.state != State.SKIPPED:
            decisions.restore(project, actor, question, before["known"], before.get("decisions"))
        found.delete()
        question.refresh_from_db()
        again = hold(project, actor, question, before["shown"])
        assert again, "Nobody else holds it."
        return again


def latest_to_undo(project: Project, reviewer: User) -> Review | None:
    """Return the reviewer's latest decision that can be undone. Changed ones are passed over."""
    own = decided(project).filter(reviewer=reviewer).order_by("-decided_at", "-pk")
    return next((each for each in own.iterator(20) if not _obstacle_to_undoing(each)), None)


def _obstacle_to_undoing(review: Review) -> str:
    question = review.question
    later = question.reviews.filter(pk__gt=review.pk).exclude(state__in=[State.SKIPPED, State.HELD])
    if _facts(question) != review.after or later.exists():
        return f"“{question}” has changed since, so it was left as it is."
    holds = question.reviews.filter(state=State.HELD, expires_at__gt=timezone.now())
    if holds.exclude(reviewer=review.reviewer_id).exists():
        return f"Another reviewer has “{question}” now."
    return ""


def _facts(question: Question) -> dict[str, Any]:
    return {name: getattr(question, name) for name in _FACTS}


def _still_held(project: Project, review: Review, actor: User) -> Review:
    """Return the review, or refuse it if it is lost.

    An expired hold stands until another takes it.
    """
    mine = project.reviews.filter(pk=review.pk, reviewer=actor).select_related("question")
    if not (found := mine.first()):
        raise ValidationError("You no longer hold that question.")
    question = found.question
    if found.state != State.HELD:
        raise ValidationError(f"You have already decided “{question}”. Undo that first.")
    if (question.role, question.known) != (found.before["role"], found.before["known"]):
        raise ValidationError(f"“{question}” was decided elsewhere while you had it open.")
    return found


def _tell_workers(
    project: Project, review: Review, actor: User, right: Values, note: str, to_all: bool
) -> None:
    answers = Answer.objects.to(project, [review.question_id]).filter(worker__user__isnull=False)
    workers = [
        answer.worker
        for answer in answers.select_related("worker")
        if to_all or not values.is_right(project, answer.values, right)
    ]
    if not workers:
        who = "has answered it" if to_all else "answered otherwise"
        fault = f"Your note would reach nobody: no worker with an account {who}."
        raise ValidationError({"note": f"{fault} Nothing is saved yet."})
    for worker in workers:
        notes.write(worker, actor, note, review.question, review)


def _close(review: Review, state: str) -> Review:
    review.question.refresh_from_db()
    review.state, review.decided_at, review.after = state, timezone.now(), _facts(review.question)
    review.save()
    return review
