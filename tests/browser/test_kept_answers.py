"""Something changes between a HIT's page and its button, and the worker loses nothing."""

from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from crowdplatform.exchange.importing import adding
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit, Invitation, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting, decisions
from tests import factories
from tests.browser.labelling import another_tab, click, expire_hits, follow, press, see
from tests.work.scenes import PETS, answers, running

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("live_server")]
PRICE = Decimal("0.05")


def earned(project):
    return project.workers.get(name="worker-1").earned


def next_hit_in_another_tab(page, project):
    return another_tab(page, reverse("work:hit", args=[project.pk]))


@pytest.mark.parametrize("limit", [{"r_max": 1}, {"budget": 3 * PRICE}], ids=["r_max", "budget"])
def test_a_late_hit_is_paid_though_the_next_holds_the_same_questions(page, open_hit, limit):
    project = running(price=PRICE, **limit)
    open_hit(page, project)
    expire_hits()
    tab = next_hit_in_another_tab(page, project)
    press(tab, "2")
    press(page, "1 2 3 Enter")
    see(page, "every answer was kept")
    see(page, "That is all")
    see(page, "is no longer needed, since you sent the one before it")
    assert (answers(project), earned(project)) == (PETS, 3 * PRICE)


def test_a_late_hit_takes_its_questions_off_the_next_and_the_worker_is_told(page, open_hit):
    project = running(r_max=1)
    open_hit(page, project)
    expire_hits()
    tab = next_hit_in_another_tab(page, project)
    press(tab, "2 2 2")
    press(page, "1")
    click(page, "Submit")
    click(page, "Submit")
    see(page, "took the place of some questions")
    press(page, "Enter")
    see(page, "That is all")
    assert answers(project) == ["Cat", "Dog", "Dog"]


def test_a_worker_is_told_when_a_drafts_hit_lapses(page, open_hit):
    project = running()
    open_hit(page, project)
    press(page, "1")
    for message in "You have 1 unsent answer", "closed when a later one also ran out of time":
        expire_hits()
        page.goto(reverse("work:hit", args=[project.pk]))
        see(page, message)


def test_a_hit_is_paid_though_an_import_fills_r_max(page, open_hit):
    project = running(price=PRICE, r_max=1)
    open_hit(page, project)
    adding.add_answers(
        project,
        project.owner,
        [(f"q{n}", "old", factories.value(project, "Dog"), None) for n in range(3)],
    )
    press(page, "1 1 1 Enter")
    see(page, "That is all")
    assert earned(project) == 3 * PRICE


def test_a_worker_who_is_blocked_in_mid_hit_is_paid_and_told_the_truth(page, open_hit):
    project = running(rows=6, hit_size=3, price=PRICE)
    open_hit(page, project)
    press(page, "1 2")
    members.change(project.workers.get(), project.owner, blocked=True)
    page.reload()
    press(page, "3 Enter")
    see(page, "Every answer in that HIT was kept")
    see(page, "The requester has ended your work")
    assert (answers(project), earned(project)) == (PETS, 3 * PRICE)


def delete_from_the_hit(project, *places):
    numbers = [Hit.objects.get().questions[place] for place in places]
    ids = [q.pk for q in Question.objects.of(project) if q.number in numbers]
    correcting.delete(project, project.owner, ids)


def test_an_answer_to_a_deleted_question_is_paid_after_a_reload(page, open_hit):
    project = running(rows=4, hit_size=4, price=PRICE)
    open_hit(page, project)
    press(page, "1 -")
    delete_from_the_hit(project, 0, 1, 2)
    for _ in range(2):
        page.reload()
        see(page, "removed or changed")
    assert not page.get_by_text("The earlier HIT that you sent").is_visible()
    press(page, "2 Enter")
    see(page, "That is all")
    assert (answers(project), earned(project)) == (["Dog"], 2 * PRICE)


@pytest.mark.parametrize(("keys", "paid"), [("1 2", 2), ("", 0)])
def test_a_hit_whose_questions_were_all_deleted_pays_for_those_answered(page, open_hit, keys, paid):
    project = running(rows=4, hit_size=3, price=PRICE)
    open_hit(page, project)
    press(page, keys)
    delete_from_the_hit(project, 0, 1, 2)
    page.reload()
    see(page, "removed or changed")
    page.goto(reverse("work:hit", args=[project.pk]))
    click(page, "Continue")
    see(page, "Question 1 of 1")
    assert earned(project) == paid * PRICE
    assert not page.locator("#earlier-drafts").inner_text()


def test_a_skip_of_a_deleted_question_is_explained_truly(page, open_hit):
    project = running(price=PRICE)
    open_hit(page, project)
    delete_from_the_hit(project, 0)
    press(page, "- 1 1 Enter")
    see(page, "The requester has removed or changed")


@pytest.mark.parametrize(
    ("ended", "participant"), [("expires_at", "abc1"), ("revoked_at", "abc1"), (None, "ABC1")]
)
def test_a_participant_comes_back_to_their_work_and_code(new_page, ended, participant):
    project = running(rows=2, hit_size=1, r_max=1)
    invitation = members.invite(project, project.owner, for_panel=True, completion_code="C0DE")

    def answer_one(participant):
        page = new_page()
        link = reverse("work:invitation", args=[invitation.secret])
        page.goto(f"{link}?PROLIFIC_PID={participant}")
        page.get_by_role("button").click()
        see(page, "Question 1 of 1")
        press(page, "1 Enter")
        return page

    see(answer_one("abc1"), "1 answered")
    if ended:
        Invitation.objects.update(**{ended: timezone.now()})
    see(answer_one(participant), "C0DE")
    assert list(project.workers.values_list("name", "answer_count")) == [("abc1", 2)]


def with_a_quiz(**settings):
    """Of two questions, to which the answer is Cat."""
    project = running(rows=6)
    gold = Question.objects.of(project).filter(number__lt=2)
    decisions.set_gold(
        project, project.owner, {q.pk: {"label": project.labels.find_id("Cat")} for q in gold}
    )
    return setup.update(project, project.owner, quiz_size=2, **settings)


def test_a_quiz_says_that_what_is_left_out_is_wrong(page, open_hit):
    open_hit(page, with_a_quiz())
    press(page, "1")
    click(page, "Submit")
    see(page, "1 question has no answer, and will count as wrong")
    click(page, "Submit")
    see(page, "Thank you for trying the quiz")


def test_returning_a_quiz_is_warned_of_and_uses_the_one_try(page, open_hit):
    open_hit(page, with_a_quiz())
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    click(page, "Return HIT")
    see(page, "You gave up the quiz")
    assert questions == ["Return the quiz? That uses your one try, and you will not pass."]
    follow(page, "Test project")
    see(page, "Thank you for trying the quiz")


def test_a_quiz_counts_towards_no_cap_and_no_earnings(page, open_hit):
    project = with_a_quiz(worker_cap=2, price=PRICE)
    open_hit(page, project)
    press(page, "1 1 Enter")
    see(page, "You passed the quiz")
    see(page, "0 answered · 0.00 earned")
    press(page, "2 2 Enter")
    see(page, "as many answers as one worker may")
    assert earned(project) == 2 * PRICE
