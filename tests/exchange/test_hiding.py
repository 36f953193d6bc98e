"""A column that could give the answer away is hidden until the requester shows it."""

import io
import json

import openpyxl
import pytest

from tests.api.client import Api
from tests.exchange.files import load


def shown(project):
    project.refresh_from_db()
    return [column["name"] for column in project.columns if not column["hidden"]]


@pytest.mark.parametrize("way", ["file", "api"])
@pytest.mark.parametrize(
    "telling",
    [
        {"winner": "model_b"},
        {"sort": 3},
        {"spam": 0},
        {"checked": True},
        {"model_score": 17.25},
        {"job": 1, "job-metadata": {"class-name": "other", "type": "groundtruth/text"}},
    ],
    ids=lambda telling: next(iter(telling)),
)
def test_it_is_hidden_on_every_way_in(empty, way, telling):
    data = {"source": "Came late", "shop": "North", "price": "12.50", "year": 2024, **telling}
    if way == "file":
        load(empty, {"q.jsonl": json.dumps(data)})
    else:
        Api.of(empty.owner, empty).post("questions/", [{"data": data}], 201)
    assert shown(empty) == ["source", "shop", "price", "year"]


def test_numbers_are_shown_where_they_are_all_that_there_is(empty):
    load(empty, "id,first,second\na,3,5\nb,1,0\n")
    assert shown(empty) == ["first", "second"]


def test_a_column_that_excel_hides_is_hidden_unless_it_is_chosen(empty):
    book = openpyxl.Workbook()
    for row in (["id", "text", "mine", "theirs", "shop"], [1, "Soup", "Bad one", "Fine", "North"]):
        book.active.append(row)
    book.active.column_dimensions.group("C", "D", hidden=True)
    book.save(file := io.BytesIO())
    load(empty, {"q.xlsx": file.getvalue()}, roles={"theirs": "shown"})
    assert shown(empty) == ["text", "theirs", "shop"]
