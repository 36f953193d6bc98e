"""Downloads of projects with fields of every kind, and the options that all downloads take."""

import io
import json
import zipfile

import numpy as np
import openpyxl
import pytest
from django.core.exceptions import ValidationError

from crowdplatform.exchange import exports
from crowdplatform.exchange.writers import archive, xlsx
from crowdplatform.projects.models import Hit, Question
from crowdplatform.projects.questions import decisions
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits
from tests import factories
from tests.exchange.files import export, exported, load

PAIRS = [{"a": f"Good {n}", "b": f"Bad {n}", "by_a": "new", "by_b": "old"} for n in range(4)]
ANSWERS = """question,worker,verdict,tags,severity,better,comment
q0,ann,remove,spam;abuse,4,A,Rude
q0,bob,remove,spam;abuse,4,A,=1+1
q1,ann,keep,[],1,A,
q1,bob,keep,[],1,A,
q2,cy,keep,spam,2,B,
"""


def form(owner, key="verdict"):
    better = {"between": ["a", "b"], "systems": ["by_a", "by_b"]}
    specs = [
        {"key": key, "kind": "choice", "labels": ["keep", "remove"]},
        {"key": "tags", "kind": "multi", "labels": ["spam", "abuse"]},
        {"key": "severity", "kind": "rating", "min": 1, "max": 5},
        {"key": "better", "kind": "preference", **better},
        {"key": "comment", "kind": "text", "required": False},
    ]
    return factories.project(owner, (), questions=PAIRS, specs=specs)


@pytest.fixture
def answered(requester):
    project = form(requester)
    load(project, ANSWERS, "answers")
    return project


def lines(project, table, **options):
    return [json.loads(line) for line in export(project, table, "jsonl", **options).splitlines()]


def header(project, table, **options):
    return export(project, table, **options).decode().splitlines()[0]


def test_a_lone_field_keyed_label_is_not_repeated_in_columns_of_its_own(project):
    assert (
        header(project, "results")
        == "question,label,confidence,answers,role,decided_by,settled,text"
    )
    assert header(project, "results", distribution=True).endswith(
        "role,decided_by,settled,text,p(yes),p(no)"
    )
    assert (
        header(project, "answers")
        == "question,worker,label,confidence,worker_kind,price,time,note,hit,policy"
    )
    assert header(project, "workers").endswith("gold_right,seconds,earned,paid,standing")


def test_results_have_a_column_for_each_field(answered):
    first, second, _, unanswered = lines(answered, "results", distribution=True)
    assert list(first) == [
        *("question", "label", "confidence", "answers", "role", "decided_by", "settled"),
        *("verdict", "verdict.confidence", "verdict.decided_by"),
        *("tags", "tags.confidence", "tags.decided_by"),
        *("severity", "severity.confidence", "severity.standard_error", "severity.decided_by"),
        *("better", "better.confidence", "better.decided_by", "comment", "a", "b", "by_a", "by_b"),
        *("p(keep)", "p(remove)", "tags.p(spam)", "tags.p(abuse)"),
        *("better.p(A)", "better.p(B)", "better.p(tie)"),
    ]
    assert (first["label"], first["verdict"], first["better"]) == ("remove", "remove", "A")
    assert (first["tags"], second["tags"], unanswered["tags"]) == (["spam", "abuse"], [], None)
    assert first["comment"] == ["Rude", "=1+1"]
    assert first["severity"] == pytest.approx(4, abs=0.5)
    assert 0 < first["severity.standard_error"] < 1
    assert second["tags.p(spam)"] < 0.5 < first["tags.p(spam)"]
    assert sum(first[f"better.p({x})"] for x in ("A", "B", "tie")) == pytest.approx(1, abs=1e-4)
    assert unanswered["severity"] is unanswered["severity.standard_error"] is None
    assert exported(answered, "results")[0]["tags"] == '["spam", "abuse"]'
    sheet = openpyxl.load_workbook(io.BytesIO(export(answered, "results", "xlsx"))).active
    assert (sheet["K2"].value, sheet["N2"].value) == ('["spam", "abuse"]', first["severity"])


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_the_answers_import_again_with_every_value(answered, requester, format):
    copy = form(requester)
    load(copy, {f"answers.{format}": export(answered, "answers", format)}, "answers")
    given, again = (
        [row | {"time": ""} for row in lines(each, "answers")] for each in (answered, copy)
    )
    assert given == again
    wanted = ("label", "tags", "severity", "better", "comment", "note")
    assert [given[1][name] for name in wanted] == ["remove", ["spam", "abuse"], 4, "A", "=1+1", ""]


