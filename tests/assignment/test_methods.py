"""What must hold for every inference method."""

import io
import tracemalloc

import numpy as np
import pytest

from assignment import METHODS, Answers, Fit, InputError, Task, Tree, check, fit, score
from tests.assignment.crowds import PETS, listed, simulated

TASKS = {
    "two labels": Task(Tree.flat(2)),
    "fscore": Task(Tree.flat(3), "fscore", target=1),
    "more labels than a row keeps": Task(Tree.flat(20)),
    "coherence": Task(PETS, "coherence"),
    "a subtree's fscore": Task(PETS, "fscore", target=1),
    "two roots": Task(Tree([2, 2, -1, -1, 3]), "hit-rate"),
}
DEGENERATE = {
    "no answers": [],
    "one worker": [(0, 0, 0), (1, 0, 1)],
    "all alike": [(question, worker, 1) for question in range(3) for worker in range(3)],
    "1,000 on one question": [(0, worker, int(worker % 10 > 0)) for worker in range(1000)],
    "no confidence at all": [(0, 0, 0, 0.0), (0, 1, 1, 0.0)],
}

every_method = pytest.mark.parametrize("method", METHODS)
every_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


def assert_sound(beliefs, tree):
    assert np.isfinite(beliefs.probability).all()
    assert beliefs.probability.min() >= 0
    total = beliefs.probability.sum(axis=1)
    assert total.max() < 1 + 1e-6
    if beliefs.label.shape[1] >= tree.size or tree.size <= 8:
        assert total == pytest.approx(1, abs=1e-6)
    assert all(len(set(row)) == len(row) for row in beliefs.label.tolist())
    assert ((beliefs.result >= 0) & (beliefs.result < tree.size)).all()
    assert ((beliefs.confidence >= 0) & (beliefs.confidence <= 1 + 1e-9)).all()


@every_method
@every_task
def test_beliefs_are_sound_and_ignore_the_order_of_rows(method, task):
    for seed in range(2):
        answers, _ = simulated(task.tree, n_questions=20, per_question=2 + seed, seed=seed)
        shuffled = answers.take(np.random.default_rng(seed).permutation(len(answers)))
        first, second = (fit(task, rows, method).beliefs for rows in (answers, shuffled))
        assert_sound(first, task.tree)
        assert first.result.tolist() == second.result.tolist()
        assert first.confidence == pytest.approx(second.confidence, abs=1e-6)


@every_method
@pytest.mark.parametrize("rows", DEGENERATE.values(), ids=DEGENERATE)
@pytest.mark.parametrize("name", ["two labels", "fscore", "coherence"])
def test_degenerate_answers_give_sound_beliefs(method, rows, name):
    fitted = fit(TASKS[name], listed(rows, n_questions=4), method)
    assert_sound(fitted.beliefs, TASKS[name].tree)
    assert ((fitted.worker_accuracy >= 0) & (fitted.worker_accuracy <= 1)).all()


@every_method
@pytest.mark.parametrize("tree", [Tree.flat(1), Tree([-1, 0])], ids=["one label", "one leaf"])
def test_a_single_possible_label_is_the_result(method, tree):
    leaf = tree.leaves[0]
    beliefs = fit(Task(tree), listed([(0, 0, leaf), (0, 1, leaf)]), method).beliefs
    assert_sound(beliefs, tree)
    assert beliefs.result.tolist() == [leaf]


@every_method
@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("case", ["one worker", "all alike", "1,000 on one question"])
def test_plain_answers_give_the_plain_result(method, size, case):
    answers = listed(DEGENERATE[case])
    expected = [0, 1] if case == "one worker" else [1] * answers.n_questions
    assert fit(Task(Tree.flat(size)), answers, method).beliefs.result.tolist() == expected


@every_method
def test_a_tie_goes_to_the_first_label_with_low_confidence(method):
    for rows in ([(0, 0, 0), (0, 1, 1)], [(0, 0, 1), (0, 1, 0)]):
        beliefs = fit(TASKS["two labels"], listed(rows), method).beliefs
        assert beliefs.result.tolist() == [0]
        assert beliefs.confidence[0] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("mv", "mwc")])
