"""Clusters that the requester has taken stay as they were."""

import pytest
from django.urls import reverse

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Project
from tests import factories
from tests.api.client import Api, file
from tests.matching import scenes

ONE = {"id": "one", "data": {"name": "Holt Bakery", "address": ""}}
OTHER = {"id": "other", "data": {"name": "", "address": "19 Mill Lane"}}
#: These show that the two above are one shop.
BOTH = [{"id": id, "data": {"name": "Holt Bakery", "address": "19 Mill Lane"}} for id in "pqrst"]
MERGED = {frozenset({"one", "other", *"pqrst"})}


def answer(api, pair, label, workers="uvw"):
    text = "question,worker,label\n" + "".join(f"{pair},{who},{label}\n" for who in workers)
    return api.import_files(file("answers.csv", text), kind="answers")


def holts(project):
    return {each for each in scenes.clusters(project) if not each.isdisjoint({"one", "other"})}


def same_pairs(api):
    rows = api.rows("results/")
    return {frozenset(row["question"].split(" | ")) for row in rows if row["label"] == "same"}


@pytest.fixture
def project(requester):
    made = scenes.project(requester, [*scenes.rows(), ONE, OTHER], budget=3, hit_size=3)
    factories.work(factories.worker(made, "careful"), lambda q: scenes.truth(q.data))
    assert scenes.fresh(made).state == Project.State.FINISHED
    yield made
    assert verifying.faults(scenes.fresh(made)) == []


@pytest.fixture
def api(requester, project):
    return Api.of(requester, project)


def test_without_a_delivery_new_records_can_merge_two_clusters(project):
    assert holts(project) == set()
    scenes.add(project, BOTH)
    assert holts(project) == MERGED


@pytest.mark.parametrize("way", ["clusters.csv", "pairs.csv", "clusters/"])
def test_new_records_join_a_delivered_cluster_but_merge_none(project, api, way):
    (api.rows if way.endswith("/") else api.download)(way)
    scenes.add(project, [*BOTH, *scenes.rows(2, alone=0, first=12)])
    [joined] = holts(project)
    assert len(joined) == 6
    assert scenes.clusters(project) == scenes.true_clusters([*range(9), 12, 13]) | {joined}
    assert set().union(*same_pairs(api)) == set().union(*scenes.clusters(project))


def test_the_gallery_offers_an_update_which_lets_go(project, api, client, requester):
    api.download("clusters.csv")
    scenes.add(project, BOTH)
    client.force_login(requester)
    page = client.get(reverse("admin:clusters", args=[project.pk])).text
    assert f"{api.get('delivered/')['outdated']} of the pairs would be different" in page
    client.post(reverse("admin:update-results", args=[project.pk]))
    assert holts(project) == MERGED


def test_answers_let_go_of_their_own_clusters_until_they_are_undone(project, api):
    api.download("clusters.csv")
    scenes.add(project, BOTH)
    held = holts(project)
    answer(api, "a0 | b0", "same")
    assert holts(project) == held
    job = answer(api, "one | p", "same")
    assert holts(project) == MERGED
    api.post(f"imports/{job['id']}/undo/")
    assert holts(project) == held


def test_mends_and_their_undoing_prevail(project, api):
    join = api.post("clusters/join/", {"records": [{"id": "a9"}, {"id": "a10"}]}, 201)
    api.download("clusters.csv")
    api.post("clusters/split/", {"records": [{"id": "a0"}]}, 201)
    api.post(f"mends/{join['id']}/undo/")
    assert scenes.clusters(project) == scenes.true_clusters(range(1, 9))


def test_an_unfinished_project_holds_its_clusters_only_if_asked(requester):
    project = scenes.project(requester)
    api = Api.of(requester, project)
    api.download("clusters.csv")
    scenes.add(project, [ONE, OTHER])
    scenes.clusters(project)
    assert api.get("delivered/")["delivered_at"] is None
    assert api.post("delivered/")["delivered_at"]
