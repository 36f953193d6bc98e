"""Every label can be reached, by typing and by browsing."""

import pytest

from crowdplatform.projects.models import Skip
from crowdplatform.work.page import catalogue
from taxonomy.building import NewLabel
from tests.browser.labelling import press, see
from tests.work.scenes import TREE, answers, running

pytestmark = pytest.mark.browser


@pytest.fixture(params=[catalogue.SMALL_CATALOGUE, 0], ids=["local", "remote"])
def either_source(request, monkeypatch):
    monkeypatch.setattr(catalogue, "SMALL_CATALOGUE", request.param)


def test_a_label_that_starts_with_a_shortcut_key_can_be_typed(page, open_hit, either_source):
    names = [".NET", "-1", "-", "+1", "?", ",v"]
    extra = [*map(NewLabel, ["NET", "1", "--", *names]), NewLabel("Urgent", synonyms=["!now"])]
    project = running([*TREE, *extra], len(names) + 2)
    open_hit(page, project)
    for number, name in enumerate([*names, "!now"], 2):
        page.keyboard.type(f"{name}\n")
        see(page, f"Question {number} of")
    press(page, "Tab - Enter")  # Outside the box, the key is a shortcut still.
    see(page, "Thank you")
    assert (answers(project), Skip.objects.count()) == ([*names, "Urgent"], 1)


def test_a_long_branch_is_browsed_to_its_end(page, open_hit, check_accessibility, either_source):
    towns = [NewLabel(f"Town {number:03}", 0) for number in range(130)]
    project = running([NewLabel("Place"), *towns, NewLabel("Harbour", 130)], 1)
    open_hit(page, project)
    page.get_by_role("option", name="Place").click()
    page.get_by_role("option", name="Show more").click()
    page.get_by_role("option", name="Town 060", selected=True).wait_for()
    check_accessibility(page)
    press(page, "ArrowDown " * 60 + "Enter")
    page.get_by_role("option", name="Town 129").click()
    see(page, "Harbour")
    press(page, "ArrowLeft")
    page.get_by_role("option", name="Town 129", selected=True).wait_for()
    assert page.get_by_role("option", name="Town").count() == 130
    assert page.get_by_role("option", name="Show more").count() == 0
    press(page, "ArrowUp Enter")
    see(page, "Check your answers")
    press(page, "Enter")
    see(page, "Thank you")
    assert answers(project) == ["Town 128"]