def test_learning_who_is_reliable_beats_counting(method):
    task = Task(Tree.flat(3))
    answers, truth = simulated(task.tree, 300, 5, accuracy=(0.95, 0.9, 0.8, 0.1, 0.1, 0.1))
    fitted = fit(task, answers, method)
    counted = fit(task, answers, "mv").beliefs.result
    assert score(task, fitted.beliefs.result, truth) > score(task, counted, truth) + 0.03
    assert fitted.worker_accuracy[:3].min() > fitted.worker_accuracy[3:].max()


@every_method
@every_task
def test_a_stored_model_rescores_any_questions_as_the_fit_did(method, task):
    answers, _ = simulated(task.tree, n_questions=12)
    fitted, file = fit(task, answers, method), io.BytesIO()
    np.savez(file, **fitted.to_arrays())
    file.seek(0)
    stored, some = Fit.from_arrays(task, dict(np.load(file))), np.array([7, 2, 9])
    again = stored.infer(answers.select(some))
    assert again.result.tolist() == fitted.beliefs.result[some].tolist()
    assert again.confidence == pytest.approx(fitted.beliefs.confidence[some], abs=1e-5)
    assert_sound(stored.infer(listed([(0, 99, 1)])), task.tree)


@every_method
@pytest.mark.parametrize("name", ["fscore", "coherence", "more labels than a row keeps"])
def test_a_known_label_is_the_result_whatever_the_answers(method, name):
    tree = TASKS[name].tree
    known = [tree.size - 1, 2, -1]
    beliefs = fit(TASKS[name], listed(DEGENERATE["all alike"], known=known), method).beliefs
    assert_sound(beliefs, tree)
    assert beliefs.result[:2].tolist() == known[:2]
    assert beliefs.confidence[:2].tolist() == [1, 1]


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("mv", "mwc")])
def test_known_labels_expose_a_majority_that_is_wrong(method):
    truth = np.arange(30) % 3
    rows = [(q, w, (truth[q] + (w > 0)) % 3) for q in range(30) for w in range(3)]
    known = np.where(np.arange(30) < 24, truth, -1)
    beliefs = fit(Task(Tree.flat(3)), listed(rows, known=known), method).beliefs
    assert beliefs.result.tolist() == truth.tolist()


@every_method
def test_a_large_label_set_is_refused_with_a_reason_or_takes_little_memory(method):
    task = Task(Tree((np.arange(5000) - 1) // 10))
    answers, _ = simulated(task.tree, n_questions=5000, per_question=2)
    if method in ("profull", "dawid-skene", "minimax-entropy"):
        with pytest.raises(InputError, match=r"above its limit.*Choose from: auto, mv"):
            check(task, "auto", method, answers.n_questions)
        return
    tracemalloc.start()
    fit(task, answers, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * answers.n_questions * task.tree.size / 2


@pytest.mark.parametrize(
    ("metric", "sigma", "expected"),
    [("accuracy", 0.5, 3), ("coherence", 0.5, 1), ("hit-rate", 0.3, 3), ("hit-rate", 0.99, 0)],
)
def test_the_result_suits_the_metric(metric, sigma, expected):
    answers = listed([(0, 0, 3), (0, 1, 4)])
    fitted = fit(Task(PETS, metric, sigma=sigma), answers, "one-coin")
    assert fitted.beliefs.result.tolist() == [expected]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (([0], [0], [2]), "Labels must be numbered from 0 to 1"),
        (([1], [0], [0]), "Questions must"),
        (([0], [-1], [0]), "Workers must"),
        (([0], [0], [0], [1.5]), "between 0 and 1"),
        (([0], [0, 0], [0]), "equally long"),
    ],
)
def test_bad_answers_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        fit(TASKS["two labels"], Answers(*columns, n_questions=1, n_workers=1))
