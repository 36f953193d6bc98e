"""Learning from content: what it must never do. All questions and workers here are simulated."""

import numpy as np
import pytest

from assignment import POLICIES, Answers, Board, Plan, Task, Tree, fit, replay
from assignment.content import guess
from assignment.quality import audit
from assignment.quality.estimate import estimate
from tests.assignment.contents import answered, clustered

TASK = Task(Tree.flat(4))
N = 800
EVERY = np.arange(N)
TRUTH = np.random.default_rng(0).integers(4, size=N)
# The labels as content shows them: three questions in ten look like another label.
LOOKS = answered(TRUTH, EVERY, [0.7], seed=1).label
NOISE = np.random.default_rng(1).normal(size=(N, 500))


def accuracy(fitted, truth=TRUTH):
    return (fitted.beliefs.result == truth).mean()


def relabelled(answers, questions, label):
    return answers.replace(
        label=np.where(np.isin(answers.question, questions), label, answers.label)
    )


@pytest.mark.parametrize("copies", [1, 5])
def test_a_prior_sees_neither_its_own_answers_nor_those_of_near_duplicates(copies):
    # With more dimensions than examples, a model that saw an answer would remember it.
    vectors = np.hstack([clustered(TRUTH), 0.5 * NOISE])
    truth, twins = TRUTH.copy(), np.arange(copies)
    truth[twins], vectors[twins] = TRUTH[0], vectors[0] + 0.05 * NOISE[twins, :1]
    answers = answered(truth, np.arange(200), [0.9] * 5, per_question=3)
    priors = [
        fit(TASK, relabelled(answers, twins, label), vectors=vectors).prior.probability[twins]
        for label in range(4)
    ]
    assert np.ptp(priors, axis=0).max() < 0.05


