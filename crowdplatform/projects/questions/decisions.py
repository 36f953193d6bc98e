"""What the requester decides: gold and overrules, which go by field, and withdrawals.

`Question.known` and `Question.decisions` are the facts. Whether a question is open, and its role,
follow from those and from the project's fields: see `standing`.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce

from crowdplatform import sql
from crowdplatform.accounts.models import User
from crowdplatform.projects import feed, history
from crowdplatform.projects.fields import against_question, values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Project, Question
from crowdplatform.projects.models.questions import Decision
from crowdplatform.projects.money import counters
from crowdplatform.projects.records import one_match

Role = Question.Role
#: The columns that a decision changes.
FACTS = ("role", "is_open", "known", "decisions")
#: Changes a question in memory. It is also given the id of the question's newest answer, or 0.
Change = Callable[[Question, int], None]
_STEP = 5000


def set_gold(
    project: Project,
    actor: User,
    known: Mapping[int, Values],
    *,
    reviewed: bool = False,
    replace: bool = False,
) -> None:
    """Make fields gold. `known`, by question id, adds to the known values or `replace`s them.

    If they were `reviewed`, that is, picked with their results in view, only later answers are
    marked against them. Correcting a known value keeps the same answers marked.
    """

    def change(question: Question, newest: int) -> None:
        decision = Decision(gold=True, after=newest, seen=reviewed)
        give(project, question, known[question.pk], decision, replace)

    with locked(project.pk) as project:
        apply(project, list(known), change)
        message = f"Made {len(known):,} gold."
        if len(known) == 1:
            question = Question.objects.get(pk__in=known)
            message = f"Made “{question}” gold. {_in_words(project, known[question.pk])}"
        _conclude(project, actor, message)


def overrule(
    project: Project,
    actor: User,
    question: Question,
    known: Values,
    *,
    replace: bool = False,
    keep_gold: bool = False,
) -> None:
    """Fix the results of some fields. Once all required ones are, no more answers are bought.

    A field that is given stops being gold, unless `keep_gold` is set and its value is the same.
    """

    def change(question: Question, newest: int) -> None:
        gold = question.gold if keep_gold else {}
        give(project, question, known, Decision(gold=False, after=newest, seen=True), replace)
        for key, value in question.known.items():
            question.decisions[key]["gold"] |= gold.get(key) == value

    with locked(project.pk) as project:
        apply(project, [question.pk], change)
        message = f"Overruled the result of “{question}”. {_in_words(project, known)}"
        _conclude(project, actor, message)


def withdraw(project: Project, actor: User, question: Question) -> None:
    """Stop handing out a broken question. Its answers and its known values stay."""
    with locked(project.pk) as project:
        apply(project, [question.pk], set_aside)
        _conclude(project, actor, f"Withdrew “{question}”.")


def set_aside(question: Question, newest: int) -> None:
    """Withdraw a question in memory. It is no test of a worker, so its gold becomes overrules."""
    question.role = Role.WITHDRAWN
    for key in question.gold:
        question.decisions[key] = Decision(gold=False, after=newest, seen=True)


def reopen(project: Project, actor: User, question: Question) -> None:
    """Give a question back to the crowd, without its known values.

    A withdrawn question keeps its overrules, if they leave the crowd a field to decide.
    """

    def change(question: Question, newest: int) -> None:
        if question.role != Role.WITHDRAWN or not needs_crowd(project, question.known):
            question.known = question.decisions = None
        question.role = Role.OPEN

    with locked(project.pk) as project:
        feed.reopen(project, Question.objects.filter(project=project, pk=question.pk))
        apply(project, [question.pk], change, tells=False)
        history.log(project, actor, f"Gave “{question}” back to the crowd.")
        counters.recount(project)
        ending.reconsider(project)
        counters.save_revised(project)


def restore(
    project: Project,
    actor: User,
    question: Question,
    known: Values | None,
    made: Mapping[str, Decision] | None,
) -> None:
    """Put back the known values that a question had before a review, and how they were `made`."""

    def change(question: Question, newest: int) -> None:
        overruled = Decision(gold=False, after=newest, seen=True)
        question.role, question.known = Role.OPEN, known
        question.decisions = {key: (made or {}).get(key, overruled) for key in known or ()}

    with locked(project.pk) as project:
        apply(project, [question.pk], change, tells=False)
        history.log(project, actor, f"Undid a review, which gave “{question}” back to the crowd.")
        counters.recount(project)
        ending.reconsider_after_undo(project)
        counters.save_revised(project)


def realign(project: Project) -> None:
    """Work out again what each decided question needs, after the fields or the facts changed.

    The project is locked, and the caller saves it.
    """
    decided = Question.objects.visible(project).filter(known__isnull=False)

    def log_losses(question: Question, newest: int) -> None:
        known = question.known
        if lost := {key: known[key] for key in values.ruled_out(project, known) & known.keys()}:
            what = values.in_words(project, lost)
            history.log(project, None, f"Dropped {what} from “{question}”: it is no longer asked.")

    apply(project, list(decided.values_list("pk", flat=True)), log_losses)
    counters.recount(project)


def standing(project: Project, question: Question) -> tuple[Role, bool]:
    """Return the role that follows from a question's known values, and whether it is open."""
    if question.role == Role.WITHDRAWN:
        return Role.WITHDRAWN, False
    is_open = needs_crowd(project, question.known)
    return Role.GOLD if question.gold else Role.OPEN if is_open else Role.OVERRULED, is_open


