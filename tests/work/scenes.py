"""Small running projects for the tests of the workers' pages."""

import io
import re

from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse
from PIL import Image

from crowdplatform.accounts.models import User
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Media, Question
from taxonomy.building import NewLabel
from tests import factories

PETS = ["Cat", "Dog", "Rabbit"]
TREE = [
    NewLabel("Animal"),
    NewLabel("Dog", 0),
    NewLabel("Beagle", 1, "A small hound with long ears."),
    NewLabel("German shepherd", 1, synonyms=["Alsatian"]),
    NewLabel("Other", 0),
    NewLabel("Plant"),
    NewLabel("Other", 5),
    NewLabel("Édelweiss", 5),
]


def picture():
    file = io.BytesIO()
    Image.new("RGB", (80, 60), "teal").save(file, "PNG")
    return ("image/png", file.getvalue())


def running(labels=PETS, rows=3, hidden=(), **settings):
    """A row maps each column to a text, or to an upload as (content type, bytes)."""
    owner, _ = User.objects.get_or_create(username="requester", is_staff=True)
    if isinstance(rows, int):
        rows = [{"text": f"Text {number}"} for number in range(rows)]
    data = [{column: _cell(value) for column, value in row.items()} for row in rows]
    settings = {"gold_rate": 0, "hit_size": 10} | settings
    project = factories.project(owner, labels, data, **settings)
    for number, row in enumerate(rows):
        media = {c: _store(project, *value) for c, value in row.items() if isinstance(value, tuple)}
        Question.objects.of(project).filter(number=number).update(media=media)
    return setup.set_columns(project, owner, [{"name": name, "hidden": True} for name in hidden])


def _cell(value):
    return value if isinstance(value, str) else f"original-name.{value[0].partition('/')[2]}"


def _store(project, content_type, content):
    file = ContentFile(content, "stored-name")
    return Media.objects.create(
        project=project, name="original-name", file=file, content_type=content_type
    ).pk


def joined(project, name="worker-1"):
    return factories.worker(project, name)


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def answers(project):
    """The labels given, in the order of the questions on the page."""
    given = Answer.objects.filter(project=project).order_by("number")
    return [project.labels.shown(answer.values["label"]) for answer in given]


class HitPage:
    """A HIT as a browser without JavaScript sees it."""

    def __init__(self, client, project, route="work:hit"):
        self.client, self.project = client, project
        self.html = client.get(reverse(route, args=[project.pk])).text
        self.keys = re.findall(r'data-key="(\w+)"', self.html)
        self.action = re.search(r'id="hit" method="post" action="([^"]+)"', self.html)[1]

    def submit(self, *names, **fields):
        """Each name is a label, `skip` or `flag`. Other fields list a value for each question."""
        passes = [name if name in ("skip", "flag") else "" for name in names]
        ids = ["" if name in passes else self.project.labels.find_id(name) for name in names]
        inputs = {"label": "label.label", "typed": "typed.label"}
        posted = {
            f"{inputs.get(field, field)}-{key}": value
            for field, values in ({"label": ids, "pass": passes} | fields).items()
            for key, value in zip(self.keys, values, strict=False)
        }
        return self.client.post(self.action, posted, follow=True)
