import io
import json

import openpyxl
import pytest

from crowdplatform.exchange import exports
from crowdplatform.exchange.exports import options
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.writers import FORMATS
from crowdplatform.projects.models import Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.results import reading, snapshots
from tests import factories
from tests.exchange.files import export, exported, load, source

AWKWARD = 'id,text\n"a, ""b"" é",=1+1\n2,-1\n3,@home\n'


def test_each_question_has_one_row_and_no_cell_is_a_formula(empty):
    load(empty, AWKWARD)
    load(empty, "id,worker,label\n2,w,no\n", "answers")
    assert [(row["question"], row["label"], row["text"]) for row in exported(empty, "results")] == [
        ('a, "b" é', "", "'=1+1"),
        ("2", "no", "-1"),
        ("3", "", "'@home"),
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(export(empty, "results", "xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["H"][1:]] == [
        ("=1+1", "s"),
        ("-1", "s"),
        ("@home", "s"),
    ]
    first = json.loads(export(empty, "results", "jsonl").splitlines()[0])
    assert (first["text"], first["label"], first["confidence"]) == ("=1+1", None, None)


def test_the_requesters_columns_never_overwrite_ours(empty):
    load(empty, "id,question,Label,data.Label\n1,Is it red?,mine,also mine\n")
    (row,) = exported(empty, "results")
    assert (row["question"], row["data.question"], row["label"]) == ("1", "Is it red?", "")
    assert (row["data.data.Label"], row["data.Label"]) == ("mine", "also mine")


def test_results_cover_the_latest_answer_and_the_distribution_sums_to_one(requester):
    project = factories.project(requester, factories.ANIMALS, questions=4)
    factories.work(factories.worker(project, "worker"), "Beagle", hits=1)
    rows = [row for row in exported(project, "results", distribution=True) if row["label"]]
    assert len(rows) == 3
    for row in rows:
        shares = {name: float(cell) for name, cell in row.items() if name.startswith("p(")}
        assert len(shares) == len(factories.ANIMALS)
        assert sum(shares.values()) == pytest.approx(1, abs=1e-4)
        assert max(shares, key=shares.get) == "p(Beagle)"


def test_with_many_labels_the_distribution_lists_the_likely_ones(requester):
    project = factories.project(requester, [f"label {n}" for n in range(300)], questions=1)
    load(project, "id,worker,label\nq0,w,label 299\n", "answers")
    (row,) = exported(project, "results", distribution=True)
    assert next(iter(json.loads(row["distribution"]))) == "label 299"


def test_rows_stay_with_their_questions_across_pages(requester, monkeypatch):
    for module in (reading, snapshots):
        monkeypatch.setattr(module, "PAGE", 7)
    monkeypatch.setattr(options, "PAGE", 3)
    monkeypatch.setattr("crowdplatform.exchange.exports.results.STEP", 3)
    project = factories.project(requester, questions=20, method="mv")
    given = [(f"q{n}", "no" if n % 3 else "yes") for n in range(20)]
    load(project, "id,label,worker\n" + "".join(f"{q},{x},w\n" for q, x in given), "answers")
    for table in ("results", "answers"):
        assert [(row["question"], row["label"]) for row in exported(project, table)] == given


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("table", ["results", "answers", "workers", "audit"])
def test_a_download_begins_before_anything_is_worked_out(
    project, table, format, django_assert_num_queries
):
    chunks = exports.stream(project, table, format)
    with django_assert_num_queries(0):
        assert next(chunks)


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_a_writer_holds_only_a_few_rows(format):
    rows = ((f"q{n}", str(n**7)) for n in range(10**9))
    chunks = FORMATS[format].write(["question", "label"], rows)
    assert max(len(next(chunks)) for _ in range(3)) < 200_000


def test_worker_quality_has_gold_earnings_and_standing(requester):
    project = factories.project(requester, questions=3)
    worker = factories.worker(project, "worker")
    factories.work(worker, "yes")
    first, second, _ = Question.objects.order_by("number")
    yes, no = project.labels.ids
    decisions.set_gold(project, requester, {first.pk: {"label": yes}, second.pk: {"label": no}})
    members.change(worker, requester, blocked=True)
    (row,) = exported(project, "workers")
    wanted = ("worker", "answers", "gold_seen", "gold_right", "standing")
    assert [row[name] for name in wanted] == ["worker", "3", "2", "1", "blocked"]
    assert float(row["earned"]) == 3
    assert 0 < float(row["estimated_accuracy"]) < 1


def test_a_text_that_is_too_long_for_a_cell_is_whole_on_another_sheet(empty):
    fits, long = "a" * 32_767, "".join(f"{n}😀 " for n in range(12_000)) + "end"
    load(empty, f"id,text\n1,{fits}\n2,{long}\n")
    results, texts = openpyxl.load_workbook(io.BytesIO(export(empty, "results", "xlsx")))
    first, second = (row[-1] for row in list(results.values)[1:])
    assert first == fits
    assert second.endswith(f"text 1 on the sheet {texts.title}]")
    parts = [part for _, part in list(texts.values)[1:]]
    assert "".join(parts) == long
    again = read_table(source("a.xlsx", export(empty, "results", "xlsx")))
    assert [row["text"] for row in again.sample] == [fits, long]
    assert max(len(part.encode("utf-16-le")) for part in parts) <= 2 * 32_767
