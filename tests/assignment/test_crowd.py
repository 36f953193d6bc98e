import doctest
import subprocess
import sys
from pathlib import Path

import pytest

from assignment import POLICIES, Crowd, InputError

ROOT = Path(__file__).parents[2]
ROWS = [("a", "w1", "cat"), ("a", "w2", "cat"), ("b", "w1", "dog"), ("b", "w2", "cat", 0.4)]


def test_the_examples_in_the_docs_run_as_printed():
    outcome = doctest.testfile(
        str(ROOT / "docs/library.md"), module_relative=False, encoding="utf-8"
    )
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_the_library_does_not_load_django():
    code = "import sys, assignment; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_names_go_in_and_come_out():
    results = Crowd(ROWS, questions=["c"], known={"b": "dog"}).aggregate("mv")
    assert dict(results) == {
        "a": ("cat", pytest.approx(5 / 6), 2),
        "b": ("dog", 1, 2),
        "c": ("cat", 0.5, 0),
    }
    assert list(results.distribution("b")) == ["dog", "cat"]
    assert results.worker_accuracy["w1"] > results.worker_accuracy["w2"]


def test_labels_keep_their_type_and_ties_go_to_the_lower_number():
    assert Crowd([(1, 1, 10), (1, 2, 9)]).aggregate("mv")[1].label == 9


def test_blanks_and_repeats_are_no_answers():
    crowd = Crowd([*ROWS, ("a", "w1", "dog"), ("a", "w3", None), ("a", "w4", float("nan"))])
    assert (len(crowd.answers), crowd.repeats) == (4, 1)
    assert crowd.aggregate("mv")["a"] == Crowd(ROWS).aggregate("mv")["a"]


def test_truth_only_scores():
    results = Crowd(ROWS).aggregate("mv")
    assert results.score({"a": "cat", "b": "fox", "elsewhere": "cat"}) == 0.5
    assert results.score({}) is None


@pytest.mark.parametrize("policy", POLICIES)
def test_the_next_hit_leaves_out_what_the_worker_has_answered(policy):
    results = Crowd(ROWS, questions=["c"]).aggregate()
    assert results.next_hit("w1", policy=policy) == ["c"]
    assert sorted(results.next_hit("new", policy=policy)) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": ["task", "worker", "label"]}, "itertuples"),
        ({"rows": ROWS, "labels": ["cat"]}, "no label 'dog'"),
        ({"rows": ROWS, "labels": {"cat": "pet", "dog": None}}, "no label 'pet'"),
        ({"rows": ROWS, "metric": "fscore", "target": "fox"}, "Choose from: 'cat', 'dog'"),
        ({"rows": []}, "at least one label"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Crowd(**arguments)


def test_tags_go_by_name_and_none_is_an_answer():
    rows = [(q, w, tags) for w in "xyz" for q, tags in {"a": ["red", "big"], "b": []}.items()]
    results = Crowd(rows, kind="multi", questions=["c"]).aggregate()
    assert (results["a"].label, results["b"].label, results["b"].answers) == (["big", "red"], [], 3)
    assert results.distribution("a")["red"] > 0.9
    assert results.score({"a": ["red"], "b": []}) == pytest.approx((2 / 3 + 1) / 2)
    assert results.next_hit("new", k=1) == ["c"]


def test_ratings_have_standard_errors_and_must_be_numbers_on_their_scale():
    rows = [("a", "x", 1), ("a", "y", "2"), ("b", "x", 5), ("b", "y", 5), ("c", "x", 3)]
    results = Crowd(rows, kind="rating").aggregate()
    assert [round(results[name].label) for name in "abc"] == [2, 5, 3]
    assert results.standard_error("c") > results.standard_error("b") > 0
    for wrong in ("good", 6):
        with pytest.raises(InputError, match=str(wrong)):
            Crowd([("a", "x", wrong)], kind="rating", scale=(1, 5))


def test_preferences_rank_their_systems():
    rows = [(q, w, said) for w in "xyz" for q, said in enumerate(["A", "B", "tie"])]
    systems = {0: ("new", "old"), 1: ("old", "new"), 2: ("old", "new")}
    board = Crowd(rows, kind="preference").aggregate().leaderboard(systems)
    assert [(entry.system, entry.comparisons) for entry in board] == [("new", 9), ("old", 9)]


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({}, ["a", "b"]),
        ({"kind": "multi"}, [["a"], ["b"]]),
        ({"kind": "rating", "scale": (1, 5)}, [1, 5]),
    ],
)
def test_an_audit_corrects_a_crowd_that_agrees_on_wrong_answers(options, values):
    rows = [(n, worker, values[n % 2]) for n in range(200) for worker in "xyz"]
    before = Crowd(rows, known={0: values[0]}, **options).aggregate()
    truth = {n: values[(n + (n % 10 > 6)) % 2] for n in range(100)}
    after = before.audited(truth)
    assert before[150].confidence > 0.9
    assert (after[150].label, after[0].confidence) == (before[150].label, 1)
    assert (after[150].confidence, after.estimate) == pytest.approx((0.7, 0.7), abs=0.05)
    assert after.audited(truth)[150] == after[150]
    with pytest.raises(InputError, match="999"):
        before.audited({999: values[0]})
