"""Overruling, relabelling or withdrawing a selection of questions, and undoing that.

An edit is stored first, and then carried out in short steps, each of which records what it changed.
So workers hardly wait for it, a crash only delays it, and it can be undone even half way.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from numpy.typing import ArrayLike

from assignment.kinds.kind import Stored
from crowdplatform import background
from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import BulkEdit, BulkEditPart, Field, Project, Question
from crowdplatform.projects.money import counters
from crowdplatform.projects.questions import bulk_decisions
from crowdplatform.projects.records import one_match
from crowdplatform.projects.steps import Steps
from crowdplatform.results.reading import Results

Action, State = BulkEdit.Action, BulkEdit.State
#: A request does an edit of up to this many questions itself. The job does a larger one.
AT_ONCE = 2000


class _OvertakenError(Exception):
    """An undo, or another process, has moved the edit on since it was read."""


def start(
    project: Project,
    actor: User,
    action: str,
    numbers: ArrayLike,
    field: Field,
    *,
    value: Stored | None = None,
    shown: Mapping[int, Stored] | None = None,
) -> BulkEdit:
    """Begin an edit of the questions with these numbers, and return it.

    A relabelling takes its `value`. An overrule takes the results that were `shown`, by question
    number, or else each question's result when the edit comes to it.
    """
    _check(action, field, value)
    is_selected = np.zeros(project.question_count, bool)
    is_selected[np.asarray(numbers, int)] = True
    if not is_selected.any():
        raise ValidationError("No question is selected.")
    if project.one_each and {field.key: value} == one_match.value(project, one_match.SAME):
        one_match.check(project, np.flatnonzero(is_selected).tolist())
    with locked(project.pk):
        edit = project.bulk_edits.create(
            actor=actor,
            action=action,
            field="" if action == Action.WITHDRAW else field.key,
            value=value,
            value_text="" if value is None else field.type.text(value),
            shown=shown,
            selection=np.packbits(is_selected).tobytes(),
            numbering=project.numbering,
            selected=int(is_selected.sum()),
        )
        background.wake()
    return _finished_if_small(edit, edit.selected)


def _check(action: str, field: Field, value: Stored | None) -> None:
    if action != Action.WITHDRAW and not field.type.is_inferred:
        raise ValidationError({"field": f"“{field}” gets no result, so it has no right value."})
    if action == Action.RELABEL and field.type.reads_question:
        reason = (
            f"The values of “{field}” point at places in one question, so many cannot share one."
        )
        raise ValidationError({"value": reason})
    if action == Action.RELABEL and value is None:
        raise ValidationError({"value": "Choose the value to relabel them as."})
    if action != Action.RELABEL and value is not None:
        raise ValidationError({"value": "Only relabelling takes a value."})


def undo(edit: BulkEdit, actor: User) -> BulkEdit:
    """Stop an edit, and put back what it changed. Undoing it again changes nothing."""
    with locked(edit.project_id) as project:
        edit.refresh_from_db()
        if edit.state in (State.RUNNING, State.DONE):
            edit.state = State.UNDOING
            edit.save(update_fields=["state"])
            changed = _questions(edit.changed)
            history.log(project, actor, f"Undid bulk edit {edit.pk}, which had changed {changed}.")
            background.wake()
    return _finished_if_small(edit, edit.changed)


def _finished_if_small(edit: BulkEdit, size: int) -> BulkEdit:
    if size <= AT_ONCE:
        run(edit.pk)
        edit.refresh_from_db()
    return edit


def in_words(edit: BulkEdit) -> str:
    """Return what the edit has done so far, as a sentence or two."""
    done = {
        Action.OVERRULE: f"Overruled {_questions(edit.changed)}, keeping each result as it was.",
        Action.RELABEL: f"Relabelled {_questions(edit.changed)} as “{edit.value_text}”.",
        Action.WITHDRAW: f"Withdrew {_questions(edit.changed)}.",
    }[Action(edit.action)]
    if passed := edit.reached - edit.changed:
        was = "was" if passed == 1 else "were"
        why = {
            Action.OVERRULE: f"had no result, or {was} already overruled, gold or withdrawn",
            Action.RELABEL: f"already had that value from you, or {was} gold or withdrawn",
            Action.WITHDRAW: f"{was} already withdrawn",
        }[Action(edit.action)]
        if edit.project.one_each and edit.action != Action.WITHDRAW:
            why += ", or would have given a record a second match"
        done += f" Passed over {passed:,} that {why}."
    if edit.state == State.DONE and edit.reached < edit.selected:
        done += f" It stopped {edit.selected - edit.reached:,} short, as an import was undone."
    return done


def _questions(count: int) -> str:
    return f"{count:,} question{'s' * (count != 1)}"


def due() -> QuerySet[BulkEdit]:
    return BulkEdit.objects.filter(state__in=[State.RUNNING, State.UNDOING])


def run(edit_id: int) -> None:
    """Carry an edit or its undoing to the end. Several processes can do so at once."""
    while edit := due().filter(pk=edit_id).select_related("project").first():
        with suppress(_OvertakenError):
            if edit.state == State.RUNNING:
                _go_on(edit)
            else:
                _hand_on_to_later_edits(edit)
                while due().filter(pk=edit_id).exists():
                    _take_back_a_part(edit)


def _go_on(edit: BulkEdit) -> None:
    """Apply the edit to its next questions, or end it if there are none."""
    selected = np.flatnonzero(np.unpackbits(np.frombuffer(edit.selection, np.uint8)))
    numbers = selected[edit.reached : edit.reached + AT_ONCE].tolist()
    if not numbers or edit.project.numbering != edit.numbering:
        return _end(edit)
    found = Question.objects.filter(project=edit.project, number__in=numbers).only("number")
    ids, wanted = {each.number: each.pk for each in found}, _wanted(edit, list(found))

    def step(project: Project, some: Sequence[int]) -> None:
        _check_unmoved(edit)
        if project.numbering != edit.numbering:
            raise _OvertakenError
        if edit.action == Action.WITHDRAW:
            changes = bulk_decisions.withdraw(project, [ids[n] for n in some if n in ids])
        else:
            known = {ids[n]: {edit.field: wanted[n]} for n in some if n in wanted}
            changes = bulk_decisions.overrule(project, known)
        edit.reached, edit.changed = edit.reached + len(some), edit.changed + len(changes)
        edit.save(update_fields=["reached", "changed"])
        if changes:
            edit.parts.create(changes=changes)
            ending.finish_if_done(project)
            counters.save_revised(project)

    return Steps(edit.project_id).write(numbers, step)


def _wanted(edit: BulkEdit, questions: list[Question]) -> dict[int, Stored]:
    """Return the value that each question is to have, by number. It is read outside the lock."""
    field = edit.project.fields.get(edit.field)
    if field is None or not questions:
        return {}
    if edit.action == Action.RELABEL:
        return {question.number: edit.value for question in questions}
    if edit.shown is not None:
        results = [edit.shown.get(str(question.number)) for question in questions]
    else:
        reported = Results(edit.project, field).of(questions)
        results = [reported.stored(row) for row in range(len(questions))]
    kind = field.type
    return {
        # Each span or box of a result has a confidence. Reading it back in drops that.
        question.number: kind.clean(kind.public(result)) if kind.reads_question else result
        for question, result in zip(questions, results, strict=True)
        if result is not None
    }


def _check_unmoved(edit: BulkEdit) -> None:
    if not BulkEdit.objects.filter(pk=edit.pk, state=State.RUNNING, reached=edit.reached).exists():
        raise _OvertakenError


def _end(edit: BulkEdit) -> None:
    with locked(edit.project_id) as project:
        _check_unmoved(edit)
        edit.state, edit.selection, edit.shown = State.DONE, b"", None
        edit.save(update_fields=["state", "selection", "shown"])
        history.log(project, edit.actor, f"{in_words(edit)} That is bulk edit {edit.pk}.")


def _hand_on_to_later_edits(edit: BulkEdit) -> None:
    """Make undoing a later edit of the same questions go back to before this one.

    This edit's undo leaves those questions alone. Without this, undoing the later edit would bring
    back a change that nothing could undo any more.
    """
    later = BulkEditPart.objects.filter(edit__project=edit.project_id, edit__gt=edit.pk)
    if not (later_ids := list(later.values_list("pk", flat=True))):
        return
    own = {
        pk: (before, after)
        for part in edit.parts.iterator(chunk_size=10)
        for pk, before, after in part.changes
    }
    for part_id in later_ids:
        with locked(edit.project_id):
            for part in later.filter(pk=part_id):
                part.changes = [
                    (pk, own[pk][0] if pk in own and own[pk][1] == before else before, after)
                    for pk, before, after in part.changes
                ]
                part.save(update_fields=["changes"])


def _take_back_a_part(edit: BulkEdit) -> None:
    with locked(edit.project_id) as project:
        edit.refresh_from_db(fields=["restored"])
        if part := edit.parts.order_by("pk").last():
            edit.restored += bulk_decisions.restore(project, part.changes)
            part.delete()
            ending.reconsider_after_undo(project)
            counters.save_revised(project)
        else:
            edit.state = State.UNDONE
        edit.save(update_fields=["restored"] if part else ["state"])
