"""What the models can tell of each worker. Every crowd here is simulated."""

import numpy as np
import pytest

from assignment import POLICIES, Answers, Task, Tree
from assignment.inference.auto_flat import AutoFlat
from assignment.policies import declining
from tests.assignment.kinds.worlds import GUESSER, WORLDS

(RATINGS,) = WORLDS["rating"]


def on_gold(accuracy, n=2000):
    """Return a model of three labels, and its answers: each worker's to n known questions."""
    rng, workers = np.random.default_rng(0), len(accuracy)
    truth, (question, worker) = rng.integers(3, size=n), np.divmod(np.arange(n * workers), workers)
    is_right = rng.random(len(worker)) < np.array(accuracy)[worker]
    label = (truth[question] + ~is_right * rng.integers(1, 3, len(worker))) % 3
    stated = np.where(is_right, 0.7, 0.5) + rng.uniform(-0.3, 0.3, len(worker))
    sizes = {"n_questions": n, "n_workers": workers}
    answers = Answers(question, worker, label, stated, known=truth, **sizes)
    return AutoFlat.fit(Task(Tree.flat(3)), answers), answers


def test_the_doubt_about_a_workers_skill_is_about_that_of_a_binomial_share():
    model, answers = on_gold([0.7, 0.7, 0.7])
    model = AutoFlat.fit(model.task, answers.replace(confidence=np.ones(len(answers))))
    of_accuracy = 0.7 * 0.3 / 2000
    assert model.acquaintance(0).variance == pytest.approx(of_accuracy / (1 - 1 / 3) ** 2, rel=0.4)


def test_a_worker_who_is_wrong_on_purpose_tells_nothing_and_gold_does_not_support_them():
    model, answers = on_gold([0.9, 0.9, 0.05])
    standing, is_right = (
        model.standing(answers, 0),
        answers.label == answers.known[answers.question],
    )
    assert (standing.information > 0.4).tolist() == [True, True, False]
    assert standing.information[2] == 0
    assert (standing.support[is_right & (answers.worker < 2)] > 0).all()


def test_stated_confidence_counts_only_from_a_worker_whose_use_of_it_is_known():
    model, _ = on_gold([0.7, 0.7, 0.7])
    answers = Answers(range(4), [0, 0, 99, 99], [0] * 4, [0.3, 1] * 2, n_questions=4, n_workers=100)
    unsure, sure, *newcomers = model.infer(answers).probability[:, 0]
    assert sure > unsure + 0.2
    assert newcomers[0] == pytest.approx(newcomers[1])


@pytest.mark.parametrize("measured", [2, 3])
def test_a_worker_is_measured_from_forty_answers_against_two_others(measured):
    model, given = RATINGS.fitted.model, [40] * measured + [39]
    rows = [(q, worker, 80) for worker, count in enumerate(given) for q in range(count)]
    standing = model.standing(RATINGS.answers(rows, 40), 0)
    gains = [model.gain(model.infer(RATINGS.answers([], 1)), worker)[0] for worker in range(3)]
    if measured == 2:
        assert np.isinf(standing.at_best).all()
    else:
        assert standing.at_best == pytest.approx([*gains, np.inf, np.inf, np.inf])
        assert standing.enough == pytest.approx(np.median(gains) / 10)


def test_the_reason_for_declining_says_how_much_an_answer_tells():
    world = WORLDS["choice"][0]
    assert "next to nothing" in POLICIES["auto"].declined(world.fitted, world.crowd[0])[GUESSER]


def test_a_lapse_is_the_latest_run_of_answers_that_most_looks_guessed():
    rng = np.random.default_rng(0)
    worker, support = rng.integers(5, size=200), rng.normal(-0.2, 2, 200)
    answers = Answers(range(200), worker, [0] * 200, n_questions=200, n_workers=5)
    for each, found in enumerate(zip(*declining._lapses(answers, support), strict=True)):
        # No one answer counts for more than 2 nats against its worker.
        odds = np.append(0, np.minimum(-support[worker == each], 2)[::-1].cumsum())
        assert found == pytest.approx((odds.max(), odds.argmax()))


def test_a_workers_own_preferences_move_their_habit_beyond_the_crowds():
    world = WORLDS["preference"][0]
    habit = world.task.model.fit(world.task, world.answers([(0, 0, 0), (0, 1, 0)], 1)).habit
    assert habit[0, 0] > habit[-1, 0]


def test_only_a_short_list_keeps_candidates_to_compare_workers_on():
    assert [world.fitted.model.comparisons for world in WORLDS["choice"]] == [0.2, 0]
