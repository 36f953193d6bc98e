"""Pages and files that must say just what is so."""

import io
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.urls import reverse

from crowdplatform.accounts.models import User
from crowdplatform.console.parts import figures
from crowdplatform.exchange.importing import adding
from crowdplatform.ops.database import first_start
from crowdplatform.projects.models import Media, Project, Question
from crowdplatform.projects.people import members, sharing
from crowdplatform.projects.questions import decisions
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api
from tests.console.page_forms import press
from tests.console.scenes import answer_all, refit, url, values_of, words
from tests.work import scenes

ROOT = Path(__file__).parents[2]


@pytest.mark.django_db
def test_the_manuals_command_for_a_token_names_the_account_that_a_new_site_has():
    first_start.new_account("admin", "runs the site")
    pages = [ROOT / "docs/api.md", *ROOT.glob("examples/*.py")]
    commands = [line for page in pages for line in page.read_text().split("$(crowdplatform ")[1:]]
    assert commands
    for command in commands:
        assert call_command(*command.partition(")")[0].split(), stdout=io.StringIO())


def test_an_audit_of_every_result_is_called_exact(console, project):
    answer_all(project, "only", "yes")
    refit(project)
    audits.draw(project, project.owner, 10)
    while hit := audits.next_hit(project, project.owner):
        factories.submit(hit, lambda question: "no" if question.number < 2 else "yes")
    refit(project)
    said = {
        "dashboard": "80% Exact",
        "audit": "80.0% The figure is exact",
        "report": "80.0% exactly",
    }
    for page, sentence in said.items():
        text = words(console.get(url(page, project)))
        assert sentence in text
        assert "% to 80" not in text


def test_more_is_offered_to_audit_only_while_something_is_left_to_draw(console, project):
    def offer():
        text = words(console.get(url("audit", project)))
        headings = ["Start an audit", "Narrow the interval", "Draw more", "Nothing is left to draw"]
        return [each for each in headings if each in text], "Draw and label" in text

    def audit(size):
        audits.draw(project, project.owner, size)
        while hit := audits.next_hit(project, project.owner):
            factories.submit(hit, "yes")
        refit(project)

    answer_all(project, "only", "yes")
    refit(project)
    assert offer() == (["Start an audit"], True)
    audit(6)
    assert offer() == (["Narrow the interval"], True)
    # A question that is decided after it joined the audit can still be drawn.
    for question in Question.objects.of(project):
        decisions.overrule(project, project.owner, question, {"label": project.labels.ids[0]})
    refit(project)
    assert offer() == (["Narrow the interval"], True)
    audit(4)
    assert offer() == (["Nothing is left to draw"], False)
    adding.add_questions(project, project.owner, [("late", {"text": "It has no answer yet."})])
    refit(project)
    assert offer() == (["Draw more"], True)


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [(0.7, 0.8, "70% to 80%"), (0.778, 0.783, "77.8% to 78.3%"), (0.78, 0.78, "")],
)
def test_an_interval_has_the_digits_that_tell_its_ends_apart(low, high, text):
    assert figures.interval(SimpleNamespace(low=low, high=high)).split() == text.split()


def test_an_heir_who_was_a_colleague_is_listed_once(client, project, other_requester):
    sharing.set_role(project, project.owner, other_requester, sharing.Colleague.REVIEWER)
    members.remove_user(project.owner, other_requester)
    client.force_login(other_requester)
    assert words(client.get(url("sharing", project))).count("other-requester") == 1
    assert not Project.objects.get().reviewers.exists()


@pytest.mark.parametrize(
    ("change", "badge"),
    [({"is_active": False}, "Locked"), ({"is_staff": False}, "No longer a requester")],
)
def test_sharing_marks_a_colleague_who_cannot_get_in(
    console, project, other_requester, change, badge
):
    factories.share(project, project.owner, [other_requester])
    assert badge not in words(console.get(url("sharing", project)))
    User.objects.filter(pk=other_requester.pk).update(**change)
    assert f"other-requester {badge}" in words(console.get(url("sharing", project)))


def test_a_reload_does_not_show_a_new_token_again(console):
    made = press(console, console.get(reverse("admin:tokens")), "Make a token")
    assert Api(secret := made.context["secret"]).get("me/")["username"] == "requester"
    assert made.request["REQUEST_METHOD"] == "GET"
    assert secret not in console.get(made.request["PATH_INFO"]).text


def test_searching_workers_keeps_the_filter_and_the_order(console, project, worker):
    page = console.get(url("workers", project, status="Active", order="name", q="w", page=1))
    kept = [values_of(page, name) for name in ("status", "order", "page")]
    assert kept == [["Active"], ["name"], []]


@pytest.mark.django_db
def test_no_name_in_the_zip_of_media_has_a_control_character():
    project = scenes.running(rows=[{"image": scenes.picture()} for _ in range(3)])
    for media, name in zip(
        Media.objects.all(), ["a\x1b\n.png", "a\u202e\t.png", "é.png"], strict=True
    ):
        Media.objects.filter(pk=media.pk).update(name=name, digest=name.encode().hex())
    content = Api.of(project.owner, project).download("media.zip")
    names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    assert names == ["a__~611b0a2e.png", "a__~61e280ae.png", "é.png"]
