import pytest
from django.urls import reverse

from crowdplatform.projects.fields.labels import editing_labels
from crowdplatform.work.page import catalogue
from crowdplatform.work.templatetags.work import labels_url
from taxonomy import editing
from taxonomy.building import NewLabel
from tests.work.scenes import TREE, HitPage, joined, running

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("dog", ["Dog", "Beagle", "German shepherd"]),
        ("ALSAT", ["German shepherd"]),
        ("edel", ["Édelweiss"]),
        ("shep germ", ["German shepherd"]),
        ("plant > other", ["Plant > Other"]),
        ("eagle", ["Beagle"]),
        ("zebra", []),
        (">", []),
    ],
)
def test_search_looks_in_names_synonyms_and_paths(query, expected):
    found, _ = catalogue.of(running(TREE)).search(query, 10)
    assert [entry.shown for entry in found] == expected


def test_the_last_of_20000_labels_is_found_and_the_tree_stays_on_the_server(client):
    labels = [NewLabel(f"Kind {n}", n // 100 - 1) for n in range(20_000)]
    project = running(labels, 10)
    client.force_login(joined(project).user)
    page = HitPage(client, project)
    assert "Kind" not in page.html
    assert len(client.get(labels_url(project)).content) < 15_000
    [last] = client.get(f"{labels_url(project)}&q=kind+19999").json()["labels"]
    assert last["path"] == ["Kind 0", "Kind 198"]
    listing = client.get(f"{labels_url(project)}&under={last['parent']}").json()
    assert (listing["under"]["name"], listing["total"]) == ("Kind 198", 100)


def test_a_retired_label_is_no_longer_offered(client):
    project = running(TREE)
    client.force_login(joined(project).user)
    before = labels_url(project)
    assert "Beagle" in client.get(before).text
    with editing_labels(project, project.main_field, project.owner, "Retired.") as taxonomy:
        editing.retire(taxonomy, project.labels.find_id("Beagle"))
    assert labels_url(project) != before
    assert "Beagle" not in client.get(labels_url(project)).text


def test_the_guide_browses_and_searches_without_javascript(client):
    project = running(TREE)
    client.force_login(joined(project).user)
    url = reverse("work:guide", args=[project.pk])
    assert "long ears" in client.get(url, {"under": project.labels.find_id("Dog")}).text
    assert "<code>Plant &gt; Other</code>" in client.get(url, {"q": "other"}).text
    assert client.get(url, {"under": "x"}).status_code == 404
