"""Drawing an audit and measuring by it, on simulated crowds."""

from dataclasses import replace

import numpy as np
import pytest

from assignment import Beliefs, InputError, Task, Tree, fit, score
from assignment.quality.audit import measure
from assignment.quality.sampling import OUTSIDE, draw
from tests.assignment.crowds import PETS, simulated

RARE = Task(Tree.flat(8), "fscore", 0)
NONE = np.empty(0, int)


def stated(result):
    result = np.array(result)
    return Beliefs(result[:, None].clip(0), np.ones((len(result), 1)), result, np.ones(len(result)))


def drawn(task, beliefs, size, rng, strata=None, sample=NONE, admitted=None):
    strata = np.full(len(beliefs), OUTSIDE) if strata is None else strata
    admitted = np.ones(len(beliefs), bool) if admitted is None else admitted
    guess = task.scoring.guess_marks(beliefs)
    strata, more = draw(
        task.scoring,
        beliefs.result,
        guess,
        size,
        rng,
        strata=strata,
        drawn=sample,
        admitted=admitted,
    )
    return strata, np.concatenate([sample, more])


@pytest.fixture(scope="module")
def crowd():
    """Beliefs from half of the answers and from all of them, and the truth."""
    answers, truth = simulated(RARE.tree, 2000, 4, accuracy=[0.8, 0.7, 0.7, 0.6, 0.6, 0.5])
    half = answers.take(np.random.default_rng(0).random(len(answers)) < 0.5)
    return fit(RARE, half).beliefs, fit(RARE, answers).beliefs, truth


def test_the_figure_is_the_count_that_weighs_each_stratum_by_its_size():
    task, strata = Task(Tree.flat(2), "fscore", 1), np.repeat([0, 1, 2, 3], [10, 20, 100, 7])
    beliefs = stated(np.repeat([1, 0, 0, 1], [10, 20, 100, 7]))
    sample, truth = [0, 1, 2, 3, 4, 10, 11, 30, 31, 130], [1, 1, 1, 1, 0, 1, 0, 0, 0, -1]
    audit = measure(task, beliefs, sample, truth, strata)
    found, missed = 10 * 4 / 5, 20 * 1 / 2
    assert audit.value == pytest.approx(2 * found / (10 + found + missed))
    assert (audit.size, audit.covers, audit.uncovered) == (9, 130, 7)
    assert audit.differences == [[4, 1], [10, 0]]
    assert audit.tally == [[0, 10, 5, 1], [1, 20, 2, 1], [1, 100, 2, 0]]


def test_a_large_stratum_with_no_mistake_in_its_few_labels_widens_the_interval():
    strata, sample = np.repeat([0, 1], [100, 10_000]), np.r_[0:95, 100:105]
    audit = measure(Task(Tree.flat(2)), stated([0] * 10_100), sample, [0] * 100, strata)
    assert audit.low == pytest.approx(0.025 ** (1 / 5), abs=0.02)


@pytest.mark.parametrize(
    ("metric", "wrong"), [("accuracy", [0, 1]), ("coherence", [0, 1]), ("hit-rate", [1])]
)
def test_a_difference_is_what_the_metric_counts_as_a_mistake(metric, wrong):
    leaf, other = PETS.leaves[:2]
    results = stated([PETS.parent[leaf], other, leaf])
    audit = measure(Task(PETS, metric), results, [0, 1, 2], [leaf] * 3)
    assert [question for question, _ in audit.differences] == wrong


@pytest.mark.parametrize("case", ["whole", "partly labelled", "results changed", "topped up"])
def test_a_stratified_audit_is_unbiased_and_its_interval_holds(crowd, case):
    early, late, truth = crowd
    rng, true, audits = np.random.default_rng(0), score(RARE, late.result, truth), []
    for _ in range(120):
        if case == "topped up":
            strata, sample = drawn(RARE, early, 50, rng, admitted=np.arange(2000) < 800)
            strata, sample = drawn(RARE, late, 50, rng, strata, sample)
        else:
            strata, sample = drawn(RARE, early if case == "results changed" else late, 100, rng)
        sample = sample[: 50 if case == "partly labelled" else None]
        audits.append(measure(RARE, late, sample, truth[sample], strata, draws=500))
    assert {audit.covers for audit in audits} == {2000}
    assert np.mean([audit.low <= true <= audit.high for audit in audits]) >= 0.92
    assert np.mean([audit.value for audit in audits]) == pytest.approx(true, abs=0.025)


def test_stratifying_narrows_the_interval_for_a_rare_target(crowd):
    _, beliefs, truth = crowd
    rng, widths = np.random.default_rng(0), []
    for _ in range(15):
        designs = drawn(RARE, beliefs, 100, rng), (None, rng.choice(2000, 100, replace=False))
        audits = [measure(RARE, beliefs, s, truth[s], strata, draws=2000) for strata, s in designs]
        widths.append([audit.high - audit.low for audit in audits])
    stratified, simple = np.mean(widths, axis=0)
    assert stratified < 0.85 * simple


def test_for_accuracy_each_result_is_as_likely_to_be_audited_whenever_it_came(crowd):
    task, rng = replace(RARE, metric="accuracy"), np.random.default_rng(0)
    strata, sample = drawn(task, crowd[1], 50, rng, admitted=np.arange(2000) < 500)
    strata, sample = drawn(task, crowd[1], 350, rng, strata, sample)
    assert np.bincount(strata).tolist() == [500, 1500]
    assert np.bincount(strata[sample]) == pytest.approx([100, 300], abs=1)
    assert len(set(sample)) == 400


@pytest.mark.parametrize("f_alpha", [0, 0.5, 1])
@pytest.mark.parametrize("result", [[-1] * 9, [0] * 9, [1] * 9, [0, 1, -1] * 3])
def test_every_question_can_be_drawn_and_those_with_no_result_come_last(result, f_alpha):
    beliefs = stated(result)
    _, sample = drawn(replace(RARE, f_alpha=f_alpha), beliefs, 20, np.random.default_rng(0))
    assert sorted(sample) == list(range(9))
    assert (beliefs.result[sample] < 0).tolist() == sorted(beliefs.result < 0)


def test_a_question_outside_the_strata_cannot_have_been_audited():
    with pytest.raises(InputError, match="stratum"):
        measure(RARE, stated([0, 0]), [1], [0], np.array([0, OUTSIDE]))
