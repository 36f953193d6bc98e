import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Hit, Question, Skip
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.work import audits
from taxonomy.building import NewLabel
from tests.work.scenes import TREE, HitPage, answers, joined, picture, running, signed_in

pytestmark = pytest.mark.django_db


def open_hit(project, name="worker-1"):
    return HitPage(signed_in(joined(project, name).user), project)


def expire_hits():
    Hit.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def test_a_short_hit_is_followed_by_the_finish_page_and_shows_in_the_earnings():
    project = running(price=Decimal("0.05"), r_max=1)
    page = open_hit(project)
    assert "That is all" in page.submit("Cat", "Dog", "Cat").text
    assert answers(project) == ["Cat", "Dog", "Cat"]
    assert "<dt>Owed</dt><dd>0.15</dd>" in page.client.get(reverse("work:home")).text


@pytest.mark.parametrize(("prefer", "redirects"), [("", 1), ("return=representation", 0)])
def test_the_next_page_and_its_message_come_with_or_without_a_redirect(prefer, redirects):
    project = running(hit_size=2)
    page = open_hit(project)
    page.client.defaults["HTTP_PREFER"] = prefer
    expire_hits()
    reply = page.submit("Cat", "Dog")
    assert len(reply.redirect_chain) == redirects
    assert "Question 1 of 1" in reply.text
    assert ("Sign out" in reply.text) == (not prefer)
    assert "every answer was kept" in reply.text
    address = reply.get("Content-Location", reply.wsgi_request.path)
    assert address == reverse("work:hit", args=[project.pk])
    assert "every answer was kept" not in page.client.get(address).text


def test_an_unpaid_team_sees_nothing_of_money():
    project = running(show_earnings=False, r_max=1)
    page = open_hit(project)
    pages = [page.client.get(reverse("work:hit", args=[project.pk]), follow=True)]
    pages += [page.submit("Cat", "Dog", "Cat"), page.client.get(reverse("work:home"))]
    assert [re.findall(r"(?i)\b(?:earn\w*|paid|owed)\b", each.text) for each in pages] == [[]] * 3


@pytest.mark.parametrize(
    ("labels", "keys"), [(["0", "1"], "01"), (["unsure", "1", "2"], "312"), (["b", "a"], "12")]
)
def test_a_label_that_is_a_digit_has_that_key(labels, keys):
    project = running([NewLabel(name) for name in labels], rows=1)
    page = open_hit(project).client.get(reverse("work:hit", args=[project.pk]), follow=True)
    assert "".join(re.findall(r'data-shortcut="(\w)"', page.text)) == keys


def test_two_tabs_show_one_hit_and_a_second_submit_changes_nothing():
    project = running()
    page = open_hit(project)
    assert HitPage(page.client, project).keys == page.keys
    assert page.submit("Cat", "Cat", "Cat").status_code == 200
    assert page.submit("Dog", "Dog", "Dog").status_code == 200
    assert answers(project) == ["Cat"] * 3


def test_skips_flags_and_confidence_are_stored():
    project = running(ask_confidence=True)
    open_hit(project).submit("Cat", "skip", "flag", confidence=["0.5"], note=["", "", "Blank"])
    assert Answer.objects.get().confidence == 0.5
    assert set(Skip.objects.values_list("flagged", "note")) == {(False, ""), (True, "Blank")}


def test_a_label_can_be_typed_as_a_person_would():
    project = running(TREE)
    open_hit(project).submit(typed=[" beagle", "plant>other", "Dog"])
    assert answers(project) == ["Beagle", "Plant > Other", "Dog"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"typed": ["Dog", "Beegle"]}, "Did you mean “Beagle”?"),
        ({"typed": ["Dog", "Other"]}, "is ambiguous"),
        ({"typed": ["Dog"], "label": ["", "999999"]}, "That label has been removed"),
        ({"typed": ["Dog"], "confidence": ["nan"]}, "Choose a confidence"),
        ({"typed": ["Dog"], "pass": ["", "flag"], "note": ["", "\0"]}, "Null characters"),
    ],
)
def test_a_faulty_answer_is_named_and_nothing_is_lost(fields, message):
    project = running(TREE, ask_confidence=True)
    page = open_hit(project)
    response = page.submit(**fields)
    assert response.status_code == 400
    assert message in response.text
    assert f'name="typed.label-{page.keys[0]}" value="Dog"' in response.text
    assert Hit.objects.get().state == Hit.State.OPEN


