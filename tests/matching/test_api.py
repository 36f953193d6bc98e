"""Matching through the API. No background job runs unless a test says so."""

import csv
import io

import pytest

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Project
from tests.api.client import Api, file
from tests.matching import scenes


def create(owner, match="within", **settings):
    body = {"name": "Shops", "match": match, "budget": 30} | settings
    made = Api.of(owner).post("projects/", body, 201)
    return Api.of(owner, Project.objects.get(pk=made["id"]))


def table(api, name):
    return list(csv.DictReader(io.StringIO(api.download(name).decode("utf-8-sig"))))


def clusters(api):
    return scenes.grouped((row["record"], row["cluster"]) for row in table(api, "clusters.csv"))


def ids(*names):
    return {"records": [{"id": name} for name in names]}


@pytest.fixture
def api(requester):
    api = create(requester)
    api.post("records/", scenes.rows(), 201)
    api.post("start/")
    yield api
    assert verifying.faults(Project.objects.get()) == []


@pytest.mark.parametrize("match", ["within", "between"])
def test_records_go_in_and_clusters_come_out_with_the_defaults(requester, match):
    api, records = create(requester, match), scenes.rows(between=match == "between")
    assert api.post("records/", records, 201) == {"added": 21, "skipped": 0, "notes": []}
    assert clusters(api) == scenes.true_clusters()
    started = api.post("start/")
    assert (started["match"], started["record_count"], started["is_pairing"]) == (match, 21, False)

    worker = Api(api.post("workers/", {"username": "w"}, 201)["token"], api.base[8:])
    hit = worker.post("hits/")["hit"]
    shown = {"left.name", "left.address", "right.name", "right.address"}
    assert all(question["data"].keys() == shown for question in hit["questions"])
    answers = [{"key": q["key"], "label": scenes.truth(q["data"])} for q in hit["questions"]]
    worker.post(f"/hits/{hit['id']}/answers/", {"answers": answers})

    assert clusters(api) == scenes.true_clusters()
    first, second, *_ = table(api, "clusters.csv")
    sides = ["side"] * (match == "between")
    assert list(first) == ["record", "cluster", "confidence", *sides, "name", "address"]
    assert (first["record"], second["record"], second["name"]) == (
        "a0",
        "b0",
        records[1]["data"]["name"],
    )
    assert 0.5 < float(first["confidence"]) <= 1
    same = {
        frozenset({p["left"], p["right"]}) for p in table(api, "pairs.csv") if p["label"] == "same"
    }
    assert same == scenes.true_clusters()
    assert verifying.faults(Project.objects.get()) == []


def test_two_tables_may_use_the_same_ids_and_name_their_columns_differently(requester):
    api, records = create(requester, "between"), []
    for n, (a, b) in enumerate(scenes.shops(8)):
        theirs = {"where": b["address"], "title": b["name"]}
        records += [
            {"id": n, "side": "left", "data": a},
            {"id": n, "side": "right", "data": theirs},
        ]
    api.post("records/", records, 201)
    found = scenes.grouped(
        ((r["side"], r["record"]), r["cluster"]) for r in table(api, "clusters.csv")
    )
    assert found == {frozenset({("left", str(n)), ("right", str(n))}) for n in range(8)}
    beside = {column["name"]: column.get("beside") for column in api.get("")["columns"]}
    assert (beside["right.title"], beside["right.where"]) == ("left.name", "left.address")
    assert "Say which side" in api.refusal("POST", "clusters/split/", ids(0))["message"]


@pytest.mark.parametrize("column", ["cluster_id", "True Id", "entity", "is_duplicate", "CID"])
def test_a_column_that_gives_the_answer_away_is_neither_shown_nor_compared(requester, column):
    api, records = create(requester), scenes.rows()
    for row in records:  # Were it compared, it would join shops that differ.
        row["data"] |= {column: f"q{row['id'][0] * 30}7"}
    assert column in api.post("records/", records, 201)["notes"][0]
    hidden = [each["name"] for each in api.post("start/")["columns"] if each["hidden"]]
    assert hidden == [f"left.{column}", f"right.{column}"]
    assert clusters(api) == scenes.true_clusters()
    assert all(list(row.values())[-1].startswith("q") for row in table(api, "clusters.csv"))


