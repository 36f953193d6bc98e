"""Learning from content: what it gives. All questions and workers here are simulated."""

import numpy as np
import pytest
from scipy import sparse

from assignment import (
    METHODS,
    Answers,
    Board,
    Crowd,
    InputError,
    Plan,
    Task,
    Tree,
    fit,
    replay,
    score,
)
from assignment.content import DECIDERS, classes, examples, guess
from assignment.content.verdicts import agree, decided_by, disputed
from assignment.prior import Prior
from tests.assignment.contents import answered, clustered
from tests.assignment.crowds import PETS, listed

FLAT = Task(Tree.flat(4))
TRUTH = np.random.default_rng(0).integers(4, size=600)
VECTORS = clustered(TRUTH)
SOME = answered(TRUTH, np.arange(200), [0.85] * 5)


def accuracy(fitted, rows=slice(None), truth=TRUTH):
    return (fitted.beliefs.result == truth)[rows].mean()


@pytest.mark.parametrize("method", METHODS)
def test_every_method_labels_questions_that_nobody_answered(method):
    assert accuracy(fit(FLAT, SOME, method, vectors=VECTORS), slice(200, None)) > 0.95


@pytest.mark.parametrize("metric", ["accuracy", "coherence", "hit-rate", "fscore"])
def test_it_works_on_a_taxonomy_under_every_metric(metric):
    task = Task(PETS, metric, target=1)
    truth = np.random.default_rng(0).choice(PETS.leaves, 500)
    answers = answered(truth, np.arange(200), [0.85] * 5)
    general = np.where(np.arange(200) % 4, answers.label, PETS.parent[answers.label])
    fitted = fit(task, answers.replace(label=general), vectors=clustered(truth))
    assert score(task, fitted.beliefs.result, truth) > 0.92


def test_an_inner_label_can_be_what_content_finds():
    truth = np.random.default_rng(0).choice([1, 3, 4, 5], 400)
    answers = answered(truth, np.arange(150), [0.95] * 5, per_question=3)
    assert accuracy(fit(Task(PETS), answers, vectors=clustered(truth)), truth=truth) > 0.95


def test_of_very_many_labels_the_commonest_are_learnt_and_the_rest_keep_their_answers(monkeypatch):
    monkeypatch.setattr(classes, "MOST_CLASSES", 18)
    truth = np.append(np.arange(18, 24), np.arange(600) % 18)
    answers = answered(truth, np.arange(300), [1.0] * 5, per_question=3)
    fitted = fit(Task(Tree.flat(300)), answers, vectors=clustered(truth, 0.6))
    assert accuracy(fitted, slice(6), truth) == 1
    assert accuracy(fitted, slice(300, None), truth) > 0.95


def test_gold_alone_teaches():
    known = np.where(np.arange(600) < 60, TRUTH, -1)
    nobody = Answers([], [], [], n_questions=600, n_workers=0, known=known)
    assert accuracy(fit(FLAT, nobody, vectors=VECTORS)) > 0.95


def test_a_sample_of_many_examples_keeps_the_rare_label(monkeypatch):
    monkeypatch.setattr(examples, "MOST_EXAMPLES", 100)
    label = np.arange(1000) < 5
    answers = Answers(np.arange(1000), np.zeros(1000), label, n_questions=1000, n_workers=1)
    rows = examples.choose_examples(answers, 2)
    assert (len(rows), rows[:5].tolist()) == (100, [0, 1, 2, 3, 4])


def test_the_scale_and_precision_of_vectors_do_not_matter():
    plain = fit(FLAT, SOME, vectors=VECTORS).prior.probability
    for same in (VECTORS.astype(np.float16), 1e4 * VECTORS + 3e4, 1e-6 * VECTORS):
        assert fit(FLAT, SOME, vectors=same).prior.probability == pytest.approx(plain, abs=0.02)


def test_a_question_without_a_vector_gets_no_prior():
    vectors = VECTORS * (np.arange(600) % 10 > 0)[:, None]
    fitted = fit(FLAT, SOME, vectors=vectors)
    assert np.array_equal(guess(fitted.prior)[0] < 0, np.arange(600) % 10 == 0)
    assert fitted.content.tested == 180


@pytest.mark.parametrize("vectors", [np.zeros((600, 3)), np.ones((600, 3)), np.ones((600, 1))])
def test_vectors_that_are_all_alike_are_not_used(vectors):
    assert not fit(FLAT, SOME, vectors=vectors).content.is_used


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (VECTORS[1:], "one row for each of 600"),
        (VECTORS[:, 0], "one row for each of 600"),
        ([[1, 2], [3]], "equally long"),
        (VECTORS.astype(str), "must hold numbers"),
        (np.vstack([VECTORS[1:], np.full(24, np.nan)]), "NaN"),
    ],
)
def test_bad_vectors_are_refused(vectors, message):
    with pytest.raises(InputError, match=message):
        fit(FLAT, SOME, vectors=vectors)


def test_agreement_is_a_count_of_held_out_answers():
    fitted = fit(FLAT, SOME, vectors=VECTORS)
    foreseen = guess(fitted.prior)[0][SOME.question] == SOME.label
    assert (fitted.content.tested, fitted.content.agreement) == (200, foreseen.mean())
    assert fitted.content.chance == np.bincount(SOME.label).max() / 200


