"""Marks are measured in one frame, and must fit it on every way in."""

import base64
import json

import pytest
from django.core.exceptions import ValidationError
from PIL import Image

from crowdplatform.projects.fields import values
from crowdplatform.projects.models import Media, Question
from crowdplatform.projects.questions import decisions, pictures
from tests import factories
from tests.exchange.files import attempt, image, load
from tests.marks.scenes import box, boxes_field, empty, span, spans_field, turned


def make_gold(project, marks):
    project.refresh_from_db()
    gold = values.clean(project, {project.main_field.key: marks})
    decisions.set_gold(project, project.owner, {Question.objects.get().pk: gold})


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", [3, 6])
def test_the_stored_size_is_that_of_the_picture_that_workers_see(requester, format, orientation):
    load(empty(requester, boxes_field()), {f"a.{format}": turned((64, 32), orientation, format)})
    media = Media.objects.get()
    upright = (32, 64) if orientation == 6 else (64, 32)
    assert (media.width, media.height) == Image.open(media.file).size == upright


def test_a_large_photo_keeps_its_own_pixels_though_workers_get_fewer(requester):
    project = empty(requester, boxes_field())
    load(project, {"a.jpg": turned((9000, 90))})
    assert Image.open(Media.objects.get().file).height == 4096
    make_gold(project, [box(0, 8000, 90, 1000)])
    with pytest.raises(ValidationError, match=r"'pets'.*90 × 9000"):
        make_gold(project, [box(0, 8000, 91, 1000)])


def test_a_picture_from_an_earlier_release_is_measured_once(requester):
    load(empty(requester, boxes_field()), {"a.jpg": turned((9000, 90))})
    Media.objects.update(width=None, height=None)
    media = Media.objects.get()
    assert pictures.sizes([media.pk]) == {media.pk: (90, 9000)}
    media.original.storage.delete(media.original.name)
    assert pictures.sizes([media.pk]) == {media.pk: (90, 9000)}


def test_an_embedded_picture_has_edges_and_one_at_a_url_has_none(requester):
    project = empty(requester, boxes_field())
    embedded = "data:image/jpeg;base64," + base64.b64encode(image((40, 30))).decode()
    factories.add_questions(project, [{"file": embedded}])
    with pytest.raises(ValidationError, match="40 × 30"):
        make_gold(project, [box(0, 0, 500, 500)])
    Question.objects.update(data={"file": "https://example.com/a.jpg"})
    make_gold(project, [box(0, 0, 500, 500)])
    assert Question.objects.get().role == "gold"


@pytest.mark.parametrize(("end", "added"), [(3, 1), (4, 0)])
def test_gold_that_comes_with_its_question_must_fit_it(requester, end, added):
    row = json.dumps({"id": "a", "text": "😀ab", "gold": [span(1, end)]})
    job = attempt(empty(requester, spans_field()), {"questions.jsonl": row})
    assert Question.objects.filter(role="gold").count() == added
    assert ("outside the text" in job.error) is not bool(added)
