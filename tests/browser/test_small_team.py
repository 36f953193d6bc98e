"""An unpaid team in the browser: no clock, a corrected answer, bulk edits, and leaving."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from crowdplatform.projects.models import Answer, Hit, Question
from tests import factories
from tests.browser.labelling import click, follow, press, see
from tests.work.scenes import running

pytestmark = pytest.mark.browser


def test_the_clock_shows_only_to_a_worker_who_has_been_away(page, open_hit):
    page.clock.install()
    with page.expect_response("**/hold*.js"):
        open_hit(page, running(paid=False))
    page.wait_for_load_state("networkidle")
    clock = page.get_by_role("timer")
    page.clock.fast_forward("28:00")
    expect(clock).to_be_hidden()
    page.clock.fast_forward("01:30")
    expect(clock).to_be_visible()
    Hit.objects.update(expires_at=timezone.now() + timedelta(seconds=30))
    press(page, "1")
    expect(clock).to_be_hidden()
    assert Hit.objects.get().expires_at > timezone.now() + timedelta(minutes=29)


def test_a_worker_corrects_an_answer_and_then_erases_their_account(
    new_page, open_hit, check_accessibility
):
    page = new_page("phone")
    open_hit(page, running(rows=2, paid=False))
    press(page, "1 1 Enter")
    follow(page, "Recent answers")
    see(page, "You can correct an answer")
    check_accessibility(page)
    page.get_by_role("link", name="Correct this answer").first.click()
    expect(page.get_by_role("radio", name="Cat")).to_be_checked()
    page.wait_for_load_state()
    press(page, "2 Enter")
    see(page, "Before: Cat")
    assert len({answer.values["label"] for answer in Answer.objects.all()}) == 2
    follow(page, "Your work")
    follow(page, "Download or erase your data")
    page.get_by_label("cannot be undone").check()
    check_accessibility(page)
    page.get_by_label("Password").fill(factories.PASSWORD)
    click(page, "Erase my account")
    see(page, "are erased")
    assert {answer.worker.name for answer in Answer.objects.all()} == {"former-worker-1"}


@pytest.mark.parametrize("size", ["desktop", "phone"])
def test_a_requester_relabels_what_a_search_finds(new_page, sign_in, check_accessibility, size):
    project, page = running(rows=12), new_page(size)
    sign_in(page, project.owner)
    page.goto(reverse("admin:results", args=[project.pk]))
    is_cut_off = """(menu) => {
        const natural = menu.cloneNode(true);
        natural.style.cssText = "width: auto; position: absolute";
        menu.after(natural);
        const lacking = natural.offsetWidth - menu.offsetWidth;
        natural.remove();
        return lacking > 1;
    }"""
    assert not any(menu.evaluate(is_cut_off) for menu in page.locator(".filters select").all())
    page.get_by_label("Search").fill("TEXT 1")
    click(page, "Filter")
    page.get_by_label("Select all 3").check()
    page.get_by_label("New value").select_option("Dog")
    check_accessibility(page)
    click(page, "Relabel")
    see(page, "Relabelled 3 questions as “Dog”")
    click(page, "Undo")
    see(page, "Undone.")
    assert not Question.objects.filter(known__isnull=False).exists()


def test_live_is_unticked_once_the_session_has_ended(page, sign_in):
    project = running()
    sign_in(page, project.owner)
    page.clock.install()
    page.goto(reverse("admin:dashboard", args=[project.pk]))
    expect(page.locator("#live")).to_be_visible()
    Session.objects.all().delete()
    page.clock.fast_forward("00:06")
    see(page, "updates have stopped")
    expect(page.locator("#live")).not_to_be_checked()
