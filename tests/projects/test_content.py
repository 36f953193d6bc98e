import pytest

from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions.content import Part, parts


def shown(name, value, kind="auto", media=None):
    project = Project(columns=[{"name": name, "hidden": False, "kind": kind}])
    return parts(project, Question(data={name: value}, media=media or {}))


@pytest.mark.parametrize(
    ("name", "value", "kind", "expected"),
    [
        ("x", "https://example.org/a.JPG?size=2", "auto", "image"),
        ("x", "https://example.org/a.mp3", "auto", "audio"),
        ("x", "https://example.org/page", "auto", "text"),
        ("image_url", "https://example.org/photos/12", "auto", "image"),
        ("x", "https://example.org/photos/12", "video", "video"),
        ("x", "https://example.org/a.jpg", "text", "text"),
        ("x", "See https://example.org/a.jpg", "auto", "text"),
        ("x", "javascript:alert(1)//.png", "image", "text"),
        ("x", "0", "auto", "text"),
    ],
)
def test_only_a_web_address_is_shown_as_media(name, value, kind, expected):
    assert shown(name, value, kind) == [Part(name, expected, value)]


def test_an_upload_is_shown_without_its_name():
    assert shown("file", "cats/1.webm", media={"file": 7}) == [Part("file", "video", "", 7)]


def test_hidden_columns_are_for_requesters_only():
    project = Project(columns=[{"name": "source", "hidden": True, "kind": "auto"}])
    question = Question(data={"source": "shop"})
    assert parts(project, question) == []
    assert parts(project, question, hidden=True) == [Part("source", "text", "shop")]
