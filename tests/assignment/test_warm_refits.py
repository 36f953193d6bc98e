import numpy as np
import pytest

from assignment import Answers, Plan, Task, Tree, fit, fitting, replay
from assignment.arrays import grouped
from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.multi.model import MultiTask
from assignment.kinds.preference.model import PreferenceTask
from assignment.kinds.rating.model import RatingTask

QUESTIONS, WORKERS = 600, 24
#: Each task, and how it writes a label from 0 to 2 as its own value.
TASKS = {
    "flat": (ChoiceTask(Task(Tree.flat(3))), int),
    "tree": (ChoiceTask(Task(Tree([3, 3, -1, -1]))), int),
    "tags": (MultiTask(Tree.flat(3)), lambda label: [label]),
    "rating": (RatingTask(0, 2, 1), float),
    "preference": (PreferenceTask(), lambda label: (label, 0)),
}


def simulated(each=4):
    """Workers join one after another. Every third one guesses."""
    rng = np.random.default_rng(0)
    worker = rng.permuted(np.tile(np.arange(WORKERS), (QUESTIONS, 1)), axis=1)[:, :each].ravel()
    question = np.arange(QUESTIONS).repeat(each)
    knows = rng.random(len(worker)) < np.where(worker % 3, 0.85, 0)
    label = np.where(knows, question % 3, rng.integers(3, size=len(worker)))
    answers = Answers(question, worker, label, n_questions=QUESTIONS, n_workers=WORKERS)
    return answers.take(np.argsort(worker + 6 * rng.random(len(worker))))


@pytest.mark.parametrize("name", TASKS)
def test_a_chain_of_warm_refits_ends_near_a_fit_from_nothing(name):
    (task, value), warm = TASKS[name], None
    answers = task.answers(simulated(), task.table([value(label) for label in range(3)]))
    for share in np.geomspace(0.5, 1, 8):
        some = answers.take(slice(round(share * len(answers))))
        some = some.replace(machine=np.zeros(some.worker.max() + 1, bool))
        # A refit on the site starts from the stored model.
        warm = fit(task, some, start=warm and type(warm).from_arrays(task, warm.to_arrays()))
    cold = fit(task, answers)
    assert 0 < np.abs(warm.worker_accuracy - cold.worker_accuracy).mean() < 0.02
    assert np.abs(warm.beliefs.confidence - cold.beliefs.confidence).mean() < 0.02


def test_a_replay_with_batches_and_warm_refits_keeps_its_limits_and_its_quality(monkeypatch):
    task, record, truth = Task(Tree.flat(3)), simulated(8), np.arange(QUESTIONS) % 3
    whole = replay(task, record, Plan(2.5, r_min=2, r_max=3))
    monkeypatch.setattr(fitting, "FEWEST_FOR_WARM", 1)
    batched = replay(task, record, Plan(2.5, r_min=2, r_max=3, shortlist=400))
    assert len(set(batched.bought.tolist())) == len(batched.bought) == 2.5 * QUESTIONS
    assert set(batched.answers.count.tolist()) == {2, 3}
    right = [np.mean(each.fit.beliefs.result == truth) for each in (whole, batched)]
    assert right[1] == pytest.approx(right[0], abs=0.03)


@pytest.mark.parametrize("size", [0, 1, 64, 1000])
def test_grouping_is_a_stable_sort(size):
    group = np.random.default_rng(size).integers(7, size=size)
    assert grouped(group).tolist() == np.argsort(group, kind="stable").tolist()


@pytest.mark.parametrize("name", TASKS)
def test_with_predictions_the_results_are_those_of_a_fit_from_nothing(name):
    task, value = TASKS[name]
    answers = task.answers(simulated(), task.table([value(label) for label in range(3)]))
    answers = answers.replace(machine=np.arange(WORKERS) == 1)
    warm = fit(task, answers, start=fit(task, answers.take(slice(-100))))
    np.testing.assert_array_equal(warm.beliefs.confidence, fit(task, answers).beliefs.confidence)
