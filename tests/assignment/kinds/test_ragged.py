"""Values that are lists of any length, with the toy kind of spans. Its crowds are simulated."""

import numpy as np
import pytest

from assignment import Answers, Board, fit, tables
from tests.assignment.kinds.toy_spans import SpansTask

TASK = SpansTask(100_000)


def spans(*starts):
    return [(start, start + 1) for start in starts]


def listed(table):
    return [row.tolist() for row in table]


def test_a_ragged_table_is_cleared_overwritten_and_stored_like_any_other():
    table = TASK.table([spans(1, 2), spans(3, 4), spans(5, 6)])  # Equally long rows stay ragged.
    tables.clear(table, np.array([True, False, False]))
    tables.put(table, np.array([1]), TASK.table([spans(7, 8, 9)]))
    expected = [[], [[7, 8], [8, 9], [9, 10]], [[5, 6], [6, 7]]]
    for each, rows in [(table, expected), (table[:1], [[]]), (table[:0], [])]:
        arrays = tables.flattened({"value": each})
        assert all(array.dtype != object for array in arrays.values())
        assert listed(tables.unflattened(arrays)["value"]) == rows
    assert listed(tables.stacked(table, tables.blank(table, 2))) == [*expected, [], []]


def test_a_padded_table_keeps_its_width_when_rows_are_overwritten():
    table = np.array([[1, 2], [3, 4], [5, 6]])
    tables.put(table, np.array([0]), np.array([[7]]))
    tables.put(table, np.array([1]), np.array([[8, 9, -1]]))
    assert table.tolist() == [[7, -1], [8, 9], [5, 6]]


def test_a_value_earns_part_marks_by_fscore():
    given, truth = TASK.table([spans(1, 2, 3), [], []]), TASK.table([spans(3, 4), spans(1), []])
    assert TASK.marks(given, truth) == pytest.approx([0.4, 0, 1])
    assert TASK.audited_truth(given, truth).tolist() == [1, 1, 0]


def test_a_million_marks_take_the_room_of_a_million_marks():
    """A few answers have 1,000 marks. Padding the rest to match would take 30 times the room."""
    rng, n = np.random.default_rng(0), 10_000
    sizes = np.where(np.arange(n) % 100, 28, 1000)
    truth = [rng.choice(TASK.size, size, replace=False) for size in sizes]
    kept = [starts[rng.random(len(starts)) < 0.9] for starts in truth for _ in range(3)]
    items = np.concatenate(kept)[:, None] + np.arange(2)
    assert len(items) > 1_000_000
    rows = np.arange(3 * n)
    coded = Answers(rows // 3, rows % 3, rows, n_questions=n, n_workers=3)
    answers = TASK.answers(coded, tables.ragged(items, list(map(len, kept))))

    fitted = fit(TASK, answers)
    true = tables.ragged(np.concatenate(truth)[:, None] + np.arange(2), sizes)
    assert TASK.score(fitted.beliefs, true) > TASK.marks(answers.given, true[rows // 3]).mean()
    everything = {"open": np.ones(n, bool), "count": answers.count, "r_min": 0}
    arrays = Board.prepare(fitted, answers, "auto", **everything).to_arrays()
    assert sum(array.nbytes for array in arrays.values()) < 3 * items.nbytes

    board, added = Board.from_arrays(TASK, arrays), spans(*range(1000))
    board.add([1], [3], TASK.table([added]), [1])
    assert {*map(tuple, board.beliefs.label[1].tolist())} > {*added}
    assert listed(board.beliefs.label[[0, 2]]) == listed(fitted.beliefs.label[[0, 2]])
