"""A table, however it was saved, is read as the same rows of text."""

import io
import json
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.answers import AnswerReader, GoldReader, PredictionReader
from crowdplatform.exchange.readers.questions import guess_roles
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.uploads.source import BadFile
from crowdplatform.exchange.writers import FORMATS, xlsx
from tests.exchange.files import source

CLEAN = "id,text\n1,café crème\n2,5 € – “cheap”\n"
ROWS = [{"id": "1", "text": "café crème"}, {"id": "2", "text": "5 € – “cheap”"}]


def rows(content, name="file.csv"):
    return [row for _, row in read_table(source(name, content))]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for cells in sheets:
        sheet = book.create_sheet()
        for row in cells:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def answers(content, reader=AnswerReader):
    return [answer[1:5] for answer in reader(read_table(source("file.csv", content)))]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id;text\n1;red, round\n", {"id": "1", "text": "red, round"}),
        ("id\ttext\n1\tred, round; ripe\n", {"id": "1", "text": "red, round; ripe"}),
        ("sku;colour\nA;red, round\n", {"sku": "A", "colour": "red, round"}),
        ("text\nred, round\n", {"text": "red, round"}),
        ("remark\nred, round\n", {"remark": "red, round"}),
        ("A list with no header.\n", {"text": "A list with no header."}),
        ('id,text\n1,"Yes" she said\n', {"id": "1", "text": '"Yes" she said'}),
        ('id,text\n1,a 19" screen\n', {"id": "1", "text": 'a 19" screen'}),
    ],
)
def test_separators_and_quotes_are_read_as_a_person_would(content, expected):
    assert rows(content) == [expected]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.csv", CLEAN.encode("utf-8-sig")),
        ("unicode.txt", CLEAN.replace(",", "\t").encode("utf-16")),
        ("windows.csv", CLEAN.replace("\n", "\r\n")),
        ("no-mark.csv", CLEAN.encode("utf-16-le")),
        ("mac.csv", CLEAN.replace("\n", "\r")),
        ("excel.csv", "sep=;\n" + CLEAN.replace(",", ";")),
        ("titled.csv", "Questions for May\n\n" + CLEAN.replace("\n2", "\n\n,\n2") + "\n\n"),
        ("padded.csv", CLEAN.replace(",", " , ").replace("\n", ",,\n")),
        (
            "book.xlsx",
            workbook(
                [["Notes"]],
                [["Title"], [], ["id", "text"], [1, "café crème"], [2.0, ROWS[1]["text"]]],
            ),
        ),
        ("array.json", json.dumps(ROWS, indent=1)),
        ("wrapped.json", json.dumps({"questions": ROWS})),
        ("lines.jsonl", "\n\n".join(map(json.dumps, ROWS))),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(name, content):
    assert rows(content, name) == ROWS


@pytest.mark.parametrize("text", ["é猫", "\x1b[0m", "<meta charset=cp1252> é", "~~|^é^|~~"])
def test_utf8_is_never_taken_for_another_encoding(text):
    assert rows(f"id,text\n1,{text}\n") == [{"id": "1", "text": text}]


def test_json_numbers_and_spreadsheet_cells_stay_as_they_were_seen():
    assert rows('[{"a": 1e5, "b": 9007199254740993, "c": {"d": null}}]', "x.json") == [
        {"a": "1e5", "b": "9007199254740993", "c.d": ""}
    ]
    cells = [["a", "b", "c"], [0.1 + 0.2, datetime(2024, 2, 1), True]]
    assert rows(workbook(cells), "x.xlsx") == [{"a": "0.3", "b": "2024-02-01", "c": "TRUE"}]


def test_json_records_may_straddle_the_reading_window():
    records = [{"id": str(n), "text": "é" * (n % 700)} for n in range(1500)]
    assert rows(json.dumps(records), "x.json") == records


def test_an_untidy_file_of_answers_reads_as_the_clean_one():
    untidy = (
        "Batch 4\n\n Task ; Worker ;ANSWER;Confidence\n1;w1;yes;0,8\n;;;\n1;w2; ;\n2;w1;no;80%\n"
        "3;w1;no;０．８\n"
    )
    assert answers(untidy) == [("1", "w1", "yes", 0.8), *((q, "w1", "no", 0.8) for q in "23")]


@pytest.mark.parametrize(
    "content",
    [
        "id,prediction,score\n1,no,0.8\n",
        "id,p(yes),p(no)\n1,0.2,0.8\n",
        "id,yes,no\n1,0.2,0.8\n",
        "id,label,prob_yes,prob_no\n1,no,0.2,0.8\n",
        '{"id": 1, "probabilities": {"yes": 0.2, "no": 0.8}}',
    ],
)
def test_predictions_come_with_a_label_or_with_probabilities(content):
    assert answers(content, PredictionReader) == [("1", "model", "no", 0.8)]


def test_gold_prefers_the_truth_to_another_label():
    assert answers("id,label,truth\n1,yes,no\n", GoldReader) == [("1", "gold", "no", None)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("item,a,b\n0,x,y\n", {"item": "id", "a": "shown", "b": "shown"}),
        ("question,label\nIs it red?,yes\n", {"question": "shown", "label": "hidden"}),
        ("id,question,Gold\n1,red,yes\n", {"id": "id", "question": "shown", "Gold": "gold"}),
    ],
)
def test_columns_that_give_the_label_away_are_not_shown(content, expected):
    assert guess_roles(read_table(source("file.csv", content))) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'id,text\n1,fine\n2,"open\n3,more\n', "row 3: A quote is opened"),
        ("a.csv", "id,text\n1,a\n2,b\n3,red, round\n", "row 4: “round” is in column 3"),
        ("a.csv", "id,text,Text\n1,a,b\n", "Two columns are called"),
        ("a.csv", "\n\n", "empty"),
        ("a.csv", "", "empty"),
        ("a.csv", bytes(range(256)), "not text"),
        ("a.csv", "text\n" + "x" * (limits.CELL_CHARACTERS + 1), "longer than"),
        ("a.csv", ",".join(f"c{n}" for n in range(limits.COLUMNS + 1)), "columns"),
        ("a.json", '[{"a": 1},\n{"a": }]', "Line 2 is not valid JSON"),
        ("a.json", '[{"a": 1},', "cut short"),
        ("a.json", '{"a":' * 5000 + "1" + "}" * 5000, "nested too deeply"),
        ("a.xlsx", b"PK\x03\x04 and no more", "not a readable .xlsx"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_table_is_refused_with_the_cause(name, content, message):
    with pytest.raises(BadFile, match=message):
        rows(content, name)


def test_a_confidence_out_of_range_names_its_row():
    with pytest.raises(BadFile, match="row 3: “80” is not a confidence"):
        answers("id,worker,label,confidence\n1,w,yes,1\n2,w,no,80\n")


TEXTS = st.text("a é猫,;\t|\"'\n=+-@1.<&_x\x1b", min_size=1).map(clean).filter(bool)


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_what_is_written_reads_back_unchanged(format, table):
    content = b"".join(FORMATS[format].write(["question", "label"], table))
    assert [tuple(row.values()) for row in rows(content, f"x.{format}")] == table


def test_a_workbook_continues_on_a_second_sheet(monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 3)
    table = [(f"q{n}", "yes") for n in range(5)]
    content = b"".join(xlsx.write_xlsx(["question", "label"], table))
    assert len(openpyxl.load_workbook(io.BytesIO(content)).worksheets) == 3
    assert [tuple(row.values()) for row in rows(content, "x.xlsx")] == table
