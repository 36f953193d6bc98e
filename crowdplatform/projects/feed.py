"""Adding to the feed of a locked project, which is what settles a question and unsettles it.

These functions save the feed's own counters. After taking a result back, the caller recounts.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.utils import timezone

from assignment.content.verdicts import DECIDERS, REQUESTER
from assignment.kinds.kind import Stored
from crowdplatform import background, sql
from crowdplatform.projects import feed_messages
from crowdplatform.projects.fields import values
from crowdplatform.projects.models import Project, Question, Settlement
from crowdplatform.projects.review import blind_labels

BY_REQUESTER = DECIDERS[REQUESTER]
_STEP = 2000


class Result(TypedDict):
    value: Stored
    confidence: float
    decided_by: str


#: By field key.
Frozen = dict[str, Result]


class Decision(NamedTuple):
    question: Question
    reason: Settlement.Reason
    results: Frozen


def settle(project: Project, decisions: Sequence[Decision]) -> None:
    """Freeze these results. The questions must have been read under the lock."""
    if not decisions:
        return
    latest = Settlement.objects.filter(question=OuterRef("pk")).order_by("-number")
    _append(project, decisions).update(
        settlement=Subquery(latest.values("number")[:1]), judged_answers=None
    )


def take_back(project: Project, questions: QuerySet[Question], reason: Settlement.Reason) -> None:
    """Unsettle those of these questions that are settled, and say so in the feed."""
    if project.settled_count:
        for step in _in_steps(questions.filter(settlement__isnull=False)):
            _take_back(project, step, reason)


def reopen(project: Project, questions: QuerySet[Question]) -> None:
    """Give these questions back to the crowd.

    Each needs one more answer before it can settle again.
    """
    if project.settled_count:
        crowds = questions.filter(is_open=True, settlement__isnull=False)
        if project.r_max is not None:
            crowds = crowds.filter(counted_answers__lt=project.r_max)
        crowds.update(wanted_answers=F("counted_answers") + 1)
        take_back(project, questions, Settlement.Reason.REOPENED)


def follow_answers(project: Project, questions: QuerySet[Question]) -> None:
    """Unsettle what the crowd had decided of these questions, whose answers now count otherwise.

    Each settles again without a new answer, if those that count are enough.
    """
    for step in _with_events(project, questions) if project.settled_count else ():
        crowds = [
            question
            for question, event in step
            if question.is_open
            or any(each["decided_by"] != BY_REQUESTER for each in event.results.values())
        ]
        _take_back(project, crowds, Settlement.Reason.REOPENED)


def follow_fields(project: Project, questions: QuerySet[Question]) -> None:
    """Bring these questions' events in line with the fields and their labels, which have changed.

    A result that now reads otherwise is told again, for the same reason. A question that lacks a
    field which is now required of it is unsettled, unless it had settled for want of answers.
    """
    for step in _with_events(project, questions) if project.settled_count else ():
        told_again, reopened, labels = [], [], _labels(project, step)
        for question, event in step:
            asked = _asked(project, event.results)
            results = {key: each for key, each in event.results.items() if key in asked}
            lacks = any(project.fields[key].required for key in asked - results.keys())
            is_full = project.r_max is not None and question.counted_answers >= project.r_max
            told = event.message["values"]
            now, _ = feed_messages.told(project, results, labels.get(question.number))
            if lacks and not (is_full and event.reason == Settlement.Reason.R_MAX):
                reopened.append(question)
            elif any(told.get(key) != value for key, value in now.items()):
                told_again.append(Decision(question, Settlement.Reason(event.reason), results))
        _take_back(project, reopened, Settlement.Reason.REOPENED)
        settle(project, told_again)


def follow_labels(project: Project, questions: QuerySet[Question]) -> None:
    """Send a new event for each settled question whose result a blind label has just changed."""
    for step in _with_events(project, questions) if project.settled_count else ():
        told_again, labels = [], _labels(project, step)
        for question, event in step:
            now, details = feed_messages.told(project, event.results, labels.get(question.number))
            if details != event.message["details"] or any(
                event.message["values"].get(key) != value for key, value in now.items()
            ):
                told_again.append(Decision(question, Settlement.Reason.REQUESTER, event.results))
        settle(project, told_again)


def follow_requester(project: Project, questions: QuerySet[Question]) -> None:
    """Bring the feed in line with these questions' roles and known values, which just changed.

    Where a result needs the crowd's model as well, `results.settling` adds it later.
    """
    if not project.settles or project.state == Project.State.DRAFT:
        return
    take_back(project, questions.filter(role=Question.Role.WITHDRAWN), Settlement.Reason.WITHDRAWN)
    for step in _in_steps(questions.exclude(role=Question.Role.WITHDRAWN)):
        before = dict(in_force(Question.objects.filter(pk__in=[question.pk for question in step])))
        decisions, reopened = [], []
        for question in step:
            old = before.get(question.number)
            if (new := _with_known(project, question, old)) == old:
                continue
            if new is None:
                reopened.append(question)
            else:
                decisions.append(Decision(question, Settlement.Reason.REQUESTER, new))
        _take_back(project, reopened, Settlement.Reason.REOPENED)
        settle(project, decisions)


def in_force(questions: QuerySet[Question]) -> Iterator[tuple[int, Frozen]]:
    """Yield the number and the frozen results of each of these questions that is settled."""
    own = Settlement.objects.filter(project=OuterRef("project"), number=OuterRef("settlement"))
    settled = questions.filter(settlement__isnull=False)
    return settled.values_list("number", Subquery(own.values("results"))).iterator(20_000)


def _with_known(project: Project, question: Question, old: Frozen | None) -> Frozen | None:
    """Return the frozen results with the known values in them, or None if it is not settled."""
    known = question.known or {}
    crowds = {key: each for key, each in (old or {}).items() if each["decided_by"] != BY_REQUESTER}
    new = crowds | {
        key: Result(value=value, confidence=1.0, decided_by=BY_REQUESTER)
        for key, value in known.items()
    }
    asked = _asked(project, new)
    if old is None:
        is_complete = not question.is_open and asked <= known.keys()
        is_settled = project.settle_at is not None and is_complete
    else:
        # An overrule may meet the condition of a field that had no need of a result before.
        newly_needed = {key for key in asked - _asked(project, old) if project.fields[key].required}
        needed = (old.keys() & asked) | newly_needed
        is_settled = needed <= new.keys() and (bool(new) or not old)
    return {key: new[key] for key in new if key in asked} if is_settled else None


def _asked(project: Project, results: Frozen) -> set[str]:
    """Return the keys of the fields that get a result, given these results of the others."""
    asked: set[str] = set()
    for field in project.inferred_fields:
        earlier = {key: results[key]["value"] for key in asked & results.keys()}
        if values.is_asked(project, field, earlier):
            asked.add(field.key)
    return asked


def _labels(project: Project, step: list[tuple[Question, Settlement]]) -> dict[int, values.Values]:
    ids = [question.pk for question, _ in step]
    return blind_labels.by_number(project, Question.objects.filter(pk__in=ids))


def _take_back(project: Project, questions: list[Question], reason: Settlement.Reason) -> None:
    if questions:
        _append(project, [Decision(each, reason, {}) for each in questions]).update(settlement=None)


def _append(project: Project, decisions: Sequence[Decision]) -> QuerySet[Question]:
    now = timezone.now()
    events = [
        Settlement(
            project=project,
            number=number,
            question=question,
            name=question.name,
            reason=reason,
            results=results,
            answers=question.answer_count,
            created_at=now,
        )
        for number, (question, reason, results) in enumerate(decisions, project.last_settlement + 1)
    ]
    feed_messages.compose(project, events)
    Settlement.objects.bulk_create(events)

    replaced = _events_in_force(project, [each.question for each in decisions])
    tally = Counter(project.settled_by_reason)
    tally.update(str(event.reason) for event in events if event.settles)
    tally.subtract(replaced.values_list("reason", flat=True))
    project.settled_by_reason, project.settled_count = dict(+tally), tally.total()
    project.last_settlement += len(decisions)
    sql.update(project, "last_settlement", "settled_count", "settled_by_reason")
    background.wake()
    return Question.objects.filter(pk__in=[each.question.pk for each in decisions])


def _events_in_force(project: Project, questions: Sequence[Question]) -> QuerySet[Settlement]:
    numbers = [question.settlement for question in questions if question.settlement]
    return project.settlements.filter(number__in=numbers)


def _with_events(
    project: Project, questions: QuerySet[Question]
) -> Iterator[list[tuple[Question, Settlement]]]:
    """Yield those that are settled, each with its latest event, a step at a time."""
    for step in _in_steps(questions.filter(settlement__isnull=False)):
        events = {event.question_id: event for event in _events_in_force(project, step)}
        yield [(question, events[question.pk]) for question in step]


def _in_steps(questions: QuerySet[Question]) -> Iterator[list[Question]]:
    ids = list(questions.order_by("number").values_list("pk", flat=True))
    for start in range(0, len(ids), _STEP):
        step = Question.objects.filter(pk__in=ids[start : start + _STEP])
        yield list(step.defer("data", "media").order_by("number"))
