"""Which questions a model worker should be asked next. `policies.asking_models` has the rule."""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from numpy.typing import NDArray

from assignment import constants
from assignment.arrays import Arrays, prefixed, unprefixed
from assignment.policies import asking_models
from assignment.quality import measuring
from crowdplatform.learning import progress
from crowdplatform.projects.models import Answer, Project, Question, Worker
from crowdplatform.results import snapshots

if TYPE_CHECKING:
    from crowdplatform.results.refit.fitting import Fitted

#: A snapshot lists at most this many questions for each model.
LONGEST_QUEUE = 10_000
#: A model is asked this much gold at most, which measures it to within a few points.
MOST_GOLD = 300
_IN_A_QUERY = 500


class State(StrEnum):
    ASK = "ask"
    #: The encoder or a refit has to run before more can be said.
    WAIT = "wait"
    #: Nothing is left, until the project changes.
    DONE = "done"


class Next(NamedTuple):
    #: The questions' numbers, in the order in which to ask them.
    numbers: list[int]
    state: State
    #: The most questions that may still be asked, these included.
    left: int


def next_questions(
    project: Project, worker: Worker, limit: int, skip: Collection[int] = ()
) -> Next:
    """Return up to `limit` questions to put to the model, without those numbered in `skip`."""
    answered = Answer.objects.filter(worker=worker)
    unasked = Question.objects.of(project).filter(~Exists(answered.filter(question=OuterRef("pk"))))
    undecided, asked = unasked.undecided(), answered.count()
    gold = Question.objects.visible(project).filter(role=Question.Role.GOLD).order_by("number")
    first_gold = np.array(gold.values_list("number", flat=True)[:MOST_GOLD], int)
    numbers = _first_among(unasked, first_gold, limit, skip)

    order, room, is_final = _queue(project, worker, asked)
    passed, wanted = {*skip, *numbers}, limit - len(numbers)
    if order is None:
        rest = undecided.order_by("number").values_list("number", flat=True)[: limit + len(passed)]
        sample = measuring.random_order(project.question_count)[: constants.MEASURED]
        order = np.append(sample, np.array(rest, int)[~np.isin(list(rest), sample)])
    found = _first_among(undecided, order, max(wanted, 1), passed)
    numbers += found[: max(min(wanted, room), 0)]
    if not (numbers or found) and is_final:
        return Next([], State.DONE, 0)
    left = max(project.question_total - asked, len(numbers))
    return Next(numbers, State.ASK if numbers else State.WAIT, left)


def _queue(project: Project, worker: Worker, asked: int) -> tuple[NDArray | None, int, bool]:
    """Return the questions in order, how many may be asked now, and whether no more will follow.

    The order is None where the model is to be asked everything.
    """
    state = progress.read(project).state
    if state in (progress.State.OFF, progress.State.STOPPED):
        return None, project.question_count, True
    if asked < constants.FIRST_MODEL_ROUND:
        return None, constants.FIRST_MODEL_ROUND - asked, True
    stored = snapshots.in_force(project).values_list("pk", "workers", "revision").first()
    arrays = (stored and snapshots.opened(*stored[:2])) or {}
    own = unprefixed(_prefix(worker.number), arrays)
    if not (stored and own) or state != progress.State.READY:
        return np.empty(0, int), 0, False
    seen = int(own["seen"])
    room = seen + asking_models.allowance(seen) - asked
    return own["queue"], room, stored[2] == project.revision and seen >= asked


def _first_among(
    questions: QuerySet[Question], order: NDArray, count: int, skip: Collection[int]
) -> list[int]:
    """Return the first `count` numbers in `order` that are among the questions."""
    order, found = order[~np.isin(order, list(skip))], []
    for start in range(0, len(order), _IN_A_QUERY):
        some = order[start : start + _IN_A_QUERY].tolist()
        present = set(questions.filter(number__in=some).values_list("number", flat=True))
        found += [number for number in some if number in present]
        if len(found) >= count:
            break
    return found[:count]


def queues(project: Project, fitted: "Mapping[str, Fitted]") -> Arrays:
    """Return each model's queue and its number of answers so far, for the snapshot to hold."""
    whole = fitted[project.main_field.key].evidence.whole
    answers = whole.everything
    arrays: Arrays = {}
    if not (project.learn and answers.machine.any()):
        return arrays
    bar = max(project.settle_at or 0, project.target_quality or 0)
    fits, is_unsure = [], np.zeros(answers.n_questions, bool)
    for each in fitted.values():
        if each.field.type.is_inferred and each.field.weight > 0:
            fits.append(each.fit)
            applies = each.reported.has_result | (not each.field.shown_if)
            is_unsure |= asking_models.unsure(each.fit, bar) & applies
    if not fits:
        is_unsure[:] = True
    for number in np.flatnonzero(answers.machine).tolist():
        own, wanted = answers.question[answers.worker == number], whole.with_room(None)
        wanted[own] = False
        queue = asking_models.ranked(fits, wanted, is_unsure, LONGEST_QUEUE).astype(np.int32)
        arrays |= prefixed(_prefix(number), {"queue": queue, "seen": np.array(len(own))})
    return arrays


def _prefix(worker: int) -> str:
    """The snapshot's other prefixes are fields' keys, which hold no space."""
    return f"model {worker}"