def check_agrees(project: Project, shown: Mapping[int, Values]) -> None:
    """Refuse results that a page showed, by question id, if a later decision contradicts them."""
    for question in Question.objects.filter(pk__in=shown, known__isnull=False).only(
        "name", "known"
    ):
        for key in question.known.keys() & shown[question.pk].keys():
            kind = project.fields[key].type
            if kind.text(question.known[key]) != kind.text(shown[question.pk][key]):
                raise ValidationError(_stale(project, question))


def version(question: Question) -> str:
    """Return a digest of what has been decided, for a page to send back to `check_version`."""
    facts = json.dumps([question.role, question.known], sort_keys=True)
    return hashlib.blake2b(facts.encode(), digest_size=8).hexdigest()


def check_version(project: Project, question: Question, seen: str) -> None:
    """Refuse a form that was drawn before the latest decision. The project is locked."""
    question = Question.objects.get(pk=question.pk)
    if version(question) != seen:
        raise ValidationError(_stale(project, question))


def _stale(project: Project, question: Question) -> str:
    now = f" {_in_words(project, question.known)}" if question.known else ""
    return f"Nothing was saved: “{question}” was decided after you loaded the page.{now}"


def dismiss_flags(project: Project, actor: User, question: Question) -> None:
    """Turn a question's flags into plain skips, because it is not broken after all."""
    with locked(project.pk):
        if question.skips.filter(flagged=True).update(flagged=False):
            history.log(project, actor, f"Dismissed the flags on “{question}”.")


def needs_crowd(project: Project, known: Values | None) -> bool:
    """Whether these known values leave the crowd a field that must have a result."""
    return not known or any(field.type.is_inferred for field in values.missing(project, known))


def give(
    project: Project, question: Question, given: Values, decision: Decision, replace: bool
) -> None:
    """Put known values on a question.

    A field that was known already keeps its first decision's time.
    """
    _check(project, given)
    against_question.check(project, question, given)
    try:
        question.known = values.merged(project, question.known or {}, given, replace=replace)
    except ValidationError as error:
        [(key, [reason])] = error.message_dict.items()
        raise ValidationError({key: f"{reason} That rules it out for “{question}”."}) from None
    before = question.decisions or {}
    question.decisions = before | {
        key: before.get(key, decision) | {"gold": decision["gold"]} for key in given
    }
    question.role = Role.OPEN  # This ends a withdrawal. `apply` works out the true role.


def _check(project: Project, stored: Values) -> None:
    values.recheck(project, stored)
    if not stored:
        raise ValidationError("Give the right value of at least one field.")
    for key in stored:
        if not (field := project.fields[key]).type.is_inferred:
            raise ValidationError({key: f"“{field}” gets no result, so it has no right value."})


def apply(project: Project, ids: Sequence[int], change: Change, tells: bool = True) -> None:
    """Change and save these questions of the locked project, and bring the feed in line.

    With `tells`, the log says how many of them the crowd has to answer again.
    """
    reopened = 0
    for start in range(0, len(ids), _STEP):
        step, questions = ids[start : start + _STEP], []
        for question, newest in _with_newest_answer(project, step):
            was_open = question.is_open
            change(question, newest)
            known = values.applicable(project, question.known or {})
            question.known = known or None
            question.decisions = {key: question.decisions[key] for key in known} or None
            question.role, question.is_open = standing(project, question)
            reopened += question.is_open and not was_open
            questions.append(question)
        if len(questions) < len(step):
            raise ValidationError("That is not one of this project's questions.")
        if project.one_each:
            matches = [each.number for each in questions if one_match.is_match(project, each)]
            one_match.check(project, matches, {each.number for each in questions} - set(matches))
        sql.update_all(questions, *FACTS)
        feed.follow_requester(project, Question.objects.filter(pk__in=step))
    if reopened and tells:
        count = f"{reopened:,} question{'s' * (reopened > 1)}"
        history.log(
            project, None, f"A required field is unknown, so {count} went back to the crowd."
        )


def _with_newest_answer(project: Project, ids: Sequence[int]) -> Iterator[tuple[Question, int]]:
    newest = Answer.objects.filter(question=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    found = Question.objects.filter(pk__in=ids, deleted_at=None)
    if not against_question.fields(project):  # Marks are checked against the question's content.
        found = found.only("project", "number", "name", *FACTS)
    for question in found.annotate(newest=Coalesce(Subquery(newest), 0)):
        if question.project_id == project.pk:
            yield question, question.newest


def _conclude(project: Project, actor: User, message: str) -> None:
    history.log(project, actor, message)
    counters.recount(project)
    ending.finish_if_done(project)
    counters.save_revised(project)


def _in_words(project: Project, given: Values) -> str:
    lead = "Its value is" if len(project.fields) == 1 else "Its values are"
    return f"{lead} {values.in_words(project, given)}."
