"""Matching from end to end, on simulated tables with simulated workers."""

import numpy as np
import pytest

from assignment import POLICIES, Answers, Crowd, InputError, Matcher, Task, Tree, fit
from assignment.matching import MatchTask, Records, outcome_of, propose
from benchmarks import matching_tables as made
from benchmarks.matching import fscore, scored, simulate

TASK = Task(Tree.flat(2), "fscore", 0)


def proposed(tables):
    """The pairs, and whether each is a match."""
    rows = tables.left | (tables.right or {})
    side = tables.right and [name in tables.right for name in rows]
    pairs = propose(Records(list(rows.values()), side))
    truth = np.array([tables.truth[name] for name in rows])
    return pairs, truth[pairs.one] == truth[pairs.other], truth


def score(fitted, truth):
    found = outcome_of(fitted).clusters.cluster
    return fscore(dict(enumerate(found)), dict(enumerate(truth)))


@pytest.mark.parametrize(
    ("again", "one_each"), [((0, 0), True), ((0, 0.5), False), ((0.4, 0.4), False)]
)
def test_the_records_show_whether_each_has_at_most_one_match(again, one_each):
    pairs, _, truth = proposed(made.two_tables(made.World(1), made.person, 500, 0.8, again))
    fitted = fit(
        MatchTask(TASK, pairs=pairs), Answers([], [], [], n_questions=len(pairs), n_workers=0)
    )
    assert outcome_of(fitted).clusters.one_each == one_each
    assert score(fitted, truth) > (0.97 if one_each else 0.75)


@pytest.mark.parametrize(("hit_size", "least"), [(25, 0.95), (200, 0.88)])
def test_answers_teach_that_a_household_is_not_a_person_even_if_they_come_at_once(hit_size, least):
    tables = made.one_table(made.World(2), made.person, 1000, 0.4)
    matcher = Matcher(tables.left)
    assert scored(matcher, tables.truth) < 0.8
    simulate(matcher, tables.truth, seed=0, budget=200, hit_size=hit_size)
    assert scored(matcher, tables.truth) > least


def test_a_records_confidence_is_about_its_chance_of_being_in_the_right_cluster():
    tables = made.two_tables(made.World(3, noise=2.5), made.person, 1000, 0.6)
    matcher = Matcher(tables.left, tables.right)
    simulate(matcher, tables.truth, seed=0, budget=150, hit_size=50)
    found, mates = matcher.clusters(), {}
    for name in found:
        for group in found[name].cluster, tables.truth[name]:
            mates.setdefault(group, set()).add(name)
    is_right = np.array([mates[found[n].cluster] == mates[tables.truth[n]] for n in found])
    confidence = np.array([each.confidence for each in found.values()])
    is_sure = confidence > 0.9
    assert is_right[~is_sure].mean() < 0.9
    assert confidence[is_sure].mean() == pytest.approx(is_right[is_sure].mean(), abs=0.02)
    assert confidence.mean() == pytest.approx(is_right.mean(), abs=0.04)


def test_a_crowd_that_misses_the_same_matches_does_not_undo_the_structure():
    pairs, is_same, truth = proposed(made.two_tables(made.World(4), made.person, 600, 0.95))
    likeness = pairs.log_odds(pairs.weights)
    is_plain = likeness > np.median(likeness[is_same])
    question = np.arange(len(pairs)).repeat(3)
    says_same = (is_same & is_plain)[question] ^ (
        np.random.default_rng(0).random(len(question)) < 0.1
    )
    answers = Answers(
        question, np.arange(len(question)) % 30, ~says_same, n_questions=len(pairs), n_workers=30
    )
    field = MatchTask(TASK, pairs=pairs)
    assert (
        score(fit(field, answers), truth)
        > score(fit(field, answers.take(slice(0))), truth) - 0.01
        > 0.96
    )


def test_a_worker_who_guesses_is_found_out_and_declined():
    pairs, is_same, _ = proposed(made.one_table(made.World(5), made.company, 400, 0.4))
    rng = np.random.default_rng(0)
    question, worker = np.arange(150).repeat(4), np.tile(np.arange(4), 150)
    is_right = rng.random(600) < np.array([0.95, 0.95, 0.95, 0.5])[worker]
    answers = Answers(
        question, worker, is_same[question] != is_right, n_questions=len(pairs), n_workers=4
    )
    fitted = fit(MatchTask(TASK, pairs=pairs), answers)
    assert fitted.worker_accuracy == pytest.approx([0.95, 0.95, 0.95, 0.5], abs=0.09)
    assert list(POLICIES["auto"].declined(fitted, answers)) == [3]


def test_the_library_joins_any_two_records_and_refuses_what_it_does_not_know():
    matcher = Matcher({"a": {"name": "Oak Inn"}, "b": {"name": "oak inn"}, "c": {"name": "Zzyzx"}})
    assert [each.cluster for each in matcher.clusters().values()] == ["a", "a", "c"]
    matcher.decide("c", "b", same=True)
    assert {each.cluster for each in matcher.clusters().values()} == {"a"}
    assert ("b", "c") not in matcher.next_hit("w")
    with pytest.raises(InputError, match="no record 'd'"):
        matcher.answer("w", "a", "d", same=True)
    with pytest.raises(InputError, match="in both tables"):
        Matcher({"a": {"name": "x"}}, {"a": {"name": "x"}})


def test_recorded_pairs_may_repeat_or_show_one_record_twice():
    oak, inn, elm = ({"name": name} for name in ("Old Oak Inn", "The Old Oak Inn", "Elm Lodge"))
    pairs = {1: (oak, inn), 2: (inn, oak), 3: (oak, oak), 4: (oak, elm)}
    rows = [(1, "w", "yes"), (4, "w", "no")]
    results = Crowd(rows, target="yes", pairs=pairs, match="within").aggregate()
    assert [each.label for each in results.values()] == ["yes", "yes", "yes", "no"]
    assert results[1].confidence == pytest.approx(results[2].confidence)


def test_the_public_tables_are_matched_with_few_answers(recorded_data):
    for name, least in ("catalogues", 0.98), ("sites", 0.97):
        tables = made.public(recorded_data / name)
        matcher = Matcher(tables.left, tables.right)
        simulate(matcher, tables.truth, seed=0, hit_size=100)
        assert scored(matcher, tables.truth) > least
