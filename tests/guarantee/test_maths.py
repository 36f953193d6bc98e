"""A guarantee holds wherever the mistakes lie, and whatever the confidences say."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from assignment.quality import guarantee, shares, sweep
from assignment.quality.guarantee import ALL, Findings, Promise
from benchmarks.guarantee import label_until_met, sweeps_for

N = 1000
RANKS = np.linspace(0.001, 0.3, N)


def test_the_risk_of_equal_steps_is_a_negative_binomial_tail():
    assert sweep.risk_of(np.full(5, 0.2), 40) == pytest.approx(stats.nbinom.sf(40, 5, 0.2))


@pytest.mark.parametrize("allowance", [1, 50, 999])
def test_a_design_spends_its_risk_and_no_more(allowance):
    chances = sweep.design(RANKS, allowance, 0.05)
    assert 0.049 < sweep.risk_of(chances[:-1], allowance) <= 0.05
    assert (np.diff(chances) >= 0).all()
    assert chances[-1] == 1


@pytest.mark.parametrize("mistakes", [slice(51), slice(300), slice(0, N, 4), slice(-300, None)])
def test_too_many_escape_no_more_often_than_the_risk(mistakes):
    rng, is_mistake = np.random.default_rng(0), np.zeros(N, bool)
    is_mistake[mistakes] = True
    drawn = sweep.Sweep.draw(np.arange(N), RANKS, 50, 0.05, rng)
    due = [replace(drawn, ticket=rng.random(N)).due(is_mistake) for _ in range(4000)]
    failures = ((is_mistake & ~np.array(due)).sum(axis=1) > 50).sum()
    assert failures <= stats.binom.ppf(0.999, 4000, 0.05)
    assert failures >= stats.binom.ppf(0.001, 4000, 0.05) or is_mistake.sum() == 51


def test_a_result_that_is_due_stays_due():
    rng = np.random.default_rng(0)
    drawn, is_mistake = sweep.Sweep.draw(np.arange(N), RANKS, 50, 0.05, rng), rng.random(N) < 0.2
    for _ in range(50):
        found_so_far = is_mistake & (rng.random(N) < 0.5)
        assert (drawn.due(found_so_far) <= drawn.due(is_mistake)).all()


@pytest.mark.parametrize(
    "promise",
    [Promise(0.9), Promise(precision=0.9), Promise(recall=0.9), Promise(0.9, 0.9, 0.9)],
    ids=str,
)
def test_a_misleading_confidence_costs_labels_and_keeps_the_promise(promise):
    rng = np.random.default_rng(1)
    result = (rng.random(N) < 0.4).astype(int)
    truth = np.where(rng.random(N) < 1.3 * RANKS, 1 - result, result)
    costs = []
    for confidence in (1 - RANKS, 1 - RANKS[::-1] / 100):
        designs = sweeps_for(promise, result, confidence, rng)
        trials = [
            label_until_met(promise, result, confidence, truth, rng, designs) for _ in range(10)
        ]
        assert sum(not each.is_kept for each in trials) <= 2
        costs.append(np.mean([each.labelled for each in trials]))
    assert costs[0] < costs[1]


def test_changed_and_skipped_results_count_as_mistakes_until_others_make_room():
    rng, nothing, every = np.random.default_rng(0), np.zeros(N, bool), np.ones(N, bool)
    promise = Promise(0.95)
    sweeps = guarantee.draw(promise, every, nothing, 1 - RANKS, rng)
    due = sweeps[ALL].due(nothing)
    clean = Findings(every, due, nothing, nothing, due, nothing, nothing)

    def standing(**changes):
        return guarantee.standing(promise, sweeps, {ALL: replace(clean, **changes)})

    assert standing().is_met
    first, second = (np.arange(N) == number for number in np.flatnonzero(~due)[:2])
    changed = standing(has_changed=first)
    assert (changed.is_met, changed.changed, changed.to_label) == (False, 1, 1)
    assert changed.queue.tolist() == [first.argmax()]
    assert standing(has_changed=first, is_labelled=due | second, was_wrong=second).is_met

    last = np.arange(N) == np.flatnonzero(due)[-1]
    skipped = standing(is_labelled=due & ~last, was_right=due & ~last, is_skipped=last)
    assert (skipped.is_met, skipped.skipped) == (False, 1)
    assert last.argmax() not in skipped.queue

    many = ~due & (np.cumsum(~due) <= 51)
    assert standing(is_labelled=due | many, was_wrong=many).is_refuted


def test_shares_are_corrected_and_their_intervals_hold():
    rng, strata = np.random.default_rng(0), np.zeros(N, int)
    truth = rng.random(N) < 0.3
    says = truth & (rng.random(N) < 0.7)
    found = []
    for _ in range(300):
        sample = rng.choice(N, 100, replace=False)
        seen, true = (
            shares.tally(says[sample], strata[sample], 1, w) for w in (None, truth[sample])
        )
        found.append(shares.measure(shares.tally(says, strata, 1)[None], seen[None], true[None]))
    share, low, high, precision, recall = np.array(found)[..., 0].T
    assert share.mean() == pytest.approx(truth.mean(), abs=0.005)
    assert ((low <= truth.mean()) & (truth.mean() <= high)).mean() >= 0.93
    assert (high - low).mean() < 0.8 * 2 * 1.96 * np.sqrt(0.3 * 0.7 / 100)
    assert (precision == 1).all()
    assert recall.mean() == pytest.approx(says.sum() / truth.sum(), abs=0.02)


def test_a_whole_audit_gives_the_exact_share():
    counts = np.array([[[30.0], [70.0]]])
    found = shares.measure(counts, counts, np.array([[[25.0], [10.0]]]), np.array([15.0]), 100)
    assert np.ravel(found) == pytest.approx([0.25, 0.25, 0.25, 25 / 30, 25 / 35])
