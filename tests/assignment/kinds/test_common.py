"""The tests that the maths of every kind must pass. Every crowd here is simulated."""

import io
from dataclasses import replace

import numpy as np
import pytest

from assignment import POLICIES, Board, Fit, Plan, constants, fit, replay
from assignment.content.verdicts import MODEL, NOBODY, PEOPLE, REQUESTER
from assignment.field_task import FieldTask
from assignment.kinds import KINDS
from assignment.kinds.regions import priors
from assignment.policies.policy import Visit
from assignment.quality.estimate import estimate
from assignment.quality.finishing import exhausted
from tests.assignment.kinds.worlds import EACH, GUESSER, QUESTIONS, WORKERS, WORLDS, Spans

NEWCOMER = WORKERS
# A kind that has no world yet gets None, which fails every test.
CASES = [
    pytest.param(world, id=f"{name}-{type(world).__name__}")
    for name, kind in KINDS.items()
    if kind.is_inferred
    for world in WORLDS.get(name, [None])
]
CASES.append(pytest.param(Spans(), id="toy-Spans"))
by_brute_force = pytest.mark.parametrize(
    "world", [case for case in CASES if getattr(case.values[0], "is_finite", False)]
)


@pytest.fixture(params=CASES)
def world(request):
    assert request.param, "Describe the kind's model in worlds.py."
    return request.param


@pytest.fixture
def independent(world, monkeypatch):
    """A fit that makes no allowance for shared errors, since these workers share none."""
    monkeypatch.setattr(constants, "CORRELATION", 0)
    monkeypatch.setattr(constants, "USUAL_CORRELATION", 0)
    monkeypatch.setattr(priors, "MISLEADING", 0)
    monkeypatch.setattr(priors, "CORRELATION", 0)
    return fit(world.task, world.crowd[0])


def few(world):
    """Twenty questions with 0 to 4 answers each: as rows, and as each one's (worker, value)s."""
    rows, _ = world.simulated(20, seed=1)
    rows = rows[np.arange(len(rows)) % EACH < rows[:, 0] % (EACH + 1)]
    return rows, [[(w, v) for q, w, v in rows if q == question] for question in range(20)]


def board_of(world, answers):
    n, fitted = answers.n_questions, world.fitted
    fitted = replace(fitted, posterior=fitted.posterior_of(answers))
    return Board.prepare(
        fitted, answers, "auto", open=np.ones(n, bool), count=answers.count, r_min=0
    )


def saved(arrays):
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return dict(np.load(io.BytesIO(file.getvalue())))


def assert_same(one, other):
    one, other = one.to_arrays(), other.to_arrays()
    assert one.keys() == other.keys()
    for name in one:
        np.testing.assert_allclose(one[name], other[name], atol=1e-6, err_msg=name)


# Against brute force


@by_brute_force
def test_beliefs_are_those_of_bayes_rule(world):
    (rows, said), truths = few(world), world.task.table(world.truths)
    beliefs = world.fitted.posterior_of(world.answers(rows, 20))
    losses = world.fitted.model.loss(beliefs)
    for question, posterior in enumerate(map(world.posterior, said)):
        result, best = beliefs.result[[question]], world.best(posterior)
        if best.dtype == float:
            assert result == pytest.approx(best, rel=1e-4)
        assert world.is_right(result, best).all()
        chance = posterior @ world.is_right(result.repeat(len(truths), axis=0), truths)
        assert beliefs.confidence[question] == pytest.approx(chance, abs=2e-3)
        loss = world.loss(world.fitted.model, posterior)
        assert losses[question] == pytest.approx(loss, rel=2e-3, abs=world.tolerance)


@pytest.mark.parametrize("worker", [0, 4, NEWCOMER])
@by_brute_force
def test_a_gain_is_the_expected_fall_in_risk_over_every_answer(world, worker):
    (rows, said), model = few(world), world.fitted.model
    gains = model.gain(model.infer(world.answers(rows, 20)), worker)
    for gain, posterior in zip(gains, map(world.posterior, said), strict=True):
        joint = posterior * world.fitted_law[1][worker].T  # (values, truths)
        chance = joint.sum(axis=1)
        after = chance @ world.risk(model, joint / chance[:, None])
        fall = world.risk(model, posterior) - after
        assert gain == pytest.approx(fall, rel=2e-3, abs=world.tolerance)
    assert gains.max() > 0.01