def test_an_empty_submit_leaves_the_hit_open():
    assert open_hit(running()).submit().status_code == 400
    assert Hit.objects.get().state == Hit.State.OPEN


def test_a_returned_hit_frees_its_questions_and_cannot_be_submitted():
    project = running(r_max=1)
    page = open_hit(project)
    other = signed_in(joined(project, "worker-2").user)
    assert "data-temporary" in other.get(reverse("work:hit", args=[project.pk])).text
    assert page.client.post(page.action, {"return": "1"}).url == reverse("work:home")
    assert len(HitPage(other, project).keys) == 3
    assert "had been returned" in page.submit("Cat").text
    assert answers(project) == []


def test_a_late_hit_can_be_reloaded_and_its_worker_is_told_what_was_kept():
    project = running(r_max=1)
    late = open_hit(project)
    expire_hits()
    open_hit(project, "worker-2").submit("Dog")
    expire_hits()
    assert late.keys[0] in late.client.get(late.action).text
    assert "after its time. Kept: 2 of your 3 answers" in late.submit("Cat", "Cat", "Cat").text


@pytest.mark.parametrize(("label", "passes"), [("Cat", True), ("Dog", False)])
def test_the_quiz_comes_first_and_says_how_it_went(label, passes):
    project = running(rows=6)
    gold = Question.objects.of(project).filter(number__lt=2)
    decisions.set_gold(
        project, project.owner, {q.pk: {"label": project.labels.find_id("Cat")} for q in gold}
    )
    page = open_hit(setup.update(project, project.owner, quiz_size=2))
    assert "A short quiz comes first" in page.html
    after = page.submit(label, label).text
    assert ("You passed the quiz" in after) == ('id="hit"' in after) == passes


def test_users_html_stays_text_under_a_strict_policy():
    markup = "<img src=x onerror=alert(1)>"
    project = running(
        [NewLabel(markup.replace(">", "/"), description=markup), NewLabel("<key")],
        [{markup: markup, "link": "javascript:alert(1)//.png"}],
        name=markup,
        instructions=f"**Bold** {markup} [link](javascript:alert(1)) [fine](https://example.org)",
    )
    client = open_hit(project).client
    for url in (
        reverse("work:home"),
        *(reverse(n, args=[project.pk]) for n in ("work:guide", "work:hit")),
    ):
        response = client.get(url)
        assert "<img src=x" not in response.text
        assert "&lt;img src=x" in response.text
        assert "default-src 'self'" in response["Content-Security-Policy"]
        assert "unsafe" not in response["Content-Security-Policy"]
    assert "<strong>Bold</strong>" in response.text
    assert '<a href="https://example.org"' in response.text
    assert '="javascript:' not in response.text


def test_the_page_gives_away_no_gold_hidden_column_or_file_name():
    rows = [{"image": picture(), "truth": "a-hidden-value"} for _ in range(4)]
    project = running(rows=rows, hidden=["truth"], hit_size=4)
    gold = Question.objects.of(project).get(number=0)
    decisions.set_gold(project, project.owner, {gold.pk: {"label": project.labels.find_id("Cat")}})
    page = open_hit(setup.update(project, project.owner, gold_rate=0.5))
    assert gold.number in Hit.objects.get().questions
    for secret in "a-hidden-value", "original-", "stored-name", "gold":
        assert secret not in page.html
    sections = re.findall(r'<section class="question".*?</section>', page.html, re.DOTALL)
    unnumbered = {re.sub(r'[0-9a-f]{16}|Question \d| loading="lazy"', "", s) for s in sections}
    assert len(unnumbered) == 1


@pytest.mark.parametrize(
    ("columns", "order", "paired"),
    [
        (["first", "second"], ["first", "second"], True),
        (
            ["name_a", "price_a", "name_b", "price_b"],
            ["name a", "name b", "price a", "price b"],
            True,
        ),
        (["title", "right", "left"], ["title", "left", "right"], True),
        (["title", "body", "author"], ["title", "body", "author"], False),
    ],
)
def test_pairs_of_columns_stand_side_by_side(columns, order, paired):
    html = open_hit(running(rows=[dict.fromkeys(columns, "text")])).html
    assert re.findall(r"<figcaption[^>]*>(.*?)<", html) == order
    assert ("parts paired" in html) == paired


