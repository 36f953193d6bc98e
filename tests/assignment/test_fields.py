"""Tags, ratings and preferences. Every crowd here is simulated."""

import itertools

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from assignment import POLICIES, Answers, Fit, Plan, Task, Tree, fit, replay
from assignment.boards.form_board import FittedField, FormBoard
from assignment.content import DECIDERS
from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.multi.model import MultiTask
from assignment.kinds.preference.leaderboard import leaderboard
from assignment.kinds.preference.model import PreferenceTask
from assignment.kinds.rating.model import RatingTask

TAGS, STARS, PAIR = MultiTask(Tree.flat(3)), RatingTask(1, 5, 1), PreferenceTask()
YES_NO = ChoiceTask(Task(Tree.flat(2)))


def given(task, rows, n=None, known=None):
    """`rows` are (question, worker, value), and `known` maps questions to values."""
    question, worker, values = zip(*rows, strict=True)
    n, known = n or max(question) + 1, known or {}
    codes = np.full(n, -1)
    codes[list(known)] = len(rows) + np.arange(len(known))
    coded = Answers(
        question, worker, range(len(rows)), n_questions=n, n_workers=max(worker) + 1, known=codes
    )
    return task.answers(coded, task.table([*values, *known.values()]))


def pairs(rng, questions, workers, each):
    return [(q, w) for q in range(questions) for w in rng.choice(workers, each, replace=False)]


def tagged(questions=400):
    """Worker 0 ticks too much, and worker 1 too little."""
    rng = np.random.default_rng(0)
    truth = rng.random((questions, 3)) < 0.3
    false, true = np.array([0.5, 0.02, *[0.08] * 4]), np.array([0.95, 0.3, *[0.8] * 4])
    rows = [
        (q, w, np.flatnonzero(rng.random(3) < np.where(truth[q], true[w], false[w])).tolist())
        for q, w in pairs(rng, questions, 6, 4)
    ]
    return given(TAGS, rows), truth


def rated(rng, truth, offset, scale, noise, each=3):
    rows = [
        (q, w, 3 + offset[w] + scale[w] * (truth[q] - 3) + rng.normal(0, noise[w]))
        for q, w in pairs(rng, len(truth), len(offset), each)
    ]
    return given(STARS, rows)


def preferred(questions=600):
    """Worker 0 mostly picks the left, whatever is there."""
    rng = np.random.default_rng(0)
    truth, rows = rng.choice(3, questions, p=[0.4, 0.4, 0.2]), []
    for q, w in pairs(rng, questions, 5, 3):
        swapped = int(rng.integers(2))
        habit = rng.integers(3) if w else swapped
        rows.append((q, w, (truth[q] if rng.random() < (0.7 if w else 0.2) else habit, swapped)))
    return given(PAIR, rows), truth


def test_tags_find_who_ticks_too_much_and_who_too_little():
    answers, truth = tagged()
    fitted = fit(TAGS, answers)
    model = fitted.model
    false, true = expit(model.label_effect.mean(axis=1)[:, None] + model.worker_effect)
    np.testing.assert_allclose(false[:3], [0.5, 0.02, 0.08], atol=0.05)
    np.testing.assert_allclose(true[:3], [0.95, 0.3, 0.8], atol=0.08)
    votes = TAGS.ticks(answers.given).toarray().reshape(400, 4, 3).mean(axis=1) > 0.5
    found = TAGS.ticks(fitted.beliefs.result).toarray()
    assert (found != truth).sum() < 0.9 * (votes != truth).sum()


