import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests import factories
from tests.taxonomy.trees import photograph


@pytest.fixture
def project(requester):
    return factories.project(requester, factories.ANIMALS, questions=3)


@pytest.fixture
def route(project):
    return lambda label: f"labels/{project.labels.find_id(label)}/"


def results(api):
    return {result["label"] for result in api.rows("results/")}


def test_an_ambiguous_name_needs_its_path_and_results_use_it(api, worker_api):
    hit = worker_api.post("hits/")["hit"]
    answers = [{"key": hit["questions"][0]["key"], "label": "Other"}]
    refusal = worker_api.refusal("POST", f"/hits/{hit['id']}/answers/", {"answers": answers})
    assert "“Animal > Other” or “Plant > Other”" in refusal["message"]
    worker_api.answer(hit, "Plant > Other")
    assert results(api) == {"Plant > Other"}


def test_a_rename_keeps_the_answers(api, worker, route):
    factories.work(worker, "Cat")
    api.patch(route("Cat"), {"name": "Feline"})
    assert results(api) == {answer["label"] for answer in api.rows("answers/")} == {"Feline"}


def test_a_used_label_can_be_merged_or_retired_but_never_dropped(api, worker, route):
    factories.work(worker, "Beagle")
    for label in ("Beagle", "Dog"):
        assert "Merge or retire" in api.refusal("DELETE", route(label))["message"]
    api.patch(route("Beagle"), {"retired": True})
    assert results(api) == {"Beagle"}
    assert api.post(route("Beagle") + "merge/", {"into": "Cat"})["synonyms"] == ["Beagle"]
    assert results(api) == {"Cat"}
    api.refusal("DELETE", route("Cat"))
    api.delete(route("Whippet"))


def test_a_gold_label_or_a_target_counts_as_used(api, route):
    api.patch("questions/q0/", {"role": "gold", "label": "Cat"})
    api.patch("", {"target_label": "Whippet"})
    api.refusal("DELETE", route("Cat"))
    api.refusal("DELETE", route("Whippet"))


def test_a_label_merged_during_a_hit_is_still_accepted(api, worker_api, route):
    hit = worker_api.post("hits/")["hit"]
    api.post(route("Beagle") + "merge/", {"into": "Whippet"})
    assert worker_api.answer(hit, "Beagle")["kept"] == 3
    assert results(api) == {"Whippet"}


def test_a_label_is_added_moved_and_reordered(api):
    body = {"name": "Oak", "parent": "Dog", "synonyms": ["Quercus"]}
    oak = api.post("labels/", body, 201)
    assert (oak["path"], oak["synonyms"]) == ("Animal > Dog > Oak", ["Quercus"])
    oak = api.patch(f"labels/{oak['id']}/", {"parent": None, "before": "Animal"})
    assert (oak["path"], oak["parent_id"]) == ("Oak", None)
    assert min(api.rows("labels/?limit=2"), key=lambda label: label["position"]) == oak


def test_a_change_that_is_refused_in_part_is_not_made_at_all(api, route):
    before = api.get(route("Dog"))
    api.refusal("PATCH", route("Dog"), {"name": "Hound", "parent": "Beagle"})
    assert api.get(route("Dog")) == before


def test_workers_see_an_example_until_it_is_removed(api, worker_api, route):
    file = SimpleUploadedFile("cat.jpg", photograph().getvalue())
    example = api.upload(route("Cat") + "examples/", 201, file=file)
    assert worker_api.rows("labels/?name=Cat")[0]["examples"] == [example]
    assert worker_api.client.get(example["url"])["Content-Type"] == "image/webp"
    api.delete(f"examples/{example['id']}/")
    assert worker_api.client.get(example["url"]).status_code == 404
