"""From a new project to its results, through the API alone."""

import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests import factories
from tests.api.client import Api


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture
def new_project(requester):
    def create(**settings):
        api = Api.of(requester)
        defaults = {"name": "Parity", "labels": ["even", "odd"], "budget": 12}
        project = api.post("projects/", defaults | settings, 201)
        return Api(api.token, f"projects/{project['id']}/")

    return create


def enrol(api, name):
    return Api(api.post("workers/", {"username": name}, 201)["token"], api.base.split("v1/")[1])


def test_questions_go_in_and_results_come_out_with_numbers_for_ids_and_labels(new_project):
    api = new_project(labels=[0, 1], budget=1.2, price=0.1, r_min=2, r_max=3, hit_size=4)
    questions = [{"id": number, "data": {"n": number}} for number in range(6)]
    assert api.post("questions/", questions, 201) == {"added": 6, "skipped": 0, "notes": []}
    again = api.post("questions/", questions, 201)
    assert (again["added"], again["skipped"]) == (0, 6)
    assert api.post("start/")["state"] == "running"

    for worker in (enrol(api, "worker-1"), enrol(api, 2)):
        while hit := (offer := worker.post("hits/"))["hit"]:
            answers = [
                {"key": q["key"], "label": int(q["data"]["n"]) % 2} for q in hit["questions"]
            ]
            worker.post(f"/hits/{hit['id']}/answers/", {"answers": answers})
    assert (offer["reason"], offer["try_later"]) == ("finished", False)

    results = table(api.download("results.csv", headers={"Accept": "text/csv"}))
    assert [(row["question"], row["label"], row["answers"]) for row in results] == [
        (str(number), str(number % 2), "2") for number in range(6)
    ]
    answers = table(api.download("answers.csv", headers={"Accept": "application/json"}))
    assert list(answers[0])[:3] == ["question", "worker", "label"]
    assert sorted(row["worker"] for row in answers) == ["2"] * 6 + ["worker-1"] * 6
    assert api.get("")["spent"] == "1.2000"


def test_cells_stay_as_they_were_written(new_project):
    api = new_project()
    cells = '"a": 1e5, "b": 1.50, "c": 9007199254740993, "d": true, "e": "007", "label": "\'=1"'
    api.post("questions/", f'[{{"id": "x/1 #é", "data": {{{cells}}}}}]'.encode(), 201)
    expected = {"a": "1e5", "b": "1.50", "c": "9007199254740993", "d": "true", "e": "007"}
    assert api.get("questions/x/1%20%23%C3%A9/")["data"] == expected | {"label": "'=1"}
    assert [column["name"] for column in api.get("")["columns"] if column["hidden"]] == [
        "d",
        "label",
    ]


def test_one_faulty_row_or_one_too_many_adds_nothing(new_project):
    api = new_project()
    good = {"id": "a", "data": {"text": "t"}}
    assert "1.data" in api.refusal("POST", "questions/", [good, {"id": "b"}])["fields"]
    assert "at most 10,000" in api.refusal("POST", "questions/", [good] * 10_001)["message"]
    assert api.get("")["question_count"] == 0


def test_a_second_tab_and_a_second_submit_change_nothing(api, worker_api):
    hit = worker_api.post("hits/")["hit"]
    assert worker_api.post("hits/")["hit"] == hit
    assert worker_api.answer(hit, " YES") == worker_api.answer(hit, "no")
    assert [answer["label"] for answer in api.rows("answers/")] == ["yes"] * 3


def test_a_null_label_skips_and_a_question_left_out_is_returned(api, worker_api):
    hit = worker_api.post("hits/")["hit"]
    keys = [question["key"] for question in hit["questions"]]
    answers = [
        {"key": keys[0], "label": "no", "confidence": "0.8"},
        {"key": keys[1], "label": None, "flagged": True, "note": "Blank"},
    ]
    receipt = worker_api.post(f"/hits/{hit['id']}/answers/", {"answers": answers})
    assert [receipt["outcomes"][key] for key in keys] == ["kept", "skipped", "returned"]
    assert [answer["confidence"] for answer in api.rows("answers/")] == [0.8]
    [flagged] = api.rows("questions/?flagged=true")
    assert flagged["flags"] == [{"worker": "worker-1", "note": "Blank"}]
    api.delete(f"flags/{flagged['id']}/")
    assert api.rows("questions/?flagged=true") == []


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"label": "yess"}, "answers.1.label: There is no label “yess”. Did you mean “yes”?"),
        ({"confidence": 80}, "answers.1.confidence"),
        ({"confidence": "nan"}, "answers.1.confidence"),
        ({"key": "made-up"}, "not of this HIT"),
    ],
)
def test_a_refused_submit_can_be_mended(worker_api, fault, message):
    hit = worker_api.post("hits/")["hit"]
    answers = [{"key": question["key"], "label": "yes"} for question in hit["questions"]]
    answers[1] |= fault
    refusal = worker_api.refusal("POST", f"/hits/{hit['id']}/answers/", {"answers": answers})
    assert message in refusal["message"]
    assert worker_api.answer(hit, "yes")["kept"] == 3


def test_a_returned_hit_frees_its_questions(requester):
    project = factories.project(requester, questions=1, r_max=1)
    first, second = (Api.of(factories.worker(project, name).user, project) for name in "ab")
    hit = first.post("hits/")["hit"]
    assert second.post("hits/")["reason"] == "held"
    first.post(f"/hits/{hit['id']}/return/", status=204)
    assert second.post("hits/")["hit"]


def test_a_larger_hit_takes_no_more_queries(requester):
    def queries(size):
        project = factories.project(requester, hit_size=size)
        worker = Api.of(factories.worker(project, "worker-1").user, project)
        assert len(project.labels) == 2  # They are read once, and then kept.
        with CaptureQueriesContext(connection) as made:
            assert worker.answer(worker.post("hits/")["hit"], "yes")["kept"] == size
        return len(made)

    assert queries(8) <= queries(1)


def test_every_question_of_a_hit_has_every_shown_column(new_project):
    api = new_project()
    rows = [{"data": {"text": "t", "more": None}}, {"data": {"more": [1, {"é": None}]}}]
    api.post("questions/", rows, 201)
    api.post("start/")
    shown = [q["data"] for q in enrol(api, "worker-1").post("hits/")["hit"]["questions"]]
    assert sorted(shown, key=lambda data: data["text"]) == [
        {"text": "", "more": '[1, {"é": null}]'},
        {"text": "t", "more": ""},
    ]


def test_a_misspelt_hidden_column_adds_nothing(new_project):
    api = new_project()
    rows = [{"id": 1, "data": {"text": "t", "truth": "odd"}}]
    assert "hidden" in api.refusal("POST", "questions/?hidden=thruth", rows)["fields"]
    assert api.get("")["question_count"] == 0