def test_a_tags_posterior_and_gain_are_those_of_bayes_rule():
    model = fit(TAGS, tagged()[0]).model
    rate = expit(model.label_effect[:, None] + model.worker_effect[:, :, None])

    def joint(rows):
        """(2, labels) P(the label does not apply or does, and these answers)."""
        weight = np.stack([1 - model.frequency, model.frequency])
        for _, worker, tags in rows:
            weight *= np.where(np.isin(range(3), tags), rate[:, worker], 1 - rate[:, worker])
        return weight

    def brier(weight):
        return weight[0] * weight[1] / weight.sum(axis=0) ** 2

    rows = [(0, 0, [0, 2]), (0, 1, [])]
    now, estimates = joint(rows), model.infer(given(TAGS, rows))
    np.testing.assert_allclose(model.posterior(given(TAGS, rows))[0], now[1] / now.sum(axis=0))
    later = [joint([*rows, (0, 3, tags)]) for tags in ([], [0, 1, 2])]
    after = sum(brier(weight) * weight.sum(axis=0) / now.sum(axis=0) for weight in later)
    share = model.gain(estimates, 3) / model.loss(estimates)
    assert share[0] == pytest.approx(1 - after.sum() / brier(now).sum(), rel=1e-4)


def test_no_tag_is_a_result_and_a_taxonomy_reports_the_deepest_that_is_likely():
    task = MultiTask(Tree([-1, 0, 0, 0, -1], ["dog", "pug", "beagle", "whippet", "cat"]))
    said = [[[], [], []], [[1], [1, 4], [1, 4]], [[1], [2], [3]], [[0], [0], [0]]] * 10
    rows = [(q, (w + q) % 3, tags) for q, each in enumerate(said) for w, tags in enumerate(each)]
    results = fit(task, given(task, rows)).beliefs.result[:4]
    assert [sorted(row[row >= 0]) for row in results] == [[], [1, 4], [0], [0]]


@pytest.mark.usefixtures("no_shared_errors")
def test_ratings_find_each_workers_offset_scale_and_noise():
    rng = np.random.default_rng(0)
    offset, scale, noise = [0.6, -0.6, 0, 0, 0], [1, 1, 1.4, 0.6, 1], [0.3, 0.3, 0.3, 0.3, 0.9]
    truth = rng.normal(3, 0.6, 800)
    fitted = fit(STARS, rated(rng, truth, offset, scale, noise))
    np.testing.assert_allclose(fitted.model.offset[:5] * 4, offset, atol=0.1)
    np.testing.assert_allclose(fitted.model.scale[:5], scale, atol=0.15)
    np.testing.assert_allclose(np.sqrt(fitted.model.noise[:5]) * 4, noise, atol=0.1)
    covered = np.abs(fitted.beliefs.result - truth) < 1.96 * fitted.beliefs.error
    assert 0.9 < covered.mean() < 0.98


def test_a_ratings_posterior_is_that_of_bayes_rule():
    rng = np.random.default_rng(1)
    model = fit(STARS, rated(rng, rng.normal(3, 1, 99), [0.5, 0, 0], [1, 1.3, 1], [0.5] * 3)).model
    t = np.linspace(-2, 2, 40_001)
    weight = norm.pdf(t, 0, np.sqrt(model.spread))
    for w, x in [(0, 0.75), (1, 0.25)]:
        centre = model.mean + model.offset[w] + model.scale[w] * t
        weight *= norm.pdf(x, centre, np.sqrt(model.noise[w]))
    mean = np.average(t, weights=weight)
    expected = [[mean], [np.average((t - mean) ** 2, weights=weight)]]
    np.testing.assert_allclose(model.posterior(given(STARS, [(0, 0, 4), (0, 1, 2)])), expected)


@pytest.mark.parametrize(
    ("low", "high", "workers", "each"),
    [(1, 5, 20, 3), (0, 1, 500, 2), (-100, 100, 3, 3), (1e6, 2e6, 10, 1), (0, 10, 20, 10)],
)
def test_ratings_are_no_worse_than_the_mean_where_all_workers_are_alike(low, high, workers, each):
    rng, task = np.random.default_rng(0), RatingTask(low, high)
    truth = rng.uniform(low, high, 500)
    rows = [
        (q, w, np.clip(rng.normal(truth[q], task.span / 8), low, high))
        for q, w in pairs(rng, 500, workers, each)
    ]
    answers = given(task, rows)
    by_mean = np.sqrt(np.mean((answers.given.reshape(-1, each).mean(axis=1) - truth) ** 2))
    assert task.score(fit(task, answers).beliefs, truth) < 1.04 * by_mean


