"""A reading that the data contradicts is refused, and the likelier one is named."""

import pytest

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.answers import AnswerReader
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.uploads.source import BadFile
from tests.exchange.files import attempt, load, source
from tests.exchange.test_layouts import read


def table(header, row, questions="123", workers="ab"):
    rows = (row.format(q=q, w=w) for q in questions for w in workers)
    return "a.csv", "\n".join([header, *rows])


@pytest.mark.parametrize(
    ("file", "kind", "likelier"),
    [
        (table("item,worker,label", "{q},{w},hot\n{q},{w},late"), "choice", "layout row-a-tag"),
        (
            table("item,course,worker,label", "{q},soup,{w},hot\n{q},cake,{w},cold"),
            "choice",
            "question may be “item,course”",
        ),
        (table("item,worker,label", "2025-01-0{q} 09:30,{w},{w}"), "choice", "row-a-person"),
        (
            table(
                "item,worker,answer,pick",
                "{q},{w},done,{w}x\n{q},c{w},{w},x",
                "1234",
                ["done", "b"],
            ),
            "choice",
            "likelier in “pick”",
        ),
        (table("item,worker,label", "{q},{w},[]"), "multi", "no tags"),
        (
            table("item,worker,label", "{q},{w},hot/late\n{q},c{w},hot\n{q},d{w},late"),
            "multi",
            "joined",
        ),
        (("a.csv", "id,hot,late\n1,0,1\n2,1,1\n3,1,0\n"), "multi", "column-a-tag"),
    ],
    ids=["tags", "columns", "times", "same", "empty", "joined", "ticks"],
)
def test_a_reading_that_the_data_contradicts_is_refused(file, kind, likelier):
    with pytest.raises(BadFile, match=likelier):
        read(file, kind)


def test_a_chosen_layout_settles_the_doubt_and_the_first_answer_counts(project):
    answers = "item,worker,label\nq0,a,yes\nq0,a,no\nq1,a,no\nq1,a,yes\n"
    assert "repeat a worker's question" in attempt(project, answers, "answers").error
    job = load(project, answers, "answers", choices={"layout": "row-an-answer"})
    assert (job.added, job.skipped) == (2, 2)


def test_workers_whose_names_look_alike_are_noted():
    reader = AnswerReader(
        read_table(source(*table("item,worker,label", "{q},{w},x", "1", ["Bo", "bo"])))
    )
    assert len(list(reader)) == 2
    assert "“Bo” and “bo”" in reader.notes[0]


def test_a_row_of_units_and_a_total_are_noted(empty):
    job = load(empty, "id,dish,weight\n,,kg\na,Soup,0.4\nb,Cake,1.2\nTotal,,1.6\n")
    assert [note.partition(",")[0] for note in job.notes] == [
        "Row 2 looks like a row of units",
        "Row 5 looks like a total",
    ]


def test_too_many_workers_are_refused_before_any_row_is_looked_up(project, monkeypatch):
    monkeypatch.setattr(limits, "WORKERS", 2)
    answers = "item,worker,label\nnone,a,yes\nnone,b,no\nnone,c,no\n"
    assert (
        "more than 2 workers. Is “worker” their column?"
        in attempt(project, answers, "answers").error
    )
