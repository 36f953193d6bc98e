"""A project is not left to content that cannot be read, nor to vectors from two models."""

import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from crowdplatform import extras
from crowdplatform.learning import encoding, progress
from crowdplatform.learning.encoders import PICTURE_MODEL, pretrained
from crowdplatform.learning.models import Encoding
from crowdplatform.projects.lifecycle import setup
from crowdplatform.results.refit import refitting, summary
from tests import factories
from tests.api.client import Api, file
from tests.exchange.files import image
from tests.learning.scenes import catch_up, headlines, learning, topic
from tests.work.scenes import signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr(pretrained, "is_installed", lambda: False)


def test_pictures_that_cannot_be_read_do_not_start_on_a_small_budget(requester, no_extra):
    project = learning(requester, 0, budget=2, price=1)
    Api.of(requester, project).import_files(*(file(f"{n}.jpg", image()) for n in range(3)))
    with pytest.raises(ValidationError, match=r"Raise the budget to 3\.00.* -m pip install"):
        setup.start(project, requester)
    page = signed_in(requester).get(reverse("admin:projects_project_change", args=[project.pk]))
    assert "The rest would get no result" in page.text
    assert setup.start(setup.update(project, requester, budget=3), requester).state == "running"


@pytest.mark.parametrize(
    ("encoder", "reason"), [("vectors", "no vector"), (PICTURE_MODEL, "pretrained model")]
)
def test_nor_does_text_with_an_encoder_that_gives_nothing(requester, no_extra, encoder, reason):
    project = setup.pause(learning(requester, 5, budget=2, price=1), requester)
    assert setup.problems(project) == []
    assert reason in setup.problems(setup.update(project, requester, encoder=encoder))[0]


def test_the_new_project_form_says_so_at_once(requester, no_extra):
    client = signed_in(requester)
    page = client.get(reverse("admin:projects_project_add")).text
    assert "This site cannot learn from pictures yet." in page
    assert f"{sys.executable} -m pip install" in page
    quote = client.get(reverse("admin:quote"), {"budget": 8, "price": 1, "r_min": 1})
    assert quote.json()["text"].startswith("This buys 8 answers")


@pytest.mark.parametrize("extra", extras.REQUIREMENTS)
def test_the_remedy_gives_this_python_what_the_extra_needs(extra):
    declared = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    wanted = declared["project"]["optional-dependencies"][extra]
    command = shlex.split(extras.install_command(extra))
    assert sys.executable in command
    assert command[-len(wanted) :] == wanted


@pytest.mark.pretrained
def test_vectors_of_an_unrecorded_revision_are_not_mixed_with_new_ones(requester):
    project = catch_up(learning(requester, 3, encoder="sentence-transformers/all-MiniLM-L6-v2"))
    revision, key = progress.read(project).revision, Encoding.objects.get().key
    assert len(revision) == 40
    factories.add_questions(project, headlines(1, 3))
    assert (catch_up(project).encoding.key, progress.read(project).encoded) == (key, 4)
    Encoding.objects.update(revision="")
    factories.add_questions(project, headlines(1, 4))
    remade = catch_up(project).encoding
    assert (remade.key != key, remade.revision, remade.vector_count) == (True, revision, 5)


def test_content_still_decides_where_encoding_came_after_the_finish(requester):
    project = learning(requester, budget=60, price=1)
    for name in ("first", "second", "third"):
        factories.work(factories.worker(project, name), topic, hits=1)
    refitting.refit(project.pk)
    assert encoding.due().get().state == "finished"
    assert summary.read(catch_up(project)).decided_by["content"] >= 100
