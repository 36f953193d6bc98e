"""A study that is set up in the admin and on the stand-in, and participants who take it."""

import html
import re
from decimal import Decimal

from django.test import Client
from django.urls import reverse

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Question
from crowdplatform.projects.questions import decisions
from tests import factories
from tests.console.page_forms import press
from tests.panel.prolific import Study
from tests.work.scenes import HitPage, signed_in

CONSENT = "We keep your **answers**."
ACTIONS = ("AUTOMATICALLY_APPROVE", "FIXED_SCREEN_OUT_PAYMENT", "REQUEST_RETURN")


def publish(project, **terms):
    """Make a panel link, and copy it and its codes from the page into a study."""
    client = signed_in(project.owner)
    page = client.get(reverse("admin:invitations", args=[project.pk]))
    page = press(client, page, "Make a link", audience="panel", **terms).text
    link = html.unescape(re.search(r'"(http[^"]+PROLIFIC_PID[^"]+)"', page)[1])
    codes = re.findall(r"<td><code>(\w+)</code>", page)[:3]
    return Study(link, dict(zip(codes, ACTIONS, strict=True)), Decimal(terms.get("reward", 0)))


def add_quiz(project):
    """Of one question, whose answer is Cat."""
    gold = {Question.objects.of(project).first().pk: factories.value(project, "Cat")}
    decisions.set_gold(project, project.owner, gold)
    setup.update(project, project.owner, quiz_size=1)


class Participant:
    """A browser without JavaScript, which the stand-in sends to the study."""

    def __init__(self, project, study, participant=None, submission=None):
        self.project, self.study, self.client = project, study, Client()
        self.submission = submission or study.start(participant)
        link = study.link_for(self.submission)
        self.welcome = self.client.get(link)
        shown = re.search(r'name="participant" value="(\w+)"', self.welcome.text)[1]
        self.page = self.client.post(link, {"participant": shown}, follow=True)

    @property
    def text(self):
        return re.sub(r"<[^>]+>", "", self.page.text)

    @property
    def codes_shown(self):
        return [code for code in self.study.actions if code in self.page.text]

    def reload(self):
        self.page = self.client.get(reverse("work:hit", args=[self.project.pk]), follow=True)
        return self

    def press(self, button):
        self.page = press(self.client, self.page, button)
        return self

    def answer(self, *labels):
        """One HIT; by default all of it, with Cat."""
        self.page = HitPage(self.client, self.project).submit(*labels or ["Cat"] * 99)
        return self

    def go_back(self):
        """Follow the page's link to Prolific, and return the submission's status there."""
        link = re.search(r'href="([^"]+)" rel="noreferrer"', self.page.text)[1]
        return self.study.complete(self.submission, html.unescape(link))
