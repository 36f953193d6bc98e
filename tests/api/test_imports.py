"""Files and rows in, and files out."""

import io
import json

import openpyxl
import pytest

from crowdplatform.exchange.importing import running
from crowdplatform.exchange.models import Import
from tests import factories
from tests.api.client import Api, file
from tests.taxonomy.trees import photograph


def test_a_table_and_its_pictures_are_imported_with_the_columns_as_told(api):
    table = file("shop.csv", "sku;photo;price;checked\n007;a.jpg;9,50;YES\n")
    picture, clutter = file("a.jpg", photograph().getvalue()), file(".DS_Store", "")
    job = api.import_files(table, picture, clutter, id="sku", hidden="price", gold="checked")
    assert (job["state"], job["progress"], job["added"]) == ("done", 1, 1)
    assert list(job["ignored"]) == [".DS_Store"]
    question = api.get("questions/007/")
    assert (question["role"], question["label"]) == ("gold", "yes")
    assert question["data"] == {"photo": "a.jpg", "price": "9,50"}
    assert api.client.get(question["media"]["photo"])["Content-Type"] == "image/jpeg"
    assert [column["name"] for column in api.get("")["columns"] if column["hidden"]] == ["price"]


def test_a_faulty_file_names_its_row_and_adds_nothing(api):
    table = file("past.csv", "question,worker,label\nq0,w,yes\nq1,w,maybe\n")
    job = api.import_files(table, kind="answers")
    assert job["state"] == "failed"
    assert job["error"].startswith("past.csv, row 3: There is no label “maybe”.")
    assert api.rows("answers/") == []


def test_a_cancelled_import_adds_nothing(api):
    job = api.upload("imports/", 202, files=file("more.csv", "text\nMore\n"))
    api.post(f"imports/{job['id']}/cancel/")
    running.run(job["id"])
    assert [row["id"] for row in api.rows("imports/?state=cancelled")] == [job["id"]]
    assert api.get("")["question_count"] == 10


def test_rows_are_told_to_wait_while_an_import_runs(api):
    api.upload("imports/", 202, files=file("more.csv", "text\nMore\n"))
    Import.objects.update(state=Import.State.RUNNING)
    assert api.refusal("POST", "questions/", [{"data": {"text": "t"}}], 409)["code"] == "busy"


def test_imported_answers_and_predictions_cost_nothing_and_shape_the_results(api):
    answers = [{"question": "q0", "worker": number, "label": "no"} for number in range(3)]
    assert api.post("answers/", answers, 201)["added"] == 3
    assert api.post("answers/", answers, 201)["skipped"] == 3
    api.post("predictions/", [{"question": "q1", "label": "no", "confidence": 0.9}], 201)
    results = [(result["label"], result["answers"]) for result in api.rows("results/")]
    assert results[:3] == [("no", 3), ("no", 0), (None, 0)]
    assert [worker["kind"] for worker in api.rows("workers/")] == [*["imported"] * 3, "model"]
    assert api.get("")["spent"] == "0.0000"


@pytest.mark.parametrize("fault", [{"question": "q99"}, {"label": "maybe"}, {"worker": " "}])
def test_one_faulty_answer_is_named_and_none_is_added(api, fault):
    good = {"question": "q0", "worker": "w", "label": "no"}
    [field] = api.refusal("POST", "answers/", [good, good | fault])["fields"]
    assert field.split(".")[0] == "1"
    assert api.rows("answers/") == api.rows("workers/") == []


def test_downloaded_answers_go_into_another_project_unchanged(api, requester, worker):
    factories.submit(factories.next_hit(worker), "no", confidence=0.8)
    other = Api.of(requester, factories.project(requester))
    other.import_files(file("answers.xlsx", api.download("answers.xlsx")), kind="answers")
    facts = [
        [(a["question"], a["worker"], a["label"], a["confidence"]) for a in side.rows("answers/")]
        for side in (api, other)
    ]
    assert len(facts[0]) == 3
    assert facts[0] == facts[1]


def test_results_and_workers_come_in_other_formats(api, worker):
    factories.work(worker, "no")
    first = json.loads(api.download("results.jsonl?distribution=true").splitlines()[0])
    assert first["p(no)"] + first["p(yes)"] == pytest.approx(1)
    sheet = openpyxl.load_workbook(io.BytesIO(api.download("workers.xlsx"))).active
    assert [row[0] for row in sheet.values] == ["worker", "worker-1"]


def test_a_taxonomy_s_file_becomes_a_new_project_s_labels(requester):
    api = Api.of(requester)
    table = "label,parent,description\nAnimal,,\nOther,Animal,Not listed\nAC/DC,,\n"
    read = api.upload("taxonomies/read/", 200, file=file("tree.csv", table))
    project = api.post("projects/", {"name": "Tree", "budget": 1} | read, 201)
    labels = api.rows(f"projects/{project['id']}/labels/")
    assert {label["path"]: label["description"] for label in labels} == {
        "Animal": "",
        "Animal > Other": "Not listed",
        "AC/DC": "",
    }


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a,b\nb,a", "cycle"), ("a,\nb,c", "row 3: The parent"), ("a,\nb,a\nB,a", "row 4: ")],
)
def test_a_faulty_taxonomy_is_refused_by_its_row(requester, rows, message):
    tree = file("tree.csv", f"label,parent\n{rows}")
    error = Api.of(requester).upload("taxonomies/read/", 400, file=tree)["error"]
    assert error["message"].startswith("tree.csv, row ")
    assert message in error["message"]


def test_the_reply_shows_the_mapping_at_once_and_columns_can_be_named(api):
    table = file("past.csv", "a,b,c,d\nq0,w,yes,no\n")
    choices = {"question_column": "a", "worker_column": "b", "field_columns": "label=d"}
    job = api.upload("imports/", 202, files=table, kind="answers", **choices)
    assert job["mapping"] == {"a": "question", "b": "worker", "c": "unused", "d": "label"}
    running.run(job["id"])
    assert [answer["label"] for answer in api.rows("answers/")] == ["no"]


def test_a_cell_past_the_limit_is_refused_as_in_a_file(api):
    error = api.refusal("POST", "questions/", [{"data": {"text": "x" * 1_000_001}}])
    assert "at most 1,000,000 characters" in error["message"]


def test_a_comparison_is_one_label(requester):
    api = Api.of(requester)
    project = api.post(
        "projects/", {"name": "Age", "budget": 1, "labels": ["age > 50", "other"]}, 201
    )
    assert len(api.rows(f"projects/{project['id']}/labels/")) == 2


def test_a_data_frames_whole_numbers_find_their_labels(requester):
    api = Api.of(requester, factories.project(requester, ["0", "1", "2.0"]))
    rows = [{"question": "q0", "worker": str(n), "label": float(n)} for n in range(3)]
    api.post("answers/", rows, 201)
    assert [answer["label"] for answer in api.rows("answers/")] == ["0", "1", "2.0"]