def test_a_board_scores_by_the_gain_that_is_to_be_believed(world):
    answers, model = world.answers(few(world)[0], 20), world.fitted.model
    board, promise = board_of(world, answers), world.promise(answers.count)
    scores = board.scores(Visit(NEWCOMER, 4, np.arange(20), np.zeros(20, int), None))
    assert scores == pytest.approx(model.gain(board.beliefs, NEWCOMER) * promise)
    assert board.priority == pytest.approx(model.loss(board.beliefs) * promise)


# Against a crowd that follows the kind's own model


@by_brute_force
def test_the_crowds_law_is_recovered(world):
    """Some values are known, since nothing else can fix the unit of a scale."""
    rows, truth = world.simulated(QUESTIONS, seed=0)
    fitted = fit(world.task, world.answers(rows, QUESTIONS, known=dict(enumerate(truth[:300]))))
    (prior, channel), (found_prior, found) = world.true_law(), world.law_of(fitted.model)
    assert np.abs(found_prior - prior).sum() / 2 < 0.04
    distance = np.abs(found[:WORKERS] - channel).sum(axis=2) / 2 @ prior
    assert distance.max() < 0.06


def test_confidence_is_the_share_that_is_right(world, independent):
    beliefs, (_, truth) = independent.beliefs, world.crowd
    is_right = world.credit(beliefs.result, truth)
    for third in np.array_split(np.argsort(beliefs.confidence), 3):
        assert beliefs.confidence[third].mean() == pytest.approx(
            is_right[third].mean(), abs=0.05 * world.misfit
        )


@pytest.mark.parametrize("shift", [0, -1, 1])
def test_confidence_agrees_with_the_estimate_and_with_what_else_is_believed(world, shift):
    answers, task = world.crowd[0], world.task
    fitted = world.fitted.with_calibration(replace(world.fitted.calibration, shift=shift), answers)
    beliefs = fitted.beliefs
    assert world.is_right(beliefs.result, fitted.posterior.result).all()
    figure = world.figure(beliefs.confidence, beliefs)
    assert estimate(fitted, answers) == pytest.approx(figure, rel=1e-6 if world.is_finite else 0.05)
    assert np.abs(beliefs.confidence - fitted.posterior.confidence).mean() > 0.005
    if type(task).with_confidence is not FieldTask.with_confidence:
        assert world.chance_of_result(beliefs) == pytest.approx(beliefs.confidence, abs=0.01)


def test_an_audit_brings_confidence_to_the_share_that_is_right(world):
    """The auditor finds three results in ten wrong that the crowd's model counts right."""
    (answers, truth), before = world.crowd, world.fitted
    is_right = world.credit(before.beliefs.result, truth) * (np.arange(QUESTIONS) % 10 > 2)
    after = before.audited(answers, before.beliefs.confidence[:400], is_right[:400])
    assert before.beliefs.confidence.mean() > is_right.mean() + 0.08
    assert after.beliefs.confidence.mean() == pytest.approx(is_right.mean(), abs=0.05)
    assert after.worker_accuracy.max() < before.worker_accuracy.max() - 0.05
    stored = Fit.from_arrays(world.task, saved(after.to_arrays()))
    assert_same(stored.infer(answers), after.beliefs)
    assert stored.worker_accuracy == pytest.approx(after.worker_accuracy)


def test_the_estimate_is_near_the_share_that_is_right(world, independent):
    answers, truth = world.crowd
    share = world.figure(world.credit(independent.beliefs.result, truth), independent.beliefs)
    assert estimate(independent, answers) == pytest.approx(share, abs=0.03 * world.misfit)


def test_a_workers_accuracy_is_near_their_mean_mark(world, independent):
    answers, truth = world.crowd
    marks = world.mark(answers.given, truth[answers.question])
    means = np.bincount(answers.worker, marks) / np.bincount(answers.worker)
    assert independent.worker_accuracy == pytest.approx(means, abs=0.06)


