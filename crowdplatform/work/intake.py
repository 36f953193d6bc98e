"""Taking a HIT in. The first submit is final, and any repeat of it succeeds and changes nothing."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from crowdplatform import background, sql
from crowdplatform.projects import feed, notices, selectors
from crowdplatform.projects.arms import books
from crowdplatform.projects.fields import against_question, sides, values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import (
    Answer,
    DiscardedAnswer,
    Hit,
    Project,
    Question,
    Skip,
    Worker,
)
from crowdplatform.projects.money import counters
from crowdplatform.projects.questions import content
from crowdplatform.projects.review import auditing, blind_labels
from crowdplatform.work.assigning import eligibility, handout, quiz
from crowdplatform.work.holds import Claim


@dataclass(frozen=True)
class Response:
    #: As stored, but with any compared columns as the HIT shows them. None skips the question.
    values: Values | None
    confidence: float | None = None
    #: The question is broken. The API allows an answer too.
    flagged: bool = False
    note: str = ""


def submit(hit: Hit, responses: Mapping[str, Response]) -> Hit:
    """Store a HIT's responses, which go by key, and return it with each question's outcome.

    A question that has no response counts as returned. The HIT's project and worker are as the
    submit left them.
    """
    with locked(hit.project_id) as project:
        now = timezone.now()
        hit = selectors.hit.get(hit.pk)
        hit.project = project
        if hit.state == Hit.State.SUBMITTED:
            return hit
        if hit.state == Hit.State.RETURNED:
            raise ValidationError(_("This HIT was returned, so it cannot be submitted any more."))
        checked = _checked(project, hit, responses)
        if hit.state == Hit.State.LAPSED:
            hit.outcomes = [Hit.Outcome.NOT_NEEDED] * len(hit.questions)
            return hit
        numbers = dict(zip(hit.keys, hit.questions, strict=True))
        given = {
            number: _as_meant(project, checked[key]) if hit.is_swapped(number) else checked[key]
            for key, number in numbers.items()
            if key in responses
        }
        if hit.worker_id:
            hit.worker = selectors.worker.get(hit.worker_id)
            outcomes = _take_work(project, hit, hit.worker, given, now)
        else:
            outcomes = _take_audit(project, hit, given)
        hit.outcomes = [outcomes.get(number, Hit.Outcome.RETURNED) for number in hit.questions]
        hit.state, hit.closed_at = Hit.State.SUBMITTED, now
        hit.digest = digest(responses)
        sql.update(hit, "state", "closed_at", "outcomes", "digest")
        background.wake()
    return hit


def digest(responses: Mapping[str, Response]) -> str:
    """Return a digest that tells a repeat of a submit from one with other answers."""
    return hashlib.blake2b(repr(sorted(responses.items())).encode(), digest_size=8).hexdigest()


def give_back(hit: Hit) -> None:
    """Free a HIT's holds. Its questions may be offered to the worker again.

    Returning the quiz uses up the one try.
    """
    with locked(hit.project_id):
        unfinished = Hit.objects.filter(pk=hit.pk).unsent()
        was_returned = unfinished.update(state=Hit.State.RETURNED, closed_at=timezone.now())
        if was_returned and hit.kind == Hit.Kind.QUIZ:
            Worker.objects.filter(hits=hit, passed_quiz=None).update(passed_quiz=False)


def _checked(project: Project, hit: Hit, responses: Mapping[str, Response]) -> dict[str, Response]:
    """Return the responses as they are to be stored, or refuse them."""
    if not responses.keys() <= set(hit.keys):
        raise ValidationError("One of the keys is not of this HIT.")
    removed, numbers = hit.removed, dict(zip(hit.keys, hit.questions, strict=True))
    # An answer to a question that has since been corrected is paid for, and then discarded.
    shown = against_question.load(project, "number", {*hit.questions} - {*(hit.outdated or ())})
    checked = dict(responses)
    for key, response in responses.items():
        if response.values is not None and key not in removed:
            values.check_answer(project, response.values, hit)
            if cells := shown.get(numbers[key]):
                against_question.check_cells(project, cells, response.values)
                anchored = against_question.anchored(project, cells, response.values)
                checked[key] = replace(response, values=anchored)
        if response.confidence is not None and not 0 <= response.confidence <= 1:
            raise ValidationError("A confidence is a number from 0 to 1.")
        if hit.kind == Hit.Kind.AUDIT and (response.flagged or response.note):
            raise ValidationError("An audit takes no flags or notes.")
    return checked


def _as_meant(project: Project, swapped: Response) -> Response:
    """Turn back a response to swapped columns. A skip keeps no HIT to tell its order by, so its
    note gets the key to its letters now.
    """
    if swapped.values is not None:
        return replace(swapped, values=sides.turned(project, swapped.values))
    columns = content.compared(project)
    return replace(swapped, note=sides.with_key(project, swapped.note, columns and columns[::-1]))


def _take_work(
    project: Project, hit: Hit, worker: Worker, given: dict[int, Response], now: datetime
) -> dict[int, str]:
    """Store and pay for a worker's responses, and return the outcomes.

    Both go by question number.
    """
    # After a late submit, a question can be in two of a worker's HITs.
    unmet = {q: given[q.number] for q in eligibility.unmet_among(worker, list(given))}
    outdated = set(hit.outdated or ())
    for question in [q for q in unmet if q.number in outdated]:
        if unmet[question].values is None or not hit.is_held(now):  # No pay was promised.
            del unmet[question]
    skipped = {q: response for q, response in unmet.items() if response.values is None}
    labelled = [question for question in unmet if question not in skipped]
    claim = Claim.of(project, worker, hit, now)
    buyers = claim.acceptable(labelled)
    kept = {question: unmet[question] for question in buyers}

    passes = {q: response for q, response in unmet.items() if q in skipped or response.flagged}
    _store_skips(worker, passes)
    if kept:
        _store(project, worker, hit, kept, now)
        books.record_submit(project, hit, buyers)
        ending.finish_if_done(project)
        sql.update(
            project, "last_answer", "discarded_count", "spent", "shortfall", "state", "ending"
        )
    if hit.kind == Hit.Kind.QUIZ:
        worker.quiz_count += len(kept)
        if worker.passed_quiz is None:
            said = {number: response.values for number, response in given.items()}
            marked = [q for q in handout.questions_of(hit) if q.number not in outdated]
            worker.passed_quiz = quiz.passes(project, marked, said)
    if kept:
        worker.answer_count += len(kept)
        worker.earned += hit.price * len(kept)
        seconds = (min(now, hit.expires_at) - hit.created_at).total_seconds()
        # An unpaid HIT can be renewed after a night away, which was no work.
        worker.seconds_worked += seconds if project.paid else min(seconds, project.hit_seconds)
    worker.skip_count += len(passes)
    worker.last_seen_at = now
    counted = ("answer_count", "quiz_count", "skip_count", "earned", "seconds_worked")
    sql.update(worker, *counted, "last_seen_at", "passed_quiz")
    claim.trim_newer_hit(list(kept))
    return (
        dict.fromkeys(given, Hit.Outcome.NOT_NEEDED)
        | {question.number: Hit.Outcome.SKIPPED for question in skipped}
        | {question.number: Hit.Outcome.KEPT for question in kept}
    )


def _store_skips(worker: Worker, skipped: dict[Question, Response]) -> None:
    sql.insert(
        Skip(worker=worker, question=question, flagged=response.flagged, note=response.note[:500])
        for question, response in skipped.items()
    )


def _store(
    project: Project, worker: Worker, hit: Hit, kept: dict[Question, Response], now: datetime
) -> None:
    numbers = {question: number for number, question in enumerate(kept, project.last_answer + 1)}
    current = {q: said for q, said in kept.items() if q.number not in (hit.outdated or ())}
    sql.insert(
        DiscardedAnswer(project=project, worker=worker, hit=hit, number=number, price=hit.price)
        for question, number in numbers.items()
        if question not in current
    )
    sql.insert_copies(
        Answer(project=project, worker=worker, hit=hit, price=hit.price, created_at=now),
        ("question", "number", "values", "confidence", "note", "suggestion"),
        [
            (
                *(q.pk, numbers[q], json.dumps(said.values), said.confidence, said.note[:500]),
                json.dumps(shown) if (shown := hit.suggestion(q.number)) else None,
            )
            for q, said in current.items()
        ],
    )
    # A HIT from before a field was required may leave it blank.
    complete = [q for q, said in current.items() if project.is_complete(said.values or ())]
    counted = [] if worker.left_out else complete
    project.shortfall -= sum(q.is_undecided and q.counted_answers < project.r_min for q in counted)
    was_low = notices.is_budget_low(project)
    for question in current:
        question.answer_count += 1
    for question in counted:
        question.counted_answers += 1
    sql.update_all(list(current), "answer_count", "counted_answers")

    project.last_answer += len(kept)
    project.discarded_count += len(kept) - len(current)
    project.spent += hit.price * len(kept)
    notices.post_if_budget_fell(project, was_low)


def _take_audit(project: Project, hit: Hit, given: dict[int, Response]) -> dict[int, str]:
    """Store an auditor's labels: for the audit where it waits for them, and else for the
    guarantees.
    """
    outcomes = dict.fromkeys(given, str(Hit.Outcome.NOT_NEEDED))
    current = given.keys() - set(hit.outdated or ())
    questions = Question.objects.visible(project).filter(number__in=current)
    for question in questions.only("number"):
        said = given[question.number].values
        waiting = project.audit_labels.filter(auditing.WAITING, question=question)
        if waiting.update(
            values=said, skipped=said is None, auditor=hit.auditor_id
        ) or blind_labels.take_for_guarantees(project, question, said):
            outcomes[question.number] = Hit.Outcome.SKIPPED if said is None else Hit.Outcome.KEPT
    feed.follow_labels(project, questions)
    counters.save_revised(project)
    return outcomes
