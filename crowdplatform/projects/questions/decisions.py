"""Questions that the requester has decided: gold, overruled or withdrawn."""

import json
from collections import defaultdict
from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db.models import BigIntegerField, Case, F, OuterRef, Subquery, When

from crowdplatform.accounts.models import User
from crowdplatform.projects import feed, history
from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Project, Question
from crowdplatform.projects.money import counters

_STEP = 5000


def set_gold(
    project: Project,
    actor: User,
    known: Mapping[int, Values],
    *,
    reviewed: bool = False,
    replace: bool = False,
) -> None:
    """Make questions gold. `known`, by question id, adds to their values or `replace`s them.

    If they were `reviewed`, that is, picked with their results in view, only later answers to them
    are marked against it. Correcting a known value keeps the same answers marked.
    """
    message = f"Made {len(known):,} gold."
    _settle(project, actor, Question.Role.GOLD, known, message, reviewed, replace)


def overrule(
    project: Project, actor: User, question: Question, known: Values, *, replace: bool = False
) -> None:
    """Fix the results of some fields. Once all required ones are, no more answers are bought."""
    message = f"Overruled the result of “{question}”."
    _settle(project, actor, Question.Role.OVERRULED, {question.pk: known}, message, True, replace)


def withdraw(project: Project, actor: User, question: Question) -> None:
    """Stop handing out a broken question. Its answers stay."""
    _settle(project, actor, Question.Role.WITHDRAWN, {question.pk: None}, f"Withdrew “{question}”.")


def reopen(project: Project, actor: User, question: Question) -> None:
    message = f"Gave “{question}” back to the crowd."
    _settle(project, actor, Question.Role.OPEN, {question.pk: None}, message)


def dismiss_flags(project: Project, actor: User, question: Question) -> None:
    """The question is not broken after all. Its flags become plain skips."""
    with locked(project.pk):
        if question.skips.filter(flagged=True).update(flagged=False):
            history.log(project, actor, f"Dismissed the flags on “{question}”.")


def _settle(
    project: Project,
    actor: User,
    role: Question.Role,
    known: Mapping[int, Values | None],
    message: str,
    reviewed: bool = False,
    replace: bool = False,
) -> None:
    ids = list(known)
    with locked(project.pk) as project:
        for start in range(0, len(ids), _STEP):
            step = {pk: known[pk] for pk in ids[start : start + _STEP]}
            questions = Question.objects.filter(project=project, pk__in=step)
            if role == Question.Role.OPEN:
                feed.reopen(project, questions)
            _store(project, role, step, reviewed, replace)
            feed.follow_requester(project, questions)
        if len(ids) == 1:
            if role == Question.Role.GOLD:
                message = f"Made “{Question.objects.get(pk=ids[0])}” gold."
            if given := known[ids[0]]:
                lead = "Its label is " if project.is_plain else ""
                message += f" {lead}{values.in_words(project, given)}."
        history.log(project, actor, message)
        counters.recount(project)
        if role == Question.Role.OPEN:
            ending.reconsider(project)
        else:
            ending.finish_if_done(project)
        counters.save_revised(project)


def _store(
    project: Project,
    role: Question.Role,
    known: dict[int, Values | None],
    reviewed: bool,
    replace: bool,
) -> None:
    """With one statement for each distinct set of values."""
    present = Question.objects.filter(pk__in=known, deleted_at=None)
    found = present.values_list("pk", "project", "known")
    alike = defaultdict(list)
    for pk, project_id, before in found:
        if project_id == project.pk:
            given, kept = known[pk], {} if replace else before or {}
            alike[json.dumps(given and kept | given)].append(pk)
    if sum(map(len, alike.values())) < len(known):
        raise ValidationError("That is not one of this project's questions.")
    for text, ids in alike.items():
        questions = Question.objects.filter(pk__in=ids)
        if (stored := json.loads(text)) is None:
            questions.update(role=role, known=None, last_reviewed=None)
            continue
        _check(project, stored)
        is_partial = any(field.type.is_inferred for field in values.missing(project, stored))
        own = Question.Role.OPEN if role == Question.Role.OVERRULED and is_partial else role
        questions.update(role=own, known=stored, last_reviewed=_last_reviewed(reviewed))


def _check(project: Project, stored: Values) -> None:
    values.recheck(project, stored)
    if not stored:
        raise ValidationError("Give the right value of at least one field.")
    for key in stored:
        if not (field := project.fields[key]).type.is_inferred:
            raise ValidationError({key: f"“{field}” gets no result, so it has no right value."})


def _last_reviewed(reviewed: bool) -> Case:
    """It is set when a question first gets a known value, and a correction leaves it alone."""
    newest = Answer.objects.filter(question=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    return Case(
        When(known__isnull=False, then=F("last_reviewed")),
        default=Subquery(newest) if reviewed else None,
        output_field=BigIntegerField(),
    )