def test_the_guesser_alone_is_declined(world):
    declined = POLICIES["auto"].declined(world.fitted, world.crowd[0])
    assert list(declined) == [GUESSER]


def test_a_replay_by_gain_beats_fixed_overlap(world):
    rows, truth = world.simulated(400, seed=2)
    record, truth = world.answers(rows, 400), world.task.table(world.truths)[truth]
    plans = (Plan(2.5, policy, hit_size=20, refit_growth=0.5) for policy in ("auto", "uniform"))
    auto, uniform = (replay(world.task, record, plan) for plan in plans)
    assert len(auto.bought) == len(uniform.bought) == 1000
    marks = [world.task.marks(run.fit.beliefs.result, truth).mean() for run in (auto, uniform)]
    assert marks[0] > marks[1]


# The rules of the interface


def test_a_value_earns_a_full_mark_against_itself_and_no_more_against_others(world):
    table = world.task.table(world.values)
    assert (world.task.marks(table, table) == 1).all()
    marks = world.task.marks(table, table[::-1])
    assert 0 <= marks.min() < 1
    assert marks.max() <= 1


def test_nothing_is_claimed_without_answers_to_compare(world):
    assert len(fit(world.task, world.task.no_answers()).beliefs) == 0
    rows, _ = world.simulated(300, seed=1)
    lone = world.answers(rows[::EACH], 300)
    fitted = fit(world.task, lone)
    assert estimate(fitted, lone) is None
    assert not POLICIES["auto"].declined(fitted, lone)
    assert not exhausted(fitted, lone, np.ones(300, bool))
    assert exhausted(fitted, lone, np.zeros(300, bool))


def test_a_known_value_is_certain_whatever_was_answered(world):
    rows, truth = world.simulated(20, seed=1)
    answers = world.answers(rows, 20, known=dict(enumerate(truth[::-1])))
    fitted = fit(world.task, answers)
    assert world.is_right(fitted.beliefs.result, answers.known_values).all()
    assert (fitted.beliefs.confidence == 1).all()
    assert fitted.model.loss(fitted.beliefs) == pytest.approx(0)
    assert fitted.model.gain(fitted.beliefs, 0) == pytest.approx(0)


def test_each_result_says_who_decided_it(world):
    rows, truth = world.simulated(1, seed=1)
    answers = world.answers([(0, 0, rows[0, 2]), (1, 1, rows[0, 2])], 4, known={2: truth[0]})
    answers = answers.replace(machine=np.arange(WORKERS) == 1)
    deciders = world.task.decided_by(world.fitted.infer(answers), answers)
    assert deciders.tolist() == [PEOPLE, MODEL, REQUESTER, NOBODY]


def test_a_questions_beliefs_depend_on_its_own_answers_only(world):
    some = np.array([17, 3, 2999, 40])
    assert_same(world.fitted.infer(world.crowd[0].select(some)), world.fitted.beliefs.select(some))


def test_a_fit_and_its_beliefs_survive_being_stored(world):
    fitted, answers = world.fitted, world.answers(few(world)[0], 20)
    assert_same(
        Fit.from_arrays(world.task, saved(fitted.to_arrays())).infer(answers), fitted.infer(answers)
    )
    assert_same(world.task.beliefs.from_arrays(saved(fitted.beliefs.to_arrays())), fitted.beliefs)


def test_a_stored_board_folds_in_answers_as_the_model_would(world):
    rows, _ = world.simulated(20, seed=1)
    first = board_of(world, world.answers(rows[::2], 20))
    board = Board.from_arrays(world.task, saved(first.to_arrays()))
    for later in np.array_split(rows[1::2], 7):
        values = world.task.table([world.values[at] for at in later[:, 2]])
        board.add(later[:, 0], later[:, 1], values, np.ones(len(later)))
    whole = board_of(world, world.answers(rows, 20))
    for again in (board, Board.from_arrays(world.task, saved(board.to_arrays()))):
        assert_same(again.beliefs, whole.beliefs)
        assert_same(again.fit.posterior_of(again.answers), whole.beliefs)
        assert again.priority == pytest.approx(whole.priority)
        assert again.count.tolist() == [EACH] * 20
