"""A person's answer stands until content has proved to do better. Everything here is simulated."""

from dataclasses import replace

import numpy as np
import pytest

from assignment import Answers, Fit, Task, Tree, fit
from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.multi.model import MultiTask
from assignment.kinds.rating.model import RatingTask
from tests.assignment.contents import answered, clustered
from tests.assignment.crowds import PETS

N = 400
EVERY = np.arange(N)
TRUTH = np.random.default_rng(0).choice(4, N, p=[0.1, 0.3, 0.3, 0.3])
# One question in eight is of another class than it looks, or than its first answer says.
OTHER = answered(TRUTH, EVERY, [0.875], seed=1).label
IS_ODD = OTHER != TRUTH
# Each kind of field, with the value that stands for each of the four classes.
KINDS = {
    "label": (ChoiceTask(Task(Tree.flat(4))), [0, 1, 2, 3]),
    "match": (ChoiceTask(Task(Tree.flat(4), "fscore", 0)), [0, 1, 2, 3]),
    "taxonomy": (ChoiceTask(Task(PETS)), PETS.leaves[:4].tolist()),
    "tags": (MultiTask(Tree.flat(4)), [[0], [1], [2], [3]]),
    "rating": (RatingTask(1, 7, 1), [1, 3, 5, 7]),
}


@pytest.fixture(params=KINDS)
def kind(request):
    return KINDS[request.param]


def outcome(kind, first, looks, witness=None):
    """Which results are right and which disputed. A witness knows half of the truths."""
    task, values = kind
    table, half = task.table(values), EVERY[: N // 2]
    coded = Answers(EVERY, np.zeros(N), first, n_questions=N, n_workers=2)
    if witness == "second opinions":
        second = Answers(half, np.ones(len(half)), TRUTH[half], n_questions=N, n_workers=2)
        coded = coded.followed_by(second)
    elif witness == "gold":
        coded = coded.replace(known=np.where(len(half) > EVERY, TRUTH, -1))
    answers = task.answers(coded, table)
    fitted = fit(task, answers, vectors=clustered(looks, 0.4))
    answers = answers.replace(prior=fitted.prior)
    stored = Fit.from_arrays(task, fitted.to_arrays()).infer(answers)
    np.testing.assert_array_equal(stored.result, fitted.beliefs.result)
    np.testing.assert_allclose(stored.confidence, fitted.beliefs.confidence, rtol=1e-5)
    is_right = task.marks(fitted.beliefs.result, table[TRUTH]) == 1
    return is_right, fitted.disputed(answers), fitted


@pytest.mark.parametrize("witness", [None, "second opinions", "gold"])
def test_misleading_content_never_overturns_a_worker_who_is_always_right(kind, witness):
    is_right, is_disputed, fitted = outcome(kind, TRUTH, OTHER, witness)
    assert fitted.content.is_used
    assert is_right.all()
    assert not is_disputed[~IS_ODD].any()


def test_lone_answers_stand_and_are_disputed_where_good_content_contradicts_them(kind):
    is_right, is_disputed, fitted = outcome(kind, OTHER, TRUTH)
    assert np.array_equal(is_right, ~IS_ODD)

    task, values = kind
    lone = Answers(EVERY, np.zeros(N), OTHER, n_questions=N, n_workers=2, prior=fitted.prior)
    lone = task.answers(lone, task.table(values))
    unchecked = replace(fitted, upholds_people=False).infer(lone).result
    would_overturn = task.marks(unchecked, lone.given) < 1
    assert would_overturn.sum() > 15
    assert is_disputed[would_overturn].all()


@pytest.mark.parametrize("witness", ["second opinions", "gold"])
@pytest.mark.parametrize("name", ["label", "match", "taxonomy", "tags"])
def test_content_corrects_lone_answers_once_witnesses_have_sided_with_it(name, witness):
    is_right, _, fitted = outcome(KINDS[name], OTHER, TRUTH, witness)
    assert not fitted.upholds_people
    assert is_right[IS_ODD & (EVERY >= N // 2)].mean() > 0.5


def test_a_disputed_label_stands_at_even_odds():
    _, is_disputed, fitted = outcome(KINDS["label"], OTHER, TRUTH)
    beliefs = fitted.posterior.select(np.flatnonzero(is_disputed))
    assert np.median(beliefs.confidence) == 0.5
    assert beliefs.probability.sum(axis=1) == pytest.approx(1)
    assert beliefs.probability.max(axis=1) == pytest.approx(beliefs.confidence)
