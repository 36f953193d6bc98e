"""Rivalry, links and the audit, on pairs whose log odds are set by hand."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from assignment import Answers, Beliefs, Board, Task, Tree, fit
from assignment.matching import MatchTask, Pairs, outcome_of
from assignment.matching.audit import Interval, precision_and_recall
from assignment.matching.exclusion import Rivals

SAME, DIFFERENT = 0, 1
TASK = Task(Tree.flat(2), "fscore", SAME)


def pairs_with(log_odds, side=None, **changes):
    """`log_odds` is {(record, record): its log odds, in steps of 0.1}."""
    one, other = np.array(list(log_odds)).T
    side = np.zeros(other.max() + 1, bool) if side is None else np.array(side, bool)
    likeness = np.array([[round(10 * each), 100] for each in log_odds.values()], np.int8)
    made = Pairs.none(side, False)
    arrays = {"one": one, "other": other, "depth": np.zeros(len(one), np.uint8)}
    return replace(made, **arrays, likeness=likeness, weights=np.array([10.0, 0]), **changes)


def answers_to(pairs, said=(), known=()):
    """Each of `said` is (record, record, label), and comes from a worker of its own."""
    labels = np.full(len(pairs), -1)
    for one, other, label in known:
        labels[pairs.find(one, other)] = label
    one, other, label = np.array(said, int).reshape(-1, 3).T
    sizes = {"n_questions": len(pairs), "n_workers": len(said)}
    return Answers(pairs.find(one, other), range(len(said)), label, known=labels, **sizes)


def fitted(pairs, said=(), known=(), **field):
    return fit(MatchTask(TASK, pairs=pairs, **field), answers_to(pairs, said, known))


def clusters(*arguments, **options):
    return outcome_of(fitted(*arguments, **options)).clusters.cluster.tolist()


def two_groups(size, between):
    every = itertools.combinations(range(2 * size), 2)
    return pairs_with({(a, b): 8 if a // size == b // size else between for a, b in every})


@pytest.mark.parametrize("rivalry", [[[5, 0.2], [2, 0.6]], [[3, 1e-12], [1, 1]]])
def test_on_a_tree_the_rivals_give_the_exact_chances(rivalry):
    given = {(0, 3): 1.0, (0, 4): 0.5, (1, 4): 2.0, (2, 4): -1.0, (2, 5): 0.0}
    pairs = pairs_with(given, [0, 0, 0, 1, 1, 1], rivalry=np.array(rivalry, float))
    log_odds, worlds = np.array(list(given.values())), list(itertools.product([0, 1], repeat=5))
    first, further = pairs.rivalry[pairs.side.astype(int)].T

    def weight(world):
        matches = np.bincount([*pairs.one, *pairs.other], world * 2)
        factors = np.where(matches, first * further ** (matches - 1), 1)
        return np.exp(log_odds @ world) * factors.prod()

    exact = np.average(worlds, axis=0, weights=list(map(weight, worlds)))
    assert expit(log_odds + Rivals(pairs).added(log_odds)) == pytest.approx(exact, abs=0.01)


def test_with_one_match_each_a_record_that_is_taken_leaves_its_rival_the_other():
    given = {(0, 2): 6, (1, 2): 3, (1, 3): 2}
    assert clusters(pairs_with(given, [0, 0, 1, 1])) == [0, 0, 0, 0]
    assert clusters(pairs_with(given, [0, 0, 1, 1], one_each=True)) == [0, 1, 0, 1]


def test_an_answer_carries_to_every_pair_of_its_link_and_those_are_not_asked():
    pairs = two_groups(2, -1.5)
    assert clusters(pairs) == [0, 0, 2, 2]
    after = fitted(pairs, [(0, 2, SAME)] * 3)
    assert (after.beliefs.result == SAME).all()
    assert after.model.follows(after.posterior)[pairs.find([0, 1, 1], [3, 2, 3])].all()


def test_a_link_is_asked_through_one_pair_which_stands_for_all_of_its_pairs(monkeypatch):
    monkeypatch.setattr("assignment.matching.constants.EXPLORING", 0)
    pairs = two_groups(3, -1.5)
    stake = fitted(pairs).posterior.stake[(pairs.one < 3) & (pairs.other >= 3)]
    assert sorted(stake) == [0] * 8 + [9]


def test_one_answer_does_not_chain_two_large_clusters_but_gets_a_second_opinion():
    pairs, once = two_groups(5, -1.5), [(0, 5, SAME)]
    assert clusters(pairs, once) == [0] * 5 + [5] * 5
    after = fitted(pairs, once)
    assert after.model.gain(after.posterior, 9).argmax() == pairs.find(0, 5)
    assert clusters(pairs, once * 2) == [0] * 10


@pytest.mark.parametrize(("records", "expected"), [(30, [0, 1]), (3000, [0, 0])])
def test_one_answer_outweighs_the_records_only_in_a_small_table(records, expected):
    pairs = pairs_with({(0, 1): 9, (2, records - 1): -9})
    assert clusters(pairs, [(0, 1, DIFFERENT)])[:2] == expected


def test_known_labels_hold_against_the_records_and_any_answers():
    pairs = two_groups(3, -8)
    found = clusters(pairs, [(0, 1, SAME)] * 9, [(0, 1, DIFFERENT)])
    assert found[0] != found[1]
    assert clusters(pairs, [(2, 3, DIFFERENT)] * 9, [(2, 3, SAME)])[2:4] in ([0, 0], [2, 2])
    found = clusters(pairs, known=[(0, 3, SAME), (1, 3, SAME), (0, 1, DIFFERENT)])
    assert found[0] != found[1]


def test_more_pairs_than_other_methods_score_at_once_are_fitted(monkeypatch):
    monkeypatch.setattr("assignment.inference.method.BLOCK_CELLS", 8)
    after = fitted(two_groups(3, -8), known=[(0, 1, SAME)])
    assert (after.beliefs.result == SAME).sum() == 6
    assert after.beliefs.confidence[0] == 1


def test_withdrawn_pairs_count_for_nothing():
    pairs = pairs_with({(0, 1): 8, (2, 3): 8})
    assert clusters(pairs, withdrawn=np.array([0])) == [0, 1, 2, 2]


def test_results_are_the_clusters_and_a_stored_board_folds_in_answers_as_the_fit_would():
    rng = np.random.default_rng(0)
    every = list(itertools.combinations(range(12), 2))
    pairs = pairs_with({pair: rng.normal(-2, 3) for pair in every})
    said = [(*every[n], n % 2) for n in range(0, 60, 5)]
    answers, after = answers_to(pairs, said), fitted(pairs, said)
    cluster = outcome_of(after).clusters.cluster
    assert 1 < len(set(cluster)) < 12
    assert ((after.beliefs.result == SAME) == (cluster[pairs.one] == cluster[pairs.other])).all()

    board = Board.prepare(after, answers, "auto", open=pairs.one >= 0, count=answers.count, r_min=0)
    board = Board.from_arrays(MatchTask(TASK), board.to_arrays())
    board.add([1], [0], [SAME], [1])
    later = answers.followed_by(Answers([1], [0], [SAME], n_questions=66, n_workers=len(said)))
    expected = after.infer(later.replace(prior=after.prior))
    assert board.beliefs.probability == pytest.approx(expected.probability)
    assert board.beliefs.probability[1, SAME] > after.posterior.probability[1, SAME]
    assert board.beliefs.stake.tolist() == after.posterior.stake.tolist()


def test_matches_among_far_neighbours_stand_for_as_many_that_were_never_proposed():
    given = {(2 * n, 2 * n + 1): 12 for n in range(100)}
    shallow = outcome_of(fitted(pairs_with(given))).never_proposed
    pairs = replace(pairs_with(given), depth=np.arange(100, dtype=np.uint8) // 10)
    deep = outcome_of(fitted(pairs)).never_proposed
    assert (shallow.value, deep.value) == (
        0,
        pytest.approx(50 * fitted(pairs).beliefs.confidence[0]),
    )
    assert 0 < shallow.high < deep.value < deep.high


def test_recall_counts_the_matches_that_were_never_proposed_as_missed():
    result = np.repeat([SAME, DIFFERENT], 100)
    truth = np.repeat([SAME, DIFFERENT, SAME, DIFFERENT], [90, 10, 5, 95])
    beliefs = Beliefs(result[:, None], np.ones((200, 1)), result, np.ones(200))
    precision, recall = precision_and_recall(
        TASK, beliefs, range(200), truth, None, Interval(5, 0, 25)
    )
    assert precision == pytest.approx((0.9, 0.9, 0.9))
    assert recall == pytest.approx((90 / 100, 90 / 120, 90 / 95))


def to_hold(*arguments, **options):
    return outcome_of(fitted(*arguments, **options)).to_hold


def test_held_clusters_stay_whatever_the_records_now_say():
    held = to_hold(pairs_with({(0, 1): 8, (1, 2): -8, (2, 3): -8}))
    later = pairs_with({(0, 1): -8, (1, 2): -8, (2, 3): 8, (2, 4): 9, (3, 4): 7})
    assert clusters(later) == [0, 1, 2, 2, 2]
    after = fitted(later, held=held)
    assert outcome_of(after).clusters.cluster.tolist() == [0, 0, 2, 3, 2]
    assert after.beliefs.result.tolist() == [SAME, DIFFERENT, DIFFERENT, SAME, DIFFERENT]
    assert outcome_of(after).outdated == 3
    assert clusters(later, [(3, 4, SAME)], held=held) == [0, 0, 2, 2, 2]
    assert clusters(later, known=[(1, 2, DIFFERENT)], held=held) == [0, 1, 2, 2, 2]


def test_a_corrected_answer_lets_its_clusters_go():
    pairs = pairs_with({(0, 1): 0})
    held = to_hold(pairs, [(0, 1, SAME)])
    assert held.cluster.tolist() == [0, 0]
    assert clusters(pairs, [(0, 1, DIFFERENT)], held=held) == [0, 1]


def test_a_better_rival_takes_a_held_match_only_on_a_persons_word():
    held = to_hold(pairs_with({(0, 1): 3}, [0, 1], one_each=True))
    later = pairs_with({(0, 1): 3, (0, 2): 9}, [0, 1, 1], one_each=True)
    assert clusters(later, held=held) == [0, 0, 2]
    assert clusters(later, [(0, 2, SAME)], held=held) == [0, 1, 0]
