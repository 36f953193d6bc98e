import io
import json

import pandas
import pyarrow as pa
import pytest
from pyarrow import parquet

from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.uploads.source import BadFile
from crowdplatform.exchange.writers.parquet import write_parquet
from crowdplatform.projects.models import Question
from tests.api.client import Api
from tests.exchange.files import export, load, source
from tests.exchange.test_tables import rows

TURNS = [{"role": "user", "content": "Two\nUser: lines"}, {"role": "tool", "content": None}]


def saved(columns, **metadata):
    parquet.write_table(pa.table(columns, metadata=metadata), file := io.BytesIO())
    return file.getvalue()


def test_cells_are_spelt_as_those_of_json_are():
    content = saved(
        {
            "n": [7, None],
            "x": [0.5, float("nan")],
            "meta": [{"tags": ["a"]}, None],
            "text": ["é", "b"],
        }
    )
    assert rows(content, "a.parquet") == [
        {"n": "7", "x": "0.5", "meta.tags": '["a"]', "text": "é"},
        {"n": "", "x": "", "meta.tags": "", "text": "b"},
    ]


def test_hugging_faces_classes_go_by_name_and_embedded_files_are_noted():
    features = {"label": {"names": ["no", "yes"], "_type": "ClassLabel"}}
    columns = {"label": [1, -1], "image": [{"bytes": b"\xff", "path": "a.png"}] * 2}
    content = saved(columns, huggingface=json.dumps({"info": {"features": features}}))
    table = read_table(source("a.parquet", content))
    assert [row["label"] for row in table.sample] == ["yes", ""]
    assert table.notes == ["“image.bytes” holds files, and is left out."]


def test_a_damaged_file_is_refused():
    with pytest.raises(BadFile, match="not readable Parquet"):
        rows(saved({"a": [1]})[:-9], "a.parquet")


def test_a_structured_cell_is_the_same_on_every_way_in(empty):
    Api.of(empty.owner, empty).post("questions/", [{"id": "a", "data": {"messages": TURNS}}], 201)
    load(empty, {"q.jsonl": json.dumps({"id": "b", "messages": TURNS})})
    load(empty, {"q.parquet": saved({"id": ["c"], "messages": [TURNS]})})
    assert [question.data for question in Question.objects.all()] == [
        {"messages": json.dumps(TURNS)}
    ] * 3


def test_a_download_has_types(empty):
    load(empty, "id,text,size\n007,One,1500\n008,Two,\n")
    load(empty, "id,worker,label\n008,ann,no\n", "answers")
    frame = pandas.read_parquet(io.BytesIO(export(empty, "results", "parquet")))
    assert list(frame.question) == ["007", "008"]
    assert (frame.label[1], frame["size"][0], frame.confidence.dtype) == ("no", 1500, float)


def test_a_columns_type_fits_all_of_its_rows(monkeypatch):
    monkeypatch.setattr("crowdplatform.exchange.writers.parquet._GROUP_CHARACTERS", 1)
    given = [(None, 1, 1, []), (["a"], 2.5, "x", None)]
    table = parquet.read_table(io.BytesIO(b"".join(write_parquet("abcd", given))))
    assert table.to_pydict() == {
        "a": [None, ["a"]],
        "b": [1, 2.5],
        "c": ["1", "x"],
        "d": [[], None],
    }
