"""Every route in the URL table, and a project in which each has something to show."""

import re
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import URLResolver, get_resolver

from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.surveying import uploads
from crowdplatform.projects.access import rule
from crowdplatform.projects.models import Hit, Media, Question
from crowdplatform.projects.people import members
from tests import factories
from tests.api import scene

_PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
_GROUP = re.compile(r"\(\?P(<\w+>)[^)]*\)")


class Route(NamedTuple):
    #: Such as `/hits/<int:hit_id>/`.
    pattern: str
    name: str | None
    view: object

    @property
    def access(self):
        return rule.declared_by(self.view)

    @property
    def is_api(self):
        return hasattr(self.view, "cls")


def walk(patterns, prefix="/"):
    for entry in patterns:
        pattern = prefix + re.sub(r"[\\^$]", "", _GROUP.sub(r"\1", str(entry.pattern)))
        if isinstance(entry, URLResolver):
            yield from walk(entry.url_patterns, pattern)
        else:
            yield Route(pattern, entry.name, entry.callback)


ROUTES = list(walk(get_resolver().url_patterns))


class Scene:
    def __init__(self, owner):
        made = scene.build(owner)
        self.project = project = made.project
        self.manager = factories.user("manager", is_staff=True)
        factories.share(project, owner, [self.manager])
        self.hit = Hit.objects.get(pk=made.ids["hit_id"])
        file = default_storage.save("picture.png", ContentFile(b"picture"))
        media = Media.objects.create(project=project, file=file, content_type="image/png")
        #: A value for each parameter of any route. Add yours here.
        self.ids = made.ids | {
            "app_label": "projects",
            "format": "csv",
            "key": self.hit.keys[0],
            "media_id": media.pk,
            "sample_file": "messages.csv",
            "position": 0,
            "secret": members.invite(project, owner).secret,
            "token": "expired",
            "upload_id": uploads.keep(owner, [Source.from_bytes("a.csv", b"text\nOne\n")]).pk,
            "uidb64": "MQ",
            "user_id": self.manager.pk,
        }

    def address(self, route):
        ids = self.ids
        if "<int:question_id>" in route.pattern:  # The API goes by a question's name.
            question = Question.objects.get(project=self.project, name=ids["question_id"])
            ids = ids | {"question_id": question.pk}
        return _PARAMETER.sub(lambda match: str(ids[match[1]]), route.pattern)
