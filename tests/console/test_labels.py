from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from crowdplatform.accounts.models import User
from crowdplatform.projects.lifecycle import shorthand
from tests.taxonomy.trees import (
    NATURE,
    assert_sound,
    large_labels,
    new_labels,
    paths_of,
    photograph,
)


@pytest.fixture
def owner(db, client):
    owner = User.objects.create_user("owner", is_staff=True)
    client.force_login(owner)
    return owner


def make(owner, labels=None):
    return shorthand.create(owner, labels or new_labels(NATURE), name="Nature", budget=Decimal(10))


@pytest.fixture
def nature(owner):
    return make(owner)


def url(project, label=None, page="label"):
    if label is None:
        return reverse("admin:labels", args=[project.pk])
    return reverse(f"admin:{page}", args=[project.pk, project.labels.find_id(label)])


@pytest.fixture
def edit(client, nature):
    def post(label, edit, **fields):
        nature.refresh_from_db()
        return client.post(url(nature, label), {"edit": edit, **fields}, follow=True).text

    return post


def test_each_edit_is_made_and_logged(edit, nature):
    edit(None, "add", names="Fungus\r\n\r\n Rock ")
    edit("Dog", "add", names="Boxer")
    edit("Cat", "describe", name="Feline", synonyms="puss\nmoggy")
    edit("Oak", "move", parent="")
    edit("Boxer", "swap", direction="up")
    edit("Rock", "merge", into="AC/DC")
    edit("Plant", "delete")
    assert "Retired" in edit("Fungus", "retire")
    assert "again" in edit("Fungus", "restore")
    assert paths_of(nature.main_field.taxonomy) == [
        *("Animal", "Animal > Dog", "Animal > Dog > Boxer", "Animal > Dog > Pug"),
        *("Animal > Feline", "Animal > Other", "Oak", "AC/DC", "Fungus"),
    ]
    assert_sound(nature.main_field.taxonomy)
    log = list(nature.events.values_list("message", flat=True))
    assert {"Renamed “Cat” to “Feline”.", "Merged “Rock” into “AC/DC”."} < set(log)
    assert len(log) == 10


def test_a_refused_edit_says_why_and_keeps_what_was_typed(edit, nature):
    page = edit("Cat", "describe", name="dog", description="Typed with care")
    assert "already a label “dog”" in page
    assert "Typed with care" in page
    assert "Did you mean “Plant”?" in edit("Cat", "merge", into="Plont")
    assert "already a label “oak”" in edit("Plant", "add", names="Elm\noak")
    assert paths_of(nature.main_field.taxonomy) == NATURE


def test_a_page_left_open_on_a_label_since_merged_changes_nothing(client, edit, nature):
    stale = url(nature, "Cat")
    edit("Cat", "merge", into="Dog")
    assert "Nothing was changed" in client.post(stale, {"edit": "delete"}, follow=True).text
    assert "Animal > Dog" in paths_of(nature.main_field.taxonomy)


def test_examples_are_attached_and_removed(edit, nature):
    assert "Example 1 of Pug" in edit("Pug", "add_examples", pictures=[photograph()])
    example = nature.main_field.taxonomy.listed.get(name="Pug").examples.get()
    assert "Example 1 of Pug" not in edit("Pug", "remove_example", example=example.pk)


def test_html_in_a_label_stays_text(client, edit, nature):
    edit("Cat", "describe", name="<b>cat</b>", description="<b>purrs</b>")
    pages = edit("<b>cat</b>", "merge", into="Dog") + client.get(url(nature), {"q": "<b>"}).text
    assert "&lt;b&gt;cat" in pages
    assert "<b>" not in pages


def test_another_project_s_label_or_editor_is_not_found(client, owner, nature):
    other = make(User.objects.create_user("other", is_staff=True))
    stranger = other.labels.find_id("Dog")
    for page in ("label", "label-children", "label-siblings"):
        for project in (nature, other):
            address = reverse(f"admin:{page}", args=[project.pk, stranger])
            assert client.get(address).status_code == 404
    address = reverse("admin:label", args=[nature.pk, stranger])
    assert client.post(address, {"edit": "delete"}).status_code == 404
    assert paths_of(other.main_field.taxonomy) == NATURE


def test_20000_labels_take_no_more_queries_and_little_more_page(client, owner, nature):
    def visit(project, label):
        address = url(project, label)
        with CaptureQueriesContext(connection) as queries:
            page = client.get(address).text
        # PostgreSQL may take a new tree for an empty one, and join it to itself for minutes.
        assert not any('JOIN "taxonomy_label"' in query["sql"] for query in queries)
        return len(queries), page

    large = make(owner, large_labels())
    queries, page = visit(large, "Species 19899")
    assert queries == visit(nature, "Pug")[0]
    assert 'aria-current="true">Species 19899<' in page
    assert page.count('class="node"') < 300
    found = client.get(reverse("admin:label-matches", args=[large.pk]), {"q": "ecies 19899"}).text
    assert "1 match" in found
    assert "Family 99" in found
