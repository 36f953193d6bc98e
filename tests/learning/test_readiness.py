"""A project is not left to content that cannot be read, nor to vectors from two models."""

import sys

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from crowdplatform.learning.encoders import PICTURE_MODEL, pretrained
from crowdplatform.projects.lifecycle import setup
from tests.api.client import Api, file
from tests.exchange.files import image
from tests.learning.scenes import learning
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
    page = client.get(reverse("admin:without-data")).text
    assert "This site cannot learn from pictures yet." in page
    assert f"{sys.executable} -m pip install" in page
