"""Each web process's copy of a project's board, kept up to date by folding in new answers."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from uuid import UUID

from assignment.boards.form_board import FormBoard
from crowdplatform.projects import selectors
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Field, Project
from crowdplatform.results import snapshots


@dataclass
class LiveBoard:
    #: None until there is a sound snapshot.
    board: FormBoard | None = None
    declined: frozenset[int] = frozenset()
    snapshot_id: UUID | None = None
    last_answer: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


@contextmanager
def current(project: Project) -> Iterator[LiveBoard]:
    """Yield the board with every answer so far folded in. Only one thread has it at a time."""
    live = _slot(project.pk, project.arm)
    with live.lock:
        if snapshots.latest_id(project) != live.snapshot_id:
            _load(live, project)
        if live.board:
            _fold_in(live, live.board, project)
        yield live


@lru_cache(maxsize=64)
def _slot(project_id: int, arm: str) -> LiveBoard:
    return LiveBoard()


def _load(live: LiveBoard, project: Project) -> None:
    live.board, live.declined, live.snapshot_id = None, frozenset(), None
    if stored := snapshots.read_part(snapshots.in_force(project), snapshots.BOARD):
        snapshot_id, last_answer, arrays = stored
        tasks = {field.key: field.task for field in project.fitted_fields}
        live.board = FormBoard.from_arrays(tasks, arrays)
        live.declined = frozenset(arrays["declined"].tolist())
        live.snapshot_id, live.last_answer = snapshot_id, last_answer


def _fold_in(live: LiveBoard, board: FormBoard, project: Project) -> None:
    if project.arm:
        since = selectors.bought_after(project.pk, project.arm, live.last_answer)
    else:
        since = selectors.answers_after(project.pk, live.last_answer)
    if since:
        numbers, questions, workers, answers, confidences = zip(*since, strict=True)
        values = {field.key: _numeric(field, answers) for field in project.fitted_fields}
        board.add(questions, workers, values, confidences)
        live.last_answer = numbers[-1]


def _numeric(field: Field, answers: Sequence[Values]) -> list[Any]:
    """Return the answers' values for the maths.

    A label that is newer than the field counts as no value, since the board is about to be
    replaced.
    """
    return [field.type.numeric(each[field.key]) if field.key in each else None for each in answers]
