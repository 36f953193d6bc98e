"""Files that other programs wrote, with made-up content, kept byte for byte in `exported/`.

They come from LibreOffice 7.4.7 and Label Studio 1.23.2.
"""

from pathlib import Path

import pytest

from crowdplatform.projects.models import Question
from crowdplatform.projects.questions import content
from tests.exchange.files import load
from tests.exchange.test_into_fields import FULL, answers, form  # noqa: F401

EXPORTED = Path(__file__).with_name("exported")
COLUMNS = ("text", "price", "share", "day", "sum", "new")


def file(name):
    return {name: (EXPORTED / name).read_bytes()}


@pytest.mark.parametrize("name", ["libreoffice.xlsx", "libreoffice.csv"])
def test_a_spreadsheets_cells_are_read_as_it_shows_them(empty, name):
    load(empty, file(name))
    assert [[q.name, *map(q.data.get, COLUMNS)] for q in Question.objects.order_by("number")] == [
        ["007", 'Crème, "brûlée"\nfor two', "$19.90", "12.50%", "2024-02-01", "3", "TRUE"],
        ["008", "日本", "$1,200.00", "80.00%", "2024-12-31", "0.25", "FALSE"],
    ]


@pytest.mark.parametrize("ending", [".json", "-min.json", ".csv"])
def test_label_studios_choices_tags_ratings_and_comments_find_their_fields(form, ending):  # noqa: F811
    load(form, file(f"label-studio{ending}"), "answers")
    assert sorted(answers(form), key=lambda answer: answer["stars"]) == [
        {"verdict": "drop", "topics": ["price"], "stars": 1, "why": "Rude.\nShort, too."},
        {"verdict": "drop", "topics": [], "stars": 2},
        FULL,
        {"verdict": "keep", "topics": ["food"], "stars": 5},
    ]
    brought = Question.objects.filter(number__gte=2).order_by("number")
    assert [[part.text for part in content.parts(form, question)] for question in brought] == [
        ['The café\'s soup was "fine", and cheap.'],
        ["Too dear.\nNever again."],
        ["We came on a Tuesday."],
        ["Nobody has read this one."],
    ]
