import pytest

from tests import factories
from tests.api.client import Api

NEW = {"name": "Birds", "labels": ["yes", "no"], "budget": 10}


@pytest.mark.parametrize(
    ("change", "field", "message"),
    [
        ({"metric": "fscore"}, "target_label", "needs a target"),
        ({"policy": "best"}, "policy", "qasca"),
        ({"price": 0}, "price", "above zero"),
        ({"price": 0.00015}, "price", "4 decimal places"),
        ({"r_min": 3, "r_max": 2}, "r_max", "below r_min"),
        ({"sigma": "nan"}, "sigma", "number"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_reason(requester, change, field, message):
    api = Api.of(requester)
    assert message in api.refusal("POST", "projects/", NEW | change)["fields"][field][0]
    assert api.rows("projects/") == []


def test_money_forgives_binary_noise(requester):
    assert (
        Api.of(requester).post("projects/", NEW | {"budget": 0.1 + 0.2}, 201)["budget"] == "0.3000"
    )


def test_paths_make_a_taxonomy_that_another_project_can_copy(requester):
    api = Api.of(requester)
    labels = ["Animal > Other", "Plant > Other", "AC/DC"]
    fscore = {"metric": "fscore", "target_label": "plant > other"}
    first = api.post("projects/", NEW | {"labels": labels} | fscore, 201)
    assert first["target_label"] == "Plant > Other"
    copy = api.post("projects/", {"name": "Copy", "budget": 1, "labels_from": first["id"]}, 201)
    paths = {label["path"] for label in api.rows(f"projects/{copy['id']}/labels/")}
    assert paths == {"Animal", "Plant", *labels}


def test_labels_cannot_be_copied_from_another_requester(project, other_requester):
    body = {"name": "Copy", "budget": 1, "labels_from": project.pk}
    Api.of(other_requester).post("projects/", body, 404)


def test_a_reply_can_be_edited_and_sent_back(api):
    project = api.get("") | {"r_max": 5}
    assert api.patch("", project) == project
    assert api.rows("log/")[-1]["message"] == "Changed r_max from none to 5."


def test_a_project_is_paused_cloned_listed_and_deleted(api, worker_api):
    api.post("pause/")
    assert worker_api.post("hits/")["reason"] == "paused"
    clone = api.post("clone/", status=201)
    assert api.rows("/projects/?state=draft") == [clone]
    api.delete("")
    assert api.rows("/projects/") == [clone]


def test_a_colleague_manages_a_shared_project_but_cannot_give_it_away(
    api, project, other_requester
):
    colleague = Api.of(other_requester, project)
    factories.user("worker-1")
    api.refusal("PUT", "sharing/", {"usernames": ["worker-1"]})
    shared = api.call("PUT", "sharing/", {"usernames": ["other-requester"]})
    assert shared["shared_with"] == ["other-requester"]
    colleague.post("pause/")
    colleague.delete("", 403)
    colleague.refusal("PUT", "sharing/", {"usernames": []}, 403)


def test_a_column_is_given_a_format_and_a_neighbour(requester):
    project = factories.project(requester, questions=[{"task": "t", "patch": "p"}])
    Api.of(requester, project).patch(
        "columns/", [{"name": "patch", "kind": "code", "beside": "task"}]
    )
    assert Api.of(requester, project).get("")["columns"] == [
        {"name": "task", "hidden": False, "kind": "auto"},
        {"name": "patch", "hidden": False, "kind": "code", "beside": "task"},
    ]


def test_a_hidden_column_leaves_the_hit_in_progress(requester):
    project = factories.project(requester, questions=[{"text": "t", "hint": "h"}])
    worker = Api.of(factories.worker(project, "worker-1").user, project)
    assert "hint" in worker.post("hits/")["hit"]["questions"][0]["data"]
    Api.of(requester, project).patch("columns/", [{"name": "hint", "hidden": True}])
    assert worker.post("hits/")["hit"]["questions"][0]["data"] == {"text": "t"}


@pytest.mark.parametrize(
    ("body", "defaults"),
    [
        ({"labels": ["a", "b"]}, (True, 0)),
        ({"labels": ["a", "b"], "r_min": 2}, (True, 2)),
        ({"labels": ["a", "b"], "learn": False}, (False, 1)),
        ({"fields": [{"key": "stars", "kind": "rating"}]}, (True, 0)),
        ({"fields": [{"key": "better", "kind": "preference", "between": ["a", "b"]}]}, (False, 1)),
        ({"fields": [{"key": "caption", "kind": "text"}]}, (False, 1)),
    ],
)
def test_a_project_learns_by_default_where_content_can_help(requester, body, defaults):
    made = Api.of(requester).post("projects/", {"name": "New", "budget": 5} | body, 201)
    assert (made["learn"], made["r_min"]) == defaults
