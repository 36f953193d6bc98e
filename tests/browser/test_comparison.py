"""Setting up a comparison of policies, reading its verdict and ending it, in Chromium."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from crowdplatform.projects.models import Project
from tests import factories
from tests.arms.scenes import audit, crowd, noisy, work_until_done
from tests.browser.labelling import open_page, see

pytestmark = pytest.mark.browser


def test_a_comparison_from_its_settings_to_its_verdict(
    page, sign_in, requester, check_accessibility
):
    project = factories.project(requester, questions=40, budget=240, hit_size=24, start=False)
    sign_in(page, requester)
    page.goto(reverse("admin:projects_project_change", args=[project.pk]))
    rounds = page.get_by_label("Share of questions in a round")
    for policy in ("qasca", "qf", "random"):
        expect(rounds).to_be_visible(visible=policy == "random")
        page.locator(f"[name=compare][value={policy}]").check()
    see(page, "This buys 80 answers in each of 3 arms")
    check_accessibility(page)
    page.get_by_role("group", name="Or compare policies").scroll_into_view_if_needed()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Start").first.click()
    see(page, "The project is running")

    project = work_until_done(project, crowd(project, 4), noisy(0.75))
    open_page(page, "Quality", "Policies compared")
    see(page, "There is no verdict yet")
    audit(project, 40)
    page.reload()
    best = page.get_by_role("row").filter(has_text="Best").get_by_role("rowheader").inner_text()
    verdict = page.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text(f"{best} scored highest")
    expect(verdict).to_contain_text(re.compile("chance|in a tie"))
    expect(page.locator(".curves polyline")).to_have_count(3)
    check_accessibility(page)
    page.set_viewport_size({"width": 390, "height": 844})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.get_by_role("button", name="End the comparison").click()
    see(page, f"goes on with {best} and every answer")
    assert Project.objects.values_list("policy", "compare", "state").get() == (best, [], "running")
