from decimal import Decimal

import pytest
from django.urls import reverse

from crowdplatform.accounts.models import User
from crowdplatform.projects.lifecycle import shorthand
from tests.taxonomy.trees import NATURE, assert_sound, new_labels, paths_of, photograph

pytestmark = pytest.mark.browser


@pytest.fixture
def open_editor(page, sign_in):
    def with_labels(paths):
        owner = User.objects.create_user("requester", is_staff=True)
        project = shorthand.create(owner, new_labels(paths), name="Nature", budget=Decimal(10))
        sign_in(page, owner)
        page.goto(reverse("admin:labels", args=[project.pk]))
        return project

    return with_labels


def node(page, name):
    return page.locator("#tree").get_by_role("link", name=name, exact=True)


def test_a_requester_renames_illustrates_drags_and_merges(page, open_editor, check_accessibility):
    project = open_editor(NATURE)
    check_accessibility(page)
    node(page, "Cat").click()
    page.get_by_label("Name", exact=True).fill("Feline")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved.").wait_for()

    picture = {"name": "cat.jpg", "mimeType": "image/jpeg", "buffer": photograph().getvalue()}
    page.get_by_label("Pictures to add").set_input_files(picture)
    page.get_by_role("button", name="Attach").click()
    page.get_by_alt_text("Example 1 of Feline").wait_for()
    page.wait_for_load_state()
    check_accessibility(page)

    node(page, "Oak").drag_to(node(page, "AC/DC"))
    page.get_by_text("Moved “Oak”.").wait_for()
    page.wait_for_load_state()
    node(page, "Pug").drag_to(node(page, "Animal"), target_position={"x": 20, "y": 2})
    page.get_by_text("Moved “Pug”.").wait_for()
    page.wait_for_load_state()

    page.get_by_text("Merge into another label").click()
    page.get_by_label("Merge into", exact=True).fill("dog")
    page.get_by_role("option", name="Dog").first.click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Merge", exact=True).click()
    page.get_by_text("Merged “Pug” into this label.").wait_for()

    assert paths_of(project.main_field.taxonomy) == [
        *("Animal", "Animal > Dog", "Animal > Feline", "Animal > Other"),
        *("Plant", "AC/DC > Oak", "Plant > Other", "AC/DC"),
    ]
    assert_sound(project.main_field.taxonomy)


def test_a_large_tree_opens_a_piece_at_a_time_and_is_searched(page, open_editor):
    open_editor(["Birds", "Fish", *(f"Birds > Bird {number}" for number in range(250))])
    assert page.locator("#tree .node").count() == 2
    page.get_by_role("button", name="Labels under Birds").click()
    page.get_by_role("link", name="Show more").click()
    node(page, "Bird 199").wait_for()
    assert page.locator("#tree .node").count() == 202
    assert page.locator("#tree .more").all_inner_texts() == ["Show more"]

    page.get_by_label("Search the labels").fill("bird 249")
    page.locator("#matches").get_by_role("link", name="Bird 249").click()
    page.get_by_role("heading", name="Bird 249").wait_for()
    assert node(page, "Bird 249").get_attribute("aria-current") == "true"
