"""No choice is dropped without the worker being told, and every draft can be reached."""

import json

import pytest
from django.urls import reverse

from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Hit
from crowdplatform.work import intake
from tests import factories
from tests.browser.labelling import another_tab, click, expire_hits, follow, press, see
from tests.work.scenes import PETS, TREE, answers, running

pytestmark = pytest.mark.browser


def drafts(page):
    return page.evaluate("Object.keys(localStorage).filter((key) => key.includes('draft'))")


def only(errors, expected):
    """The browser logs each failed request as an error."""
    assert {expected in error for error in errors} == {True}
    errors.clear()


def test_no_choice_is_lost_to_a_reload_expiry_or_a_dropped_connection(
    page, open_hit, console_errors
):
    project = running()
    open_hit(page, project)
    press(page, "1 2")
    expire_hits()
    page.reload()
    see(page, "Question 3 of 3")
    see(page, "Time is up")

    page.goto(reverse("work:hit", args=[project.pk]))
    follow(page, "Open that HIT")
    see(page, "Question 3 of 3")
    page.context.set_offline(True)
    press(page, "3 Enter")
    see(page, "Your answers are safe here")
    page.context.set_offline(False)
    see(page, "every answer was kept")
    assert answers(project) == ["Cat", "Dog", "Rabbit"]
    only(console_errors, "ERR_INTERNET_DISCONNECTED")


def test_a_draft_is_dropped_only_once_its_hit_is_returned(page, open_hit, console_errors):
    open_hit(page, running())
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "1 2")
    page.context.set_offline(True)
    click(page, "Return HIT")
    see(page, "Your answers are still here")
    page.context.set_offline(False)
    page.reload()
    see(page, "Question 3 of 3")
    click(page, "Return HIT")
    see(page, "You returned the HIT")
    assert (Hit.objects.get().state, drafts(page)) == (Hit.State.RETURNED, [])
    only(console_errors, "ERR_INTERNET_DISCONNECTED")


@pytest.mark.parametrize(
    ("labels", "first", "second"),
    [(PETS, "2", "1"), (TREE, "d o g Enter", "b e a Enter")],
    ids=["flat", "tree"],
)
def test_the_confidence_is_asked_after_a_reload(page, open_hit, labels, first, second):
    open_hit(page, running(labels, 1, ask_confidence=True))

    def choose(keys):
        press(page, keys)
        page.wait_for_selector(".asks-confidence:visible")

    choose(first)
    page.reload()
    choose("")
    press(page, "4")
    # How sure they were of one label says nothing of the next.
    page.locator(".review button").click()
    choose(second)
    page.reload()
    choose("")
    press(page, "2 Enter")
    see(page, "Thank you")
    assert Answer.objects.get().confidence == 0.5


def test_two_tabs_warn_of_each_other_and_the_later_submit_is_told(page, open_hit):
    project = running()
    open_hit(page, project)
    tab = another_tab(page)
    press(page, "1 1 1")
    see(tab, "being answered in another tab")
    press(tab, "2 2 2")
    see(page, "being answered in another tab")
    press(page, "Enter")
    see(page, "Thank you")
    see(tab, "submitted or returned in another tab")
    press(tab, "Enter")
    see(tab, "had already been submitted with other answers")
    assert (answers(project), drafts(tab)) == (["Cat"] * 3, [])


def test_one_tab_does_not_wipe_what_another_has_answered(page, open_hit):
    project = running()
    open_hit(page, project)
    tab = another_tab(page)
    press(page, "1 1 1")
    page.close()
    press(tab, "2")
    follow(tab, "Show the latest answers")
    see(tab, "Check your answers")
    press(tab, "Enter")
    see(tab, "Thank you")
    assert answers(project) == ["Dog", "Cat", "Cat"]


@pytest.mark.parametrize("route", ["work:hit", "work:home"])
def test_an_expired_draft_is_reached_when_no_hit_is_left(
    page, open_hit, check_accessibility, route
):
    project = running()
    open_hit(page, project)
    press(page, "1 2 3")
    expire_hits()
    setup.pause(project, project.owner)
    page.goto(reverse(route, args=[project.pk] if route == "work:hit" else []))
    see(page, "You have 3 unsent answers in an earlier HIT of Test project")
    check_accessibility(page)
    setup.start(project, project.owner)
    follow(page, "Open that HIT")
    see(page, "Check your answers")
    press(page, "Enter")
    see(page, "every answer was kept")
    assert answers(project) == PETS