def test_a_key_never_overwrites_one_of_our_columns(requester):
    project = form(requester, key="confidence")
    factories.add_questions(project, [PAIRS[0] | {"tags": "mine"}])
    for table in ("results", "answers", "audit"):
        names = header(project, table).split(",")
        assert len(set(names)) == len(names)
        assert "values.confidence" in names or table == "audit"
    assert exported(project, "results")[-1]["data.tags"] == "mine"


def test_workers_have_their_quality_in_each_field(answered, requester):
    gold = factories.value(answered, {"verdict": "remove", "tags": ["spam"]})
    decisions.set_gold(answered, requester, {Question.objects.get(name="q0").pk: gold})
    ann = lines(answered, "workers")[0]
    assert (ann["gold_right"], ann["verdict.gold_right"], ann["tags.gold_right"]) == (1, 1, 0)
    assert (ann["tags.gold_seen"], ann["severity.gold_seen"]) == (1, 0)
    assert "comment.gold_seen" not in ann


def test_the_leaderboard_ranks_the_questions_that_are_asked_for(answered, project):
    def ranks(**options):
        return [(x["system"], x["comparisons"]) for x in lines(answered, "leaderboard", **options)]

    assert ranks() == [("new", 5), ("old", 5)]
    assert ranks(among=np.array([2])) == [("old", 1), ("new", 1)]
    with pytest.raises(ValidationError, match="systems"):
        exports.stream(project, "leaderboard", "csv")


def test_a_filter_reaches_every_table(answered):
    def column(table, name):
        return [row[name] for row in lines(answered, table, among=np.array([1, 3]))]

    assert column("results", "question") == ["q1", "q3"]
    assert column("results", "label") == ["keep", None]
    assert column("answers", "question") == ["q1", "q1"]
    assert column("workers", "worker") == ["ann", "bob"]


def test_typed_lines_give_each_column_one_type_and_lose_nothing(empty):
    load(
        empty,
        "id,text,count,score,ok,zip,big,list\n"
        '1,Hello,3,1,true,007,12345678901234567890,"[1]"\n'
        "2,5,,0.25,FALSE,12,1,[]\n",
    )
    load(empty, "id,worker,label\n1,w,no\n", "answers")
    names = ("question", "text", "count", "score", "ok", "zip", "big", "list")
    assert [[repr(row[x]) for x in names] for row in lines(empty, "results")] == [
        ["'1'", "'Hello'", "3", "1.0", "True", "'007'", "'12345678901234567890'", "[1]"],
        ["'2'", "'5'", "None", "0.25", "False", "'12'", "'1'", "[]"],
    ]
    assert lines(empty, "answers")[0]["price"] == 0


def test_the_audit_lists_only_what_has_been_audited(requester):
    project = factories.project(requester, questions=12, hit_size=4)
    factories.work(factories.worker(project, "worker"), "yes")
    refitting.refit(project.pk)
    audits.draw(project, requester, 8)
    assert lines(project, "audit") == []
    hit = audits.next_hit(project, requester)
    assert isinstance(hit, Hit)
    labels = iter(["yes", "no", None, "yes"] * 2)
    factories.submit(hit, lambda question: next(labels))
    project.refresh_from_db()
    refitting.refit(project.pk)
    rows = lines(project, "audit")
    assert len(rows) == len(hit.questions)
    assert {(x["label"], x["result"], x["mistake"], x["skipped"]) for x in rows} == {
        ("yes", "yes", False, False),
        ("no", "yes", True, False),
        (None, "yes", False, True),
    }
    assert sum(row["weight"] or 0 for row in rows) == pytest.approx(12)


def test_a_large_sheet_continues_on_the_next(monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_BYTES", 500)
    content = b"".join(xlsx.write_xlsx(["n"], ([n] for n in range(50))))
    sheets = openpyxl.load_workbook(io.BytesIO(content)).worksheets
    assert len(sheets) > 1
    assert [n for sheet in sheets for (n,) in list(sheet.values)[1:]] == list(range(50))


def test_an_archive_may_pass_the_size_of_a_plain_zip(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    entries = [archive.Entry(f"{n}", [bytes(900)], level=0) for n in range(3)]
    content = b"".join(archive.write_zip([*entries, archive.Entry("x", [bytes(5000)], 0, True)]))
    with zipfile.ZipFile(io.BytesIO(content)) as read:
        assert [len(read.read(name)) for name in read.namelist()] == [900, 900, 900, 5000]