def test_nobody_reaches_a_project_or_a_hit_that_is_not_theirs():
    project = running()
    page = open_hit(project)
    colleague, outsider = (
        open_hit(project, "worker-2").client,
        open_hit(running(), "worker-3").client,
    )
    for client in colleague, outsider:
        assert client.get(page.action).status_code == 404
        assert client.post(page.action, {"return": "1"}).status_code == 404
    for route in "work:hit", "work:guide", "work:labels":
        assert outsider.get(reverse(route, args=[project.pk])).status_code == 404
    rival = signed_in(User.objects.create_user("requester-2", is_staff=True))
    for route in "work:preview", "work:audit":
        for client in colleague, rival:
            assert client.get(reverse(route, args=[project.pk])).status_code == 404
    assert Client().get(page.action).url.startswith(reverse("accounts:sign-in"))


def test_a_worker_who_is_blocked_in_mid_hit_finishes_it_and_is_told_the_truth():
    project = running()
    page = open_hit(project)
    members.change(project.workers.get(), project.owner, blocked=True)
    assert page.keys[0] in page.client.get(page.action).text
    assert page.client.get(reverse("work:guide", args=[project.pk])).status_code == 200
    after = page.submit("Cat", "Cat", "Cat").text
    assert "Every answer in that HIT was kept" in after
    assert "The requester has ended your work" in after


def test_a_worker_is_told_why_answers_in_another_hit_were_not_kept():
    project = running()
    lapsed = open_hit(project)
    expire_hits()
    late = HitPage(lapsed.client, project)
    expire_hits()
    newest = HitPage(lapsed.client, project)
    assert "Only the latest HIT" in lapsed.client.get(lapsed.action, follow=True).text
    assert "Only the latest HIT" in lapsed.submit("Dog").text
    assert "every answer was kept" in late.submit("Cat", "Cat", "Cat").text
    assert "already answered or skipped the same questions" in newest.submit("Dog").text
    assert answers(project) == ["Cat"] * 3


def test_a_preview_shows_only_questions_that_workers_can_get(client):
    project = running()
    withdrawn, overruled, _ = Question.objects.order_by("number")
    decisions.withdraw(project, project.owner, withdrawn)
    decisions.overrule(project, project.owner, overruled, {"label": project.labels.ids[0]})
    client.force_login(project.owner)
    assert HitPage(client, project, "work:preview").keys == ["p2"]


def test_a_blocked_worker_no_longer_sees_a_hit_that_is_past_its_time():
    project = running()
    page = open_hit(project)
    members.change(project.workers.get(), project.owner, blocked=True)
    expire_hits()
    assert "Text " not in page.client.get(page.action, follow=True).text
    assert "Text " not in page.submit().text


def test_a_preview_is_the_real_page_and_saves_nothing(client):
    project = running()
    client.force_login(project.owner)
    assert "Nothing was saved" in HitPage(client, project, "work:preview").submit("Cat").text
    assert not Hit.objects.exists()


def test_an_audit_is_labelled_in_the_same_page_and_buys_no_answer(client):
    project = running()
    audits.draw(project, project.owner, 2)
    client.force_login(project.owner)
    assert "Nothing is left" in HitPage(client, project, "work:audit").submit("Dog", "skip").text
    labelled = project.audit_labels.values_list("values", "skipped").order_by("skipped")
    assert list(labelled) == [({"label": project.labels.find_id("Dog")}, False), (None, True)]
    assert answers(project) == []


def test_the_pages_run_no_more_queries_for_a_larger_hit():
    def queries(size):
        rows = [{"image": picture()} for _ in range(3 * size)]
        page = open_hit(running(rows=rows, hit_size=size), f"worker-{size}")
        with CaptureQueriesContext(connection) as captured:
            page.submit(*["Cat"] * size)
            page.client.get(reverse("work:home"))
        return len(captured)

    assert queries(12) == queries(2)


@pytest.mark.parametrize("page", ["work:hit", "work:submit"])
def test_an_id_too_large_for_the_database_is_not_found(client, worker, page):
    client.force_login(worker.user)
    assert client.get(reverse(page, args=[10**30])).status_code == 404
