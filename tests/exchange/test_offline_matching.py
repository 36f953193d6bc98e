"""`aggregate` and `replay` on recorded pairs of records."""

import csv
import io
import json

import pytest
from django.core.management import CommandError

from tests.exchange.test_offline_commands import run, write
from tests.matching.scenes import shops

SHOPS = list(shops(20))
PAIRS = [(a, (a + step) % 20) for a in range(20) for step in range(3)]
TRUTH = {f"q{n}": "same" if a == b else "different" for n, (a, b) in enumerate(PAIRS)}


def write_questions(header):
    """`header` names the first record's name and address, and then the second's."""
    cells = ([*SHOPS[a][0].values(), *SHOPS[b][1].values()] for a, b in PAIRS)
    rows = (f"q{n},{','.join(each)}\n" for n, each in enumerate(cells))
    write("questions.csv", f"id,{header}\n" + "".join(rows))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Two simulated workers have answered the first half of the pairs."""
    monkeypatch.chdir(tmp_path)
    write_questions("left.name,left.address,right.name,right.address")
    write("truth.csv", "id,truth\n" + "".join(f"{q},{label}\n" for q, label in TRUTH.items()))
    rows = (f"{q},{worker},{TRUTH[q]}\n" for q in list(TRUTH)[:30] for worker in ("w1", "w2"))
    write("answers.csv", "question,worker,label\n" + "".join(rows))


@pytest.mark.parametrize(
    "header",
    [
        "left.name,left.address,right.name,right.address",
        "name_a,address_a,Name_B,street_b",
        "name1,address1,name2,address2",
    ],
)
def test_aggregate_decides_the_pairs_that_nobody_answered(header):
    write_questions(header)
    printed, _ = run("aggregate answers.csv --questions questions.csv --match between")
    results = {row["question"]: row for row in csv.DictReader(io.StringIO(printed))}
    assert {name: row["label"] for name, row in results.items()} == TRUTH
    assert (results["q0"]["decided_by"], results["q59"]["decided_by"]) == ("people", "content")


@pytest.mark.parametrize("order", ["arrival", "recorded"])
def test_replay_stops_when_all_that_is_left_already_follows(order):
    flags = "--questions questions.csv --truth truth.csv --match between --one-each --json"
    printed, _ = run(f"replay answers.csv {flags} --answers-per-question 1 --order {order}")
    summary = json.loads(printed)
    assert (summary["metric"], summary["policies"][0]["value"]) == ("fscore", 1)
    assert 0 < summary["policies"][0]["answers_bought"] < summary["budget"]


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--match within", "needs --questions"),
        ("--one-each", "needs --match"),
        ("--match within --questions unmarked.csv", "which record they belong to"),
        ("--match within --questions few.csv", "lacks the question “q1”"),
        ("--match within --questions questions.csv --method mv", "one method"),
        ("--match within --questions questions.csv --encoder builtin", "Leave out --encoder"),
    ],
)
def test_what_cannot_be_matched_is_refused_with_the_reason(flags, reason):
    write("unmarked.csv", "id,name,street,town\nq0,a,b,c\n")
    write("few.csv", "id,first,second\nq0,oak,elm\n")
    with pytest.raises(CommandError, match=reason):
        run(f"aggregate answers.csv {flags}")