@pytest.mark.parametrize(
    ("match", "records", "reason"),
    [
        (
            "within",
            [{"id": 1, "data": {"a": "x"}}, {"id": "1", "data": {"a": "x"}}],
            "also has the id “1”",
        ),
        ("within", [{"id": 1, "data": {}}, {"id": 2, "data": {}}], "nothing to compare"),
        (
            "within",
            [{"id": 1, "data": {"a": ""}}, {"id": 2, "data": {"a": None}}],
            "nothing to compare",
        ),
        ("within", [{"id": 1, "data": {"cluster": "4"}}], "only hidden columns: “cluster”"),
        ("within", [{"data": {"a": "x"}}], "0.id"),
        ("within", [{"id": 1, "data": {"a": "x"}, "side": "left"}], "no sides"),
        ("within", [{"id": 1, "data": {"a": "x", "A": "y"}}], "only in their capitals"),
        ("within", [{"id": 1, "data": {"a": "x" * 100_001}}], "100,000 characters"),
        ("between", [{"id": 1, "data": {"a": "x"}}], "left or right"),
    ],
)
def test_bad_records_are_refused_whole(requester, match, records, reason):
    api = create(requester, match)
    assert reason in api.refusal("POST", "records/", records)["message"]
    assert (api.rows("records/"), api.get("")["columns"]) == ([], [])


def test_what_cannot_be_matched_does_not_start(requester):
    within, between = create(requester), create(requester, "between")
    assert "two records" in within.refusal("POST", "start/")["message"]
    within.post("records/", [{"id": n, "data": {"name": "--"}} for n in (1, 2)], 201)
    assert [row["record"] for row in table(within, "clusters.csv")] == ["1", "2"]
    assert "nothing to compare" in within.refusal("POST", "start/")["message"]
    between.post("records/", [{"id": 1, "side": "left", "data": {"name": "Oak"}}], 201)
    assert "right table" in between.refusal("POST", "start/")["message"]


def test_questions_and_records_do_not_mix(api, requester):
    refusal = api.refusal("POST", "questions/", [{"data": {"text": "Hello"}}])
    assert "makes its own questions" in refusal["message"]
    [question] = api.get("questions/?limit=1")["results"]
    change = {"data": {"left.name": "Other"}, "keep_answers": True}
    assert "add it again" in api.refusal("PATCH", f"questions/{question['id']}/", change)["message"]
    assert (
        "labels"
        in Api.of(requester).refusal(
            "POST", "projects/", {"name": "X", "budget": 1, "match": "within", "labels": ["a", "b"]}
        )["fields"]
    )


def test_an_ordinary_project_has_no_records(requester, project):
    api = Api.of(requester, project)
    for method, route, body in [("POST", "records/", scenes.rows()), ("GET", "clusters.csv", None)]:
        assert "does not match records" in api.refusal(method, route, body)["message"]


def test_a_repeat_is_skipped_and_another_record_cannot_take_an_id(api):
    assert api.post("records/", scenes.rows(), 201)["skipped"] == 21
    refusal = api.refusal("POST", "records/", [{"id": "a0", "data": {"name": "Other"}}])
    assert "a different record with the id “a0”" in refusal["message"]


def test_more_records_reopen_a_finished_project_and_earlier_pairs_stay(api):
    before = api.rows("questions/")
    Project.objects.update(state="finished", ending="no_gain")
    api.post("records/", scenes.rows(4, alone=0, first=12), 201)
    assert api.get("")["state"] == "running"
    assert api.rows("questions/")[: len(before)] == before
    assert clusters(api) == scenes.true_clusters([*range(9), *range(12, 16)])


def test_a_deleted_record_leaves_nothing_behind_and_frees_its_id(api):
    gone = scenes.rows()[1]
    assert api.post("records/deletions/", ids("b0", "unknown")) == {"deleted": 1}
    assert clusters(api) == scenes.true_clusters(range(1, 9))
    for name in ("clusters.csv", "pairs.csv", "results.csv", "records/?limit=1000"):
        assert gone["data"]["name"] not in api.download(name).decode()
    api.post("records/", [gone], 201)
    assert clusters(api) == scenes.true_clusters()


