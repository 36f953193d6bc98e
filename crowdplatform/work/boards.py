"""Each web process's copy of a project's board, kept up to date by folding in new answers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from uuid import UUID

from assignment import Board
from crowdplatform.projects.models import Answer, Project
from crowdplatform.results import snapshots


@dataclass
class LiveBoard:
    #: None until there is a sound snapshot.
    board: Board | None = None
    declined: frozenset[int] = frozenset()
    snapshot_id: UUID | None = None
    last_answer: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


@contextmanager
def current(project: Project) -> Iterator[LiveBoard]:
    """The board with every answer so far. Folding in changes it, so one thread has it at a time."""
    live = _slot(project.pk)
    with live.lock:
        if snapshots.in_force(project).values_list("pk", flat=True).first() != live.snapshot_id:
            _load(live, project)
        if live.board:
            _fold_in(live, live.board, project)
        yield live


@lru_cache(maxsize=32)
def _slot(project_id: int) -> LiveBoard:
    return LiveBoard()


def _load(live: LiveBoard, project: Project) -> None:
    live.board, live.declined, live.snapshot_id = None, frozenset(), None
    stored = snapshots.in_force(project).values_list("pk", "board", "last_answer").first()
    if stored and (arrays := snapshots.opened(stored[0], stored[1])):
        live.board = Board.from_arrays(project.task, arrays)
        live.declined = frozenset(arrays["declined"].tolist())
        live.snapshot_id, _, live.last_answer = stored


def _fold_in(live: LiveBoard, board: Board, project: Project) -> None:
    since = Answer.objects.filter(project=project, number__gt=live.last_answer).values_list(
        "number", "question__number", "worker__number", "label", "confidence"
    )
    if rows := list(since):
        numbers, questions, workers, label_ids, confidences = zip(*rows, strict=True)
        label_number = project.labels.number
        # A label newer than `project` means that this board is about to be replaced.
        if label_number.keys() >= set(label_ids):
            board.add(questions, workers, [label_number[pk] for pk in label_ids], confidences)
            live.last_answer = max(numbers)