def test_known_ratings_correct_a_crowd_that_rates_everything_too_high():
    rng = np.random.default_rng(0)
    truth = rng.normal(2.5, 0.5, 300)
    rows = [(q, w, truth[q] + 1 + rng.normal(0, 0.3)) for q, w in pairs(rng, 300, 6, 3)]
    beliefs = fit(STARS, given(STARS, rows, known=dict(enumerate(truth[:60])))).beliefs
    assert abs((beliefs.result - truth)[60:].mean()) < 0.25
    assert (beliefs.result[0], beliefs.error[0], beliefs.confidence[0]) == (truth[0], 0, 1)


@pytest.mark.usefixtures("no_shared_errors")
def test_preferences_find_a_worker_who_favours_the_left():
    answers, truth = preferred()
    fitted = fit(PAIR, answers)
    assert fitted.model.position_bias[0] > 0.5
    assert np.abs(fitted.model.position_bias[1:5]).max() < 0.1
    assert (fitted.beliefs.result[:, 0] == truth).mean() == pytest.approx(
        fitted.beliefs.confidence.mean(), abs=0.04
    )
    left, right = (
        fitted.infer(given(PAIR, [(0, 0, (0, side))])).probability[0, 0] for side in (0, 1)
    )
    assert right > left + 0.2


def test_a_preferences_gain_is_the_expected_fall_in_its_loss():
    model = fit(PAIR, preferred()[0]).model
    rows, after = [(0, 1, (0, 0))], 0
    now = model.infer(given(PAIR, rows))
    for said, swapped in itertools.product(range(3), range(2)):
        place = 1 - said if swapped and said < 2 else said
        chance = model.skill[0] * now.probability[0, said]
        chance += (1 - model.skill[0]) * model.habit[0, place]
        after += chance / 2 * model.loss(model.infer(given(PAIR, [*rows, (0, 0, (said, swapped))])))
    assert model.gain(now, 0) == pytest.approx(model.loss(now) - after)


def test_a_leaderboard_counts_a_tie_as_half_a_win():
    outcome = np.repeat([0, 1, 2], [600, 100, 300])
    board = leaderboard(np.zeros(1000, int), np.ones(1000, int), np.arange(1000), outcome, 2)
    assert expit(board.score[0] - board.score[1]) == pytest.approx(0.75, abs=0.001)
    assert board.comparisons.tolist() == [1000, 1000]


def test_a_leaderboards_intervals_hold_though_answers_to_one_question_agree():
    rng, truth, held = np.random.default_rng(0), np.linspace(-1, 1, 5), []
    for _ in range(60):
        first, second = rng.integers(5, size=(2, 200))
        outcome = (rng.random(200) > expit(truth[first] - truth[second])).astype(int).repeat(5)
        board = leaderboard(first, second, np.arange(200).repeat(5), outcome, 5)
        held.append((board.low < truth) & (truth < board.high))
    assert 0.9 < np.mean(held) < 0.99


@pytest.mark.parametrize(("task", "value"), [(TAGS, [1]), (STARS, 4), (PAIR, (1, 1)), (YES_NO, 1)])
def test_every_kind_copes_with_few_answers_and_survives_being_stored(task, value):
    assert len(fit(task, task.no_answers()).beliefs) == 0
    answers = given(task, [(0, 0, value)], n=3, known={2: value})
    fitted = fit(task, answers)
    assert task.marks(fitted.beliefs.result[[0, 2]], task.table([value] * 2)).tolist() == [1, 1]
    assert fitted.beliefs.confidence[2] == 1
    again = Fit.from_arrays(task, fitted.to_arrays()).infer(answers)
    np.testing.assert_allclose(again.confidence, fitted.beliefs.confidence)


def test_a_replay_of_ratings_asks_the_careful_and_declines_a_clicker():
    rng = np.random.default_rng(0)
    truth, noise = rng.normal(3, 0.8, 200), [0.3, 0.3, 0.6, 0.6, 0.9, 1.2]
    record = rated(rng, truth, [0] * 6, [1] * 5 + [0], noise, each=6)
    auto, uniform = (replay(STARS, record, Plan(3, policy)) for policy in ("auto", "uniform"))
    assert len(auto.bought) == len(uniform.bought) == 600
    assert STARS.score(auto.fit.beliefs, truth) < STARS.score(uniform.fit.beliefs, truth)
    assert list(POLICIES["auto"].declined(fit(STARS, record), record)) == [5]


