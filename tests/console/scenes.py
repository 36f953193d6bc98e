"""Projects with something on every page, and the means to look at those pages."""

import html
import re
from decimal import Decimal

from django.apps import apps
from django.urls import URLPattern, reverse
from django.utils.html import strip_tags

from crowdplatform.console import urls
from crowdplatform.console.review import bulk
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.results import bulk_edits
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits, intake
from tests import factories

_PATTERNS = [*urls.project_pages, *bulk.urlpatterns]
#: Each route of a project, with the names of the ids that it takes after the project's.
ROUTES = {
    route.name: list(route.pattern.regex.groupindex)
    for route in _PATTERNS
    if isinstance(route, URLPattern)
} | {"imports": [], "downloads": [], "fields": [], "labels": [], "webhooks": []}
BUTTONS = {
    route.name
    for route in _PATTERNS
    if isinstance(route, URLPattern) and route.callback.view_class.http_method_names == ["post"]
}
#: Where there is no classifier, its download leads back to the Learning page.
PAGES = [name for name in ROUTES if name not in {*BUTTONS, "download-classifier"}]


def url(page, project, /, *ids, **query):
    return reverse(f"admin:{page}", args=[project.pk, *ids], query=query)


def words(response):
    """The page's main part as it reads."""
    assert response.status_code == 200
    main = response.text.partition("<main")[2].partition(">")[2]
    return " ".join(html.unescape(strip_tags(main.replace("<", " <"))).split())


def question(project, name):
    return Question.objects.get(project=project, name=name)


def refit(project):
    refitting.refit(project.pk)
    project.refresh_from_db()


def answer_all(project, name, label):
    """A new worker answers all that they are offered."""
    worker = factories.worker(project, name)
    factories.work(worker, label)
    worker.refresh_from_db()
    project.refresh_from_db()
    return worker


def facts():
    """Every row that a page of the console could change."""
    labels = ("projects", "taxonomy", "accounts")
    models = [model for app in labels for model in apps.get_app_config(app).get_models(True)]
    return {model: list(model.objects.order_by("pk").values_list()) for model in models}


class Busy:
    """A running project with answers, gold, a flag, an audit, payouts, links and a colleague.

    `text` goes into every name and text that a user chooses.
    """

    def __init__(self, owner, questions=6, workers=3, text="", **settings):
        yes, no = f"yes{text}", f"no{text}"
        rows = [{f"text{text}": f"Text {n}{text}", "secret": f"S{text}"} for n in range(questions)]
        defaults = {
            "name": f"Busy{text}",
            "instructions": f"Look closely.{text}",
            "budget": Decimal(10_000),
            "hit_size": questions,
            "gold_rate": 0,
        }
        project = factories.project(owner, [yes, no], rows, **defaults | settings)
        setup.set_columns(project, owner, [{"name": "secret", "hidden": True}])
        Question.objects.filter(project=project, number=0).update(name=f"q0{text}")
        self.question = question(project, f"q0{text}")

        self.invitation = members.invite(project, owner, for_panel=True, completion_code=f"C{text}")
        crowd = [
            members.enrol(project, f"worker-{n}{text}", invitation=self.invitation)
            for n in range(workers + 1)
        ]
        for worker in crowd[1:]:
            members.invite(project, owner)
            is_careful = worker != crowd[-1]
            factories.work(worker, lambda q, c=is_careful: yes if c and q.number % 3 else no)
            factories.pay(project, owner, f"key-{worker.pk}", {worker.pk: Decimal(1)})
            refit(project)
        hit = factories.next_hit(crowd[0])
        flag = intake.Response(None, flagged=True, note=f"Broken{text}")
        intake.submit(hit, dict.fromkeys(hit.keys, flag))

        decisions.set_gold(
            project, owner, {question(project, "q1").pk: factories.value(project, yes)}
        )
        audits.draw(project, owner, questions)
        factories.submit(audits.next_hit(project, owner), yes)
        self.worker = members.change(crowd[-1], owner, always_serve=True)
        self.colleague = factories.user(f"colleague-{project.pk}{text}", is_staff=True)
        factories.share(project, owner, [self.colleague])
        refit(project)
        self.project, self.edits = project, {"mend_id": 0, "edit_id": 0}

    def add_edits(self):
        """Add a split and a bulk edit, neither of which changes anything, for Undo's addresses."""
        project, field = self.project, self.project.main_field
        mend = project.mends.create(kind="split", records=[], others=[], changes=[], revision=0)
        edit = bulk_edits.start(project, project.owner, "overrule", [0], field, shown={})
        self.edits = {"mend_id": mend.pk, "edit_id": edit.pk}

    def url(self, route, under=None):
        """With this project's ids, under its own address or another project's."""
        ids = {
            "question_id": self.question.pk,
            "worker_id": self.worker.pk,
            "invitation_id": self.invitation.pk,
            "payout_id": self.project.payouts.first().pk,
            "user_id": self.colleague.pk,
        } | self.edits
        return url(route, under or self.project, *(ids[name] for name in ROUTES[route]))

    def form(self):
        """Fields that every button and form would act on."""
        return {
            "name": self.project.name,
            "budget": "20000",
            "role": "withdrawn",
            "change": "block",
            "question": f"{self.question.pk}:{self.project.labels.ids[0]}",
            "worker": self.worker.pk,
            "size": "5",
            "audience": "team",
            "days": "3",
            "username": "other-requester",
        }


def values_of(response, field):
    """What the boxes or hidden fields of this name would send."""
    return [html.unescape(v) for v in re.findall(rf'name="{field}" value="([^"]*)"', response.text)]