def test_near_duplicates_with_the_same_answers_do_not_pass_for_useful_content():
    source = EVERY // 8
    once = answered(TRUTH, np.arange(N // 8), [0.7] * 5)
    answers = Answers(EVERY, once.worker[source], once.label[source], n_questions=N, n_workers=5)
    fitted = fit(TASK, answers, vectors=NOISE[source] + 0.1 * NOISE)
    assert not fitted.content.is_used
    assert fitted.content.agreement < 0.4


def test_vectors_that_put_each_label_in_one_spot_are_not_mistaken_for_duplicates():
    answers = answered(TRUTH, np.arange(100), [0.8] * 5)
    assert accuracy(fit(TASK, answers, vectors=np.eye(4)[TRUTH])) > 0.98


def test_a_batch_holds_few_near_duplicates():
    source = np.where(EVERY < 200, EVERY, 200 + EVERY % 60)
    answers = answered(TRUTH[source], np.arange(200), [0.9] * 5)
    fitted = fit(TASK, answers, vectors=clustered(TRUTH, 2)[source] + 0.02 * NOISE[:, :24])
    board = Board.prepare(fitted, answers, "auto", open=EVERY >= 200, count=answers.count, r_min=0)
    limits = {"allowed": np.ones(600, bool), "held": np.zeros(600, int), "r_min": 0, "spare": 99}
    hit = board.choose(9, 20, **limits, rng=np.random.default_rng(0))
    assert len(set(source[hit])) >= 17


@pytest.mark.parametrize("dimensions", [2, 30, 500])
@pytest.mark.parametrize("per_question", [1, 3])
def test_random_vectors_change_nothing(dimensions, per_question):
    answers = answered(TRUTH, np.arange(400), [0.9, 0.8, 0.7, 0.6, 0.3], per_question)
    fitted = fit(TASK, answers, vectors=NOISE[:, :dimensions])
    assert np.array_equal(fitted.beliefs.probability, fit(TASK, answers).beliefs.probability)


@pytest.mark.parametrize("answered_at_all", [True, False])
def test_people_overrule_content_with_a_label_that_is_rare_or_new(answered_at_all):
    task, truth = Task(Tree.flat(5)), TRUTH.copy()
    truth[[0, 1] if answered_at_all else [0]] = 4
    answers = answered(truth, np.arange(1, 400), [0.9] * 5, per_question=2, labels=range(5))
    answers = answers.take((answers.label < 4) | (truth[answers.question] == 4))
    fitted = fit(task, answers, vectors=clustered(TRUTH))
    assert guess(fitted.prior)[1][0] > 0.8
    two = Answers(
        [0, 0], [0, 1], [4, 4], n_questions=1, n_workers=5, prior=fitted.prior.select([0])
    )
    assert fitted.infer(two).result[0] == 4


def test_the_policy_finds_a_rare_kind_that_content_takes_for_a_common_one():
    truth = np.random.default_rng(0).integers(2, size=2000)
    vectors = clustered(truth, 0.7)
    rare = np.flatnonzero(truth == 0)[:20]
    truth[rare], vectors[rare, 0] = 2, vectors[rare, 0] + 6
    record = answered(truth, np.arange(2000), [0.95] * 3, per_question=3)
    plan = Plan(0.15, r_min=0, refit_growth=0.2)
    result = replay(Task(Tree.flat(3)), record, plan, vectors=vectors).fit.beliefs.result
    assert (result[rare] == 2).mean() >= 0.8
    assert (result == truth).mean() > 0.98


@pytest.mark.parametrize("with_others", [True, False])
@pytest.mark.usefixtures("no_shared_errors")
def test_a_worker_who_is_right_where_content_is_wrong_is_not_marked_down(with_others):
    misleading = np.flatnonzero(LOOKS != TRUTH)[:50]
    looks = np.where(np.isin(EVERY, misleading), LOOKS, TRUTH)
    asked = EVERY if with_others else np.delete(EVERY, misleading)
    crowd = answered(TRUTH, asked, [0.85] * 5, per_question=2)
    expert = Answers(misleading, [5] * 50, TRUTH[misleading], n_questions=N, n_workers=6)
    answers = crowd.followed_by(expert)
    fitted = fit(TASK, answers, vectors=clustered(looks))
    assert (guess(fitted.prior)[0] != TRUTH)[misleading].mean() > 0.9
    assert fitted.worker_accuracy[5] > fit(TASK, answers).worker_accuracy[5] - 0.02
    assert POLICIES["auto"].declined(fitted, answers) == {}


def test_workers_who_overlap_only_where_content_is_in_doubt_are_not_declined_but_a_guesser_is():
    answers = answered(TRUTH, EVERY, [0.85] * 19 + [0.25])
    wrong = answers.question[answers.label != TRUTH]
    again = answered(TRUTH, wrong, [0.85], seed=1)
    other = (answers.worker[wrong] + 1 + EVERY[wrong] % 18) % 20
    label = np.where(other == 19, LOOKS[wrong - 1], again.label)
    answers = answers.followed_by(Answers(wrong, other, label, n_questions=N, n_workers=20))
    fitted = fit(TASK, answers, vectors=clustered(TRUTH))
    assert list(POLICIES["auto"].declined(fitted, answers)) == [19]


def test_the_policy_finds_out_when_workers_are_better_than_content():
    record = answered(TRUTH, EVERY, [0.97] * 3, per_question=3)
    run = replay(TASK, record, Plan(1.2, r_min=0, refit_growth=0.3), vectors=clustered(LOOKS, 0.7))
    assert accuracy(run.fit) > 0.92
    assert estimate(run.fit, run.answers) < accuracy(run.fit) + 0.03


@pytest.mark.parametrize(("per_question", "leeway"), [(1, 0.17), (2, 0.05)])
def test_the_estimate_does_not_take_the_classifiers_word(per_question, leeway):
    answers = answered(TRUTH, np.arange(300), [0.97] * 5, per_question)
    fitted = fit(TASK, answers, vectors=clustered(LOOKS, 0.7))
    assert estimate(fitted, answers) < accuracy(fitted) + leeway

    # A classifier that only claims more must not raise it.
    sure = np.where(fitted.prior.probability > 0.5, 0.997, 0.001)
    boastful = type(fitted)(
        **vars(fitted) | {"prior": type(fitted.prior)(fitted.prior.label, sure)}
    )
    assert estimate(boastful, answers) < accuracy(fitted) + leeway + 0.02


def test_an_audit_covers_the_truth_when_content_has_learnt_the_crowds_mistakes():
    answers = answered(LOOKS, np.arange(200), [0.9] * 5, per_question=2)
    fitted = fit(TASK, answers, vectors=clustered(LOOKS))
    assert fitted.beliefs.confidence.mean() > accuracy(fitted) + 0.15
    rng, covered = np.random.default_rng(0), 0
    for _ in range(60):
        sample = rng.choice(N, 100, replace=False)
        found = audit.measure(TASK, fitted.beliefs, sample, TRUTH[sample], draws=1000)
        covered += found.covers == N and found.low <= accuracy(fitted) <= found.high
    assert covered >= 54
