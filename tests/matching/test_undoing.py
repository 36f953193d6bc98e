"""Undoing an import of records."""

import pytest

from crowdplatform.exchange.importing import imports, running
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Answer, Question
from crowdplatform.projects.records import columns
from tests import factories
from tests.api.client import Api, file
from tests.matching import scenes

MORE = [row | {"data": row["data"] | {"phone": "555"}} for row in scenes.rows(2, alone=0, first=12)]


def add(api, rows=MORE, **choices):
    return api.import_files(file("more.csv", scenes.as_csv(rows)), kind="records", **choices)


def test_its_records_pairs_and_columns_go_and_it_can_be_imported_again(requester):
    project = scenes.project(requester)
    api, before = Api.of(requester, project), project.columns
    job = add(api)
    assert scenes.clusters(project) == scenes.true_clusters([*range(9), 12, 13])
    assert api.post(f"imports/{job['id']}/undo/")["state"] == "undone"
    assert scenes.clusters(project) == scenes.true_clusters()
    assert not Question.objects.filter(name__contains="12", deleted_at=None).exists()
    assert (scenes.fresh(project).columns, api.get("")["record_count"]) == (before, 21)
    assert verifying.faults(scenes.fresh(project)) == []
    assert "undone already" in str(api.post(f"imports/{job['id']}/undo/", status=400))
    assert add(api)["added"] == 4


def test_it_spares_the_records_that_it_skipped_and_those_that_came_later(requester):
    project = scenes.project(requester, scenes.rows(2, alone=0))
    api = Api.of(requester, project)
    job = add(api, scenes.rows(4, alone=0))
    scenes.add(project, MORE)
    api.post(f"imports/{job['id']}/undo/")
    assert scenes.clusters(project) == scenes.true_clusters([0, 1, 12, 13])
    assert "phone" in columns.names(scenes.fresh(project))


def test_a_wrong_second_table_makes_room_for_the_right_one(requester):
    rows = scenes.rows(between=True)
    left, right = ([row for row in rows if row["side"] == side] for side in columns.SIDES)
    project = scenes.project(requester, left, match="between", start=False)
    api = Api.of(requester, project)
    wrong = add(api, side="right")
    scenes.clusters(project)
    api.post(f"imports/{wrong['id']}/undo/")
    assert scenes.clusters(project) == set()
    add(api, right, side="right")
    assert scenes.clusters(project) == scenes.true_clusters()
    assert columns.rows(scenes.fresh(project)) == [("name", "name"), ("address", "address")]


@pytest.mark.parametrize(("pair", "status"), [("a12 | b12", 400), ("a0 | b0", 200)])
def test_only_an_answer_to_a_pair_of_its_own_records_rules_it_out(requester, pair, status):
    project = scenes.project(requester)
    api = Api.of(requester, project)
    job = add(api)
    scenes.clusters(project)
    api.import_files(file("a.csv", f"question,worker,label\n{pair},w,same\n"), kind="answers")
    api.post(f"imports/{job['id']}/undo/", status=status)
    assert Answer.objects.count() == 1


def test_a_large_one_is_undone_in_the_background_and_a_held_hit_can_be_sent(requester, monkeypatch):
    project = scenes.project(requester, r_min=1, budget=500, hit_size=200)
    api = Api.of(requester, project)
    job = add(api)
    scenes.clusters(project)
    hit = factories.next_hit(factories.worker(project, "busy"))
    monkeypatch.setattr(imports, "_LARGE", 0)
    assert api.post(f"imports/{job['id']}/undo/")["state"] == "running"
    running.run(job["id"])
    hit.refresh_from_db()
    factories.submit(hit, "different")
    assert api.get("")["record_count"] == 21
    assert verifying.faults(scenes.fresh(project)) == []