@pytest.mark.parametrize("task", [TAGS, STARS])
@pytest.mark.parametrize("is_telling", [True, False])
def test_content_decides_unanswered_questions_only_if_it_foretells_answers(task, is_telling):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(600, 12))
    if task is TAGS:
        truth = [np.flatnonzero(row[:3] > 0.3).tolist() for row in vectors]
    else:
        truth = (3 + 0.7 * vectors[:, 0]).clip(1, 5).tolist()
    answers = given(task, [(q, q % 4, truth[q]) for q in range(200)], n=600)
    vectors = vectors if is_telling else rng.normal(size=(600, 12))
    vectors[-1] = 0
    fitted = fit(task, answers, vectors=vectors)
    assert fitted.content.is_used == is_telling
    deciders = task.decided_by(fitted.beliefs, answers.replace(prior=fitted.prior))[[0, 300, -1]]
    assert [DECIDERS[n] for n in deciders] == [
        "people",
        "content" if is_telling else "nobody",
        "nobody",
    ]
    marks = task.marks(fitted.beliefs.result, task.table(truth))
    assert marks[:200].mean() > 0.97
    assert (marks[200:].mean() > 0.85) == is_telling
    again = Fit.from_arrays(task, fitted.to_arrays()).infer(answers.replace(prior=fitted.prior))
    np.testing.assert_allclose(again.confidence, fitted.beliefs.confidence)


def form(rows, weights, policy="auto", size=100):
    """`rows` are (question, worker, stars, tags), and a value may be None."""
    fields, n = {}, max(row[0] for row in rows) + 1
    for at, (key, task) in enumerate({"stars": STARS, "tags": TAGS}.items()):
        own = [(q, w, values[at]) for q, w, *values in rows if values[at] is not None]
        answers = given(task, own, n)
        fields[key] = FittedField(fit(task, answers), answers, weights[at], is_optional=True)
    answered = given(YES_NO, [(q, w, 0) for q, w, *_ in rows])
    everything = {"open": np.ones(n, bool), "count": answered.count, "r_min": 0, "size": size}
    board = FormBoard.prepare(fields, answered, policy, **everything)
    return FormBoard.from_arrays({"stars": STARS, "tags": TAGS}, board.to_arrays())


def first_choice(board):
    none = np.zeros(len(board.questions), int)
    options = {"held": none, "r_min": 0, "spare": 9, "rng": np.random.default_rng(0)}
    return board.choose(9, 1, allowed=none == 0, **options)[0]


AGREED = [(q, w, q % 5 + 1, [q % 3]) for q in range(2, 30) for w in range(3)]
SPLIT = [(0, 0, 1, [0]), (0, 1, 5, [0]), (0, 2, 3, [0]), (1, 0, 2, [0]), (1, 1, 2, [1])]


@pytest.mark.parametrize("size", [100, 4])
def test_a_form_asks_where_its_weighted_fields_are_least_sure(size):
    assert first_choice(form(AGREED + SPLIT, [1, 0], size=size)) == 0
    assert first_choice(form(AGREED + SPLIT, [0.01, 1], size=size)) == 1


def test_a_form_takes_in_new_answers():
    board = form(AGREED + SPLIT, [0.01, 1])
    board.add([1, 1], [2, 3], {"stars": [2, None], "tags": [[0], [0]]}, [None, None])
    assert (first_choice(board), board.count[1], board.answered_by(3).sum()) == (0, 4, 1)


def test_a_field_that_everyone_left_blank_does_not_draw_more_answers():
    blank = [(30, w, None, [0]) for w in range(3)]
    assert first_choice(form(AGREED + SPLIT + blank, [1, 0])) == 0


def test_fixed_overlap_serves_any_form():
    assert first_choice(form(AGREED + SPLIT, [1, 0], "uniform")) == 1