def test_a_split_and_a_join_change_the_clusters_until_they_are_undone(api):
    split = api.post("clusters/split/", ids("b0"), 201)
    assert clusters(api) == scenes.true_clusters(range(1, 9))
    join = api.post("clusters/join/", ids("a0", "b0"), 201)
    assert clusters(api) == scenes.true_clusters()
    assert "Undo that first" in api.refusal("POST", f"mends/{split['id']}/undo/")["message"]
    api.post(f"mends/{join['id']}/undo/")
    assert clusters(api) == scenes.true_clusters(range(1, 9))
    api.post(f"mends/{split['id']}/undo/")
    assert clusters(api) == scenes.true_clusters()
    assert api.rows("questions/?role=overruled") == []
    assert [(each["kind"], each["pairs"]) for each in api.rows("mends/")] == [
        ("split", 1),
        ("join", 1),
    ]


def test_records_that_were_never_proposed_can_be_joined(api):
    api.post("records/", [{"id": "odd", "data": {"name": "株式会社", "address": "東京"}}], 201)
    assert not [pair for pair in table(api, "pairs.csv") if pair["question"] == "a11 | odd"]
    api.post("clusters/join/", ids("odd", "a11"), 201)
    api.post("records/", scenes.rows(1, alone=0, first=12), 201)
    assert clusters(api) == scenes.true_clusters([*range(9), 12]) | {frozenset({"a11", "odd"})}


def test_a_join_keeps_to_at_most_one_match(requester):
    api = create(requester, "between", one_each=True)
    api.post("records/", scenes.rows(between=True), 201)
    assert "a record of each" in api.refusal("POST", "clusters/join/", ids("a0", "a1"))["message"]
    api.post("clusters/join/", ids("a11", "b0"), 201)
    assert clusters(api) == scenes.true_clusters(range(1, 9)) | {frozenset({"a11", "b0"})}
    assert "at most one match" in api.refusal("POST", "clusters/join/", ids("a0", "b0"))["message"]


def test_clusters_are_listed_page_by_page_and_searched(api):
    listed = api.rows("clusters/?limit=4&min_size=2")
    assert {
        frozenset(r["id"] for r in each["records"]) for each in listed
    } == scenes.true_clusters()
    assert len(api.rows("clusters/?max_size=1")) == 3
    name = scenes.rows()[4]["data"]["name"].split()[0]
    [found] = api.rows(f"clusters/?q=LTD+{name}")
    assert [record["id"] for record in found["records"]] == ["a2", "b2"]
    assert found["confidence"] == min(record["confidence"] for record in found["records"])


def test_two_files_fill_the_two_sides_in_turn(requester):
    api, records = create(requester, "between"), scenes.rows(between=True)
    for side in ("left", "right"):
        text = scenes.as_csv([row for row in records if row["side"] == side], id="Shop ID")
        job = api.import_files(file(f"{side}.csv", text))
        assert (job["kind"], job["state"], job["mapping"]["Shop ID"]) == ("records", "done", "id")
    assert clusters(api) == scenes.true_clusters()
    assert "left or right" in api.import_files(file("third.csv", text))["error"]
    assert api.import_files(file("third.csv", text), side="right")["skipped"] == 9


def test_a_row_of_totals_is_pointed_out(requester):
    text = "id,name,price\n1,Kettle,20\n2,Pan,30\nTotal,,50\n"
    [note] = create(requester).import_files(file("prices.csv", text))["notes"]
    assert note.startswith("Row 4 looks like a total")


def test_equal_rows_of_a_file_without_ids_stay_two_records(requester):
    api = create(requester)
    api.import_files(file("inns.csv", "name,town\nOld Oak Inn,Leek\nOld Oak Inn,Leek\nSwan,Hull\n"))
    assert [record["id"] for record in api.rows("records/")] == ["inns-2", "inns-3", "inns-4"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("id,name\n1,Oak\n2,Elm\n1,Ash\n", "row 4: An earlier record also has the id “1”"),
        ("id,name\n1,Oak\n,Elm\n", "row 3: The record has no id"),
        ("id,cluster_id\n1,1\n2,1\n", "nothing to compare"),
        ("id,name\n", "no records"),
    ],
)
def test_a_bad_file_says_why_and_leaves_nothing(requester, text, reason):
    api = create(requester)
    assert reason in api.import_files(file("shops.csv", text))["error"]
    assert api.import_files(file("shops.csv", scenes.as_csv(scenes.rows())))["added"] == 21
