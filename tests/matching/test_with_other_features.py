"""A matching project is an ordinary one in all else."""

import pytest
from django.urls import reverse

from crowdplatform.exchange.importing import adding
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Question
from crowdplatform.projects.records import columns
from crowdplatform.results import snapshots
from crowdplatform.results.refit import refitting
from tests import factories
from tests.api.client import Api, file
from tests.matching import scenes


def careful(question):
    return scenes.truth(question.data)


@pytest.mark.parametrize(
    "settings",
    [
        {"compare": ["auto", "uniform"]},
        {"policy": "uniform"},
        {"settle_at": 0.9},
        {"r_min": 1, "r_max": 1},
        {"paid": False},
    ],
    ids=str,
)
def test_it_works_under_other_settings_as_records_come_and_go(requester, settings):
    project = scenes.project(requester, budget=300, **settings)
    api, worker = Api.of(requester, project), factories.worker(project, "careful")
    factories.work(worker, careful, hits=2)
    refitting.refit(project.pk)
    api.post("records/", scenes.rows(2, alone=0, first=12), 201)
    api.post("records/deletions/", {"records": [{"id": "a0"}]})
    api.post("clusters/join/", {"records": [{"id": "a12"}, {"id": "b12"}]}, 201)
    factories.work(worker, careful, hits=2)
    assert scenes.clusters(project) == scenes.true_clusters([*range(1, 9), 12, 13])
    assert verifying.faults(scenes.fresh(project)) == []


def test_undoing_a_split_brings_back_the_gold_that_it_overruled(requester):
    project = scenes.project(requester)
    api = Api.of(requester, project)
    api.post("gold/", [{"question": "a0 | b0", "label": "same"}])
    split = api.post("clusters/split/", {"records": [{"id": "a0"}]}, 201)
    assert api.get("")["gold_count"] == 0
    api.post(f"mends/{split['id']}/undo/")
    [gold] = api.rows("questions/?role=gold")
    assert (gold["id"], gold["label"], api.get("")["gold_count"]) == ("a0 | b0", "same", 1)


def test_answers_to_its_pairs_are_imported_and_undone(requester):
    project = scenes.project(requester)
    api, text = Api.of(requester, project), "question,worker,label\na0 | b0,earlier,same\n"
    job = api.import_files(file("answers.csv", text), kind="answers")
    assert Question.objects.get(name="a0 | b0").answer_count == 1
    assert api.post(f"imports/{job['id']}/undo/")["state"] == "undone"
    assert scenes.clusters(project) == scenes.true_clusters()
    assert verifying.faults(scenes.fresh(project)) == []


def test_ids_that_hold_the_joint_make_no_two_questions_alike(requester):
    names = ["a", "a | b", "b | c", "c", "x" * 400, "y" * 400]
    project = scenes.project(requester, [{"id": n, "data": {"name": "Old Oak"}} for n in names])
    rows = Api.of(requester, project).download("pairs.csv").decode()
    assert "\na | b,c,pair " in rows
    assert "\na,b | c,pair " in rows


def test_label_now_fits_the_pairs_before_the_first_hit(requester, client):
    project = scenes.project(requester, start=False)
    client.force_login(requester)
    client.post(reverse("admin:label-now", args=[project.pk]))
    assert snapshots.in_force(scenes.fresh(project)).exists()


@pytest.mark.parametrize("by_file", [True, False])
@pytest.mark.parametrize("first", ["left", "right"])
def test_a_hidden_column_stays_hidden_when_records_of_either_side_follow(requester, first, by_file):
    project = scenes.project(requester, [], match="between", start=False)
    api, data = Api.of(requester, project), {"name": "Old Oak", "owner": "Private"}
    adding.add_records(project, requester, [("a", data, first)], hidden=["owner"])
    if by_file:
        text = "id,side,name,owner\nb,left,Oak,Private\nc,right,Oak Inn,Private\n"
        assert api.import_files(file("more.csv", text), kind="records")["added"] == 2
    else:
        api.post("records/", [{"id": "b", "data": data, "side": s} for s in columns.SIDES], 201)
    assert [columns.shown(scenes.fresh(project), side) for side in columns.SIDES] == [["name"]] * 2


def test_a_bulk_edit_of_the_pairs_reaches_the_clusters_and_is_undone(requester):
    project = scenes.project(requester)
    api = Api.of(requester, project)
    body = {"action": "relabel", "value": "different", "questions": ["a0 | b0"]}
    edit = api.post("bulk-edits/", body, 201)
    assert scenes.clusters(project) == scenes.true_clusters(range(1, 9))
    api.post(f"bulk-edits/{edit['id']}/undo/")
    assert scenes.clusters(project) == scenes.true_clusters()
    assert verifying.faults(scenes.fresh(project)) == []


def test_undoing_a_split_reopens_a_project_that_it_had_finished(requester):
    records = [{"id": id, "data": {"name": "Old Oak Inn"}} for id in "ab"]
    project = scenes.project(requester, records, r_min=1, r_max=1)
    api = Api.of(requester, project)
    split = api.post("clusters/split/", {"records": [{"id": "a"}], "others": [{"id": "b"}]}, 201)
    assert api.get("")["state"] == "finished"
    api.post(f"mends/{split['id']}/undo/")
    assert api.get("")["state"] == "running"
    assert verifying.faults(scenes.fresh(project)) == []
