import io

import pytest
from django.core.exceptions import ValidationError
from PIL import Image

from taxonomy import editing, examples
from taxonomy.merging import merge
from tests.taxonomy.trees import grow, id_of, photograph


def test_an_example_is_small_upright_and_without_metadata():
    picture = Image.open(io.BytesIO(examples.prepare(photograph((1280, 640)))))
    assert picture.size == (320, 640)
    assert not picture.getexif()


@pytest.mark.parametrize("content", [b"<svg/>", b"", photograph().getvalue()[:-30]])
def test_what_is_no_picture_is_refused(content):
    with pytest.raises(ValidationError, match="must be a picture"):
        examples.prepare(io.BytesIO(content))


def test_a_huge_picture_is_refused(monkeypatch):
    monkeypatch.setattr(examples, "MAX_PIXELS", 799)
    with pytest.raises(ValidationError, match="799 pixels"):
        examples.prepare(photograph())


def test_examples_follow_a_merge_and_go_with_their_label(db, django_capture_on_commit_callbacks):
    taxonomy = grow()
    pug, cat = id_of(taxonomy, "Pug"), id_of(taxonomy, "Cat")
    [example] = examples.attach(taxonomy, pug, [examples.prepare(photograph())])
    merge(taxonomy, pug, cat)
    example.refresh_from_db()
    assert example.label_id == cat
    assert example.file.storage.exists(example.file.name)
    with django_capture_on_commit_callbacks(execute=True):
        editing.delete(taxonomy, cat)
    assert not example.file.storage.exists(example.file.name)