def test_recent_answers_tells_the_hit_that_is_held_from_one_that_ran_out(page, open_hit):
    project = running()
    open_hit(page, project)
    press(page, "1")
    page.goto(reverse("work:recent", args=[project.pk]))
    see(page, "You have 1 unsent answer in your current HIT of Test project")
    expire_hits()
    page.reload()
    see(page, "You have 1 unsent answer in an earlier HIT of Test project")


def test_your_work_lists_each_of_ones_own_drafts_however_old(page, open_hit, live_server):
    open_hit(page, running(name="Somebody else's"), "worker-2")
    press(page, "1")
    open_hit(page, running(name="Birds"))
    press(page, "1")
    project = running(name="Trees")
    open_hit(page, project)
    hit = Hit.objects.get(project=project)
    # As release 1.0.0 kept it.
    key = f"crowdplatform draft {project.pk}-{hit.worker.user_id} {page.url}"
    dog = {"label": str(project.labels.find_id("Dog")), "shown": "Dog", "note": ""}
    draft = json.dumps({"answers": dict.fromkeys(hit.keys[:2], dog), "at": 0})
    page.evaluate("([key, draft]) => localStorage.setItem(key, draft)", [key, draft])
    follow(page, "Your work")
    see(page, "1 unsent answer in your current HIT of Birds")
    see(page, "2 unsent answers in your current HIT of Trees")
    assert page.get_by_role("link", name="Open that HIT").count() == 2


@pytest.mark.parametrize(
    ("close", "message"),
    [
        (lambda hit: factories.submit(hit, "Dog"), "has been submitted"),
        (intake.give_back, "was returned"),
        (Hit.delete, "no longer open to you"),
    ],
    ids=["submitted", "returned", "gone"],
)
def test_a_draft_that_can_no_longer_be_sent_is_told_of_once(
    page, open_hit, console_errors, close, message
):
    open_hit(page, running())
    press(page, "1")
    close(Hit.objects.get())
    follow(page, "Your work")
    see(page, message)
    assert (drafts(page), Hit.objects.filter(state=Hit.State.OPEN).count()) == ([], 0)
    if close is Hit.delete:
        only(console_errors, "status of 404")


def test_a_drafted_label_that_has_gone_is_named(page, open_hit):
    project = running()
    open_hit(page, project)
    press(page, "1 3 1")
    rabbit = project.main_field.taxonomy.labels.get(name="Rabbit")
    label_edits.retire(project, project.owner, rabbit)
    page.reload()
    see(page, "Question 2 of 3")
    see(page, "“Rabbit” is no longer offered")


def test_a_browser_that_keeps_nothing_warns_before_leaving(page, open_hit):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('Full'); }")
    open_hit(page, running())
    press(page, "1")
    dialogs = []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    follow(page, "Your work")
    see(page, "The projects that you have joined")
    assert dialogs == ["beforeunload"]


def test_submit_works_after_a_sign_in_in_another_tab(page, open_hit, sign_in):
    project = running(rows=1)
    open_hit(page, project)
    press(page, "2")
    sign_in(page.context.new_page(), project.workers.get().user)
    press(page, "Enter")
    see(page, "Thank you")
    assert answers(project) == ["Dog"]


@pytest.mark.parametrize("is_replaced", [False, True], ids=["signed out", "another account"])
def test_choices_outlive_the_session(page, open_hit, sign_in, console_errors, is_replaced):
    project = running(rows=1)
    open_hit(page, project)
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "2")
    if is_replaced:
        sign_in(page.context.new_page(), factories.user("worker-2"))
    else:
        page.context.clear_cookies(name="sessionid")
    for button in "Return HIT", "Submit":
        click(page, button)
        page.wait_for_selector("#hit:not([aria-busy=true])")
        see(page, "no longer signed in as worker-1")
    follow(page, "Sign in")
    page.get_by_label("Username").fill("worker-1")
    page.get_by_label("Password").fill(factories.PASSWORD)
    press(page, "Enter")
    see(page, "Check your answers")
    press(page, "Enter")
    see(page, "Thank you")
    assert answers(project) == ["Dog"]
    only(console_errors, "status of 40")
