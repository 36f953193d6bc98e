"""Overruling, withdrawing and putting back a few questions of a locked project at a time.

Each function keeps the counters true without counting the whole project, and the caller saves it.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError

from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.models.questions import Decision
from crowdplatform.projects.money import counters
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.records import one_match

Role = Question.Role
#: A question's id, with its `decisions.FACTS` before a change and after it.
Change = tuple[int, list[Any], list[Any]]


def overrule(project: Project, known: Mapping[int, Values]) -> list[Change]:
    """Add these known values, by question id.

    Gold and withdrawn questions are passed over, as is a value that a question cannot have,
    and a second match of a record that may have only one.
    """

    def change(question: Question, newest: int) -> None:
        given = known[question.pk]
        if question.role != Role.WITHDRAWN and given.keys().isdisjoint(question.gold):
            with suppress(ValidationError):
                _overrule(project, given, question, newest)

    return _only_changed(_change_allowed(project, list(known), change))


def overrule_all(project: Project, ids: Sequence[int], known: Values) -> list[Change]:
    """Give these questions the same known values, even if they are gold or withdrawn.

    It returns a `Change` for each, also for one that had those values already.
    """
    return _change(project, ids, partial(_overrule, project, known))


def _overrule(project: Project, given: Values, question: Question, newest: int) -> None:
    overruled = Decision(gold=False, after=newest, seen=True)
    decisions.give(project, question, given, overruled, replace=False)


def withdraw(project: Project, ids: Sequence[int]) -> list[Change]:
    return _only_changed(_change(project, ids, decisions.set_aside))


def restore(project: Project, changes: Sequence[Change], passes_over: bool = True) -> int:
    """Undo these changes, and return how many. A question that has changed since stays as it is.

    So does one that would give a record a second match, if it `passes_over` those.
    """
    by_id = {pk: (before, after) for pk, before, after in changes}

    def change(question: Question, newest: int) -> None:
        before, after = by_id[question.pk]
        if _facts(question) == after:
            facts = dict(zip(decisions.FACTS, before, strict=True))
            with suppress(ValidationError):  # Its field or its label may be gone.
                values.recheck(project, facts["known"] or {})
                vars(question).update(facts)

    apply = _change_allowed if passes_over else _change
    return len(_only_changed(apply(project, list(by_id), change)))


def _change_allowed(project: Project, ids: Sequence[int], change: decisions.Change) -> list[Change]:
    """Do as `_change`, but pass over any question that would give a record a second match."""
    try:
        return _change(project, ids, change)
    except one_match.SecondMatch as refusal:
        allowed = Question.objects.filter(pk__in=ids).exclude(number__in=refusal.numbers)
        return _change_allowed(project, list(allowed.values_list("pk", flat=True)), change)


def _change(project: Project, ids: Sequence[int], change: decisions.Change) -> list[Change]:
    rows = Question.objects.filter(pk__in=ids, deleted_at=None)
    seen: list[tuple[Question, list[Any]]] = []

    def watched(question: Question, newest: int) -> None:
        seen.append((question, deepcopy(_facts(question))))
        change(question, newest)

    shortfall = counters.shortfall_of(project, rows)
    decisions.apply(project, list(rows.values_list("pk", flat=True)), watched, tells=False)
    project.shortfall += counters.shortfall_of(project, rows) - shortfall
    project.gold_count += sum((q.role == Role.GOLD) - (old[0] == Role.GOLD) for q, old in seen)
    return [(q.pk, before, _facts(q)) for q, before in seen]


def _only_changed(changes: list[Change]) -> list[Change]:
    return [(pk, before, after) for pk, before, after in changes if before != after]


def _facts(question: Question) -> list[Any]:
    return [getattr(question, name) for name in decisions.FACTS]