def test_who_decided_and_what_is_disputed():
    rows = [(0, 0, 3), (1, 0, 4), (2, 2, 3), (3, 0, 1), (4, 0, 4), (4, 1, 4), (7, 0, 4), (7, 1, 3)]
    prior = Prior(np.full((9, 1), 3), np.array([[0.9]] * 8 + [[0.0]]))
    known = [-1] * 6 + [5, -1, -1]
    answers = listed(rows, 9, known=known, machine=[False, False, True], prior=prior)
    results = np.array([3, 3, 3, 3, 4, 3, 5, 3, 3])
    deciders = decided_by(answers, agree(PETS, answers.label, results[answers.question]))
    assert " ".join(DECIDERS[at] for at in deciders) == (
        "people content model people people content requester people nobody"
    )
    assert np.flatnonzero(disputed(PETS, answers)).tolist() == [1, 4]


def test_a_crowd_takes_vectors_by_name_or_in_the_order_of_its_questions():
    rows = list(zip(SOME.question.tolist(), SOME.worker, SOME.label, strict=True))
    by_name = Crowd(rows, vectors=dict(reversed(list(enumerate(VECTORS))))).aggregate()
    in_order = Crowd(rows, questions=range(600), vectors=VECTORS).aggregate()
    assert [by_name[q].label for q in range(600)] == [in_order[q].label for q in range(600)]
    assert (by_name.decided_by(599), by_name.score(dict(enumerate(TRUTH))) > 0.95) == (
        "content",
        True,
    )
    assert all(rows[question][2] != TRUTH[question] for question in by_name.disputed[:5])


def test_the_policy_beats_random_questions_and_one_seed_gives_one_outcome():
    vectors = clustered(TRUTH, 1.8)
    record = answered(TRUTH, np.arange(600), [0.9] * 3, per_question=3)
    runs = [
        replay(FLAT, record, Plan(0.5, policy, r_min=0, refit_growth=0.4), vectors=vectors)
        for policy in ("auto", "auto", "random")
    ]
    assert np.array_equal(runs[0].bought, runs[1].bought)
    assert accuracy(runs[0].fit) > accuracy(runs[2].fit) + 0.02


def test_a_stored_board_keeps_the_prior_and_what_teaches():
    fitted = fit(FLAT, SOME, vectors=VECTORS)
    everything = np.ones(600, bool)
    board = Board.prepare(fitted, SOME, "auto", open=everything, count=SOME.count, r_min=0, size=80)
    stored, question = Board.from_arrays(FLAT, board.to_arrays()), board.questions[-1]
    hits = []
    for each in (board, stored):
        each.add([question], [0], [1], [1])
        limits = {"allowed": everything[:80], "held": np.zeros(80, int), "r_min": 0, "spare": 99}
        hits.append(each.choose(1, 30, **limits, rng=np.random.default_rng(0)).tolist())
    assert hits[0] == hits[1]
    assert len(set(hits[0])) == 30
    alone = listed([(0, 0, 1)], prior=fitted.prior.select([question]))
    assert stored.beliefs.probability[-1] == pytest.approx(
        fitted.posterior_of(alone).probability[0]
    )


def with_model(answers, chances):
    n, machine = len(chances), np.append(answers.machine, True)
    rows = np.arange(n), np.full(n, answers.n_workers), chances.argmax(axis=1), chances.max(axis=1)
    model = Answers(
        *rows, n_questions=n, n_workers=len(machine), machine=machine, distribution=chances
    )
    return answers.followed_by(model)


def test_a_predictions_second_choice_counts_as_far_as_it_has_proved_right():
    rng = np.random.default_rng(0)
    top = np.where(rng.random(600) < 0.5, TRUTH, (TRUTH + rng.integers(1, 4, 600)) % 4)
    anything = (top + rng.integers(1, 4, 600)) % 4

    def belief_in(second):
        answers = with_model(SOME, 0.025 + 0.5 * np.eye(4)[top] + 0.4 * np.eye(4)[second])
        return fit(FLAT, answers).beliefs.probability[np.arange(200, 600), second[200:]].mean()

    assert belief_in(np.where(top == TRUTH, anything, TRUTH)) > 0.35
    assert belief_in(anything) < 0.25


def test_content_that_only_repeats_a_prediction_is_not_counted_again():
    predicted = answered(TRUTH, np.arange(600), [0.7], seed=1).label
    people = answered(TRUTH, np.arange(300), [0.9] * 5, per_question=3)
    answers = with_model(people, 0.1 + 0.6 * np.eye(4)[predicted])
    fitted = fit(FLAT, answers, vectors=clustered(predicted, 0.6))
    assert fitted.beliefs.confidence[300:].mean() < 0.78


def test_distributions_stay_with_their_answers():
    answers = with_model(SOME, np.random.default_rng(0).dirichlet(np.ones(4), 600))
    part = (
        Answers.from_arrays(answers.to_arrays()).take(slice(100, None)).select(np.array([150, 7]))
    )
    assert isinstance(part.distribution, sparse.csr_array)
    expected = answers.distribution[[150, 350, 207]].toarray()
    assert np.array_equal(part.distribution.toarray(), expected)
