"""Tables with no header, odd quotes, other shapes of JSON, and workbooks as people keep them."""

import io
import json
from datetime import datetime, time

import openpyxl
import pytest

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from tests.exchange.files import source
from tests.exchange.test_tables import rows, workbook


def values(content, name="file.csv"):
    return [list(row.values()) for row in rows(content, name)]


def notes(content, name="file.csv"):
    return " ".join(read_table(source(name, content)).notes)


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.txt", ["apple", "pear"]),
        ("a.txt", ["Cheap, and it shows", '"Fine", he said', "No"]),
        ("a.txt", ["Hot, dry", "Cold, wet"]),
        ("a.csv", ["Cheap enough, and it shows", "Not at all", "Yes, yes, yes"]),
        ("a.csv", ["x.png", "y.png"]),
    ],
)
def test_each_line_of_a_plain_list_is_a_row(name, lines):
    assert rows("\n".join(lines), name) == [{"text": line} for line in lines]


@pytest.mark.parametrize(
    "content",
    [
        "1,apple\n2,pear\n",
        "r1,apple\nr2,pear\nr3,fig\n",
        "It fits.,up\nIt tore.,down\n",
        "a,up\nb,up",
    ],
)
def test_a_table_with_no_header_keeps_its_first_row(content):
    expected = [line.split(",") for line in content.split("\n") if line]
    assert values(content) == values(workbook(expected), "a.xlsx") == expected
    assert "no header" in notes(content)


@pytest.mark.parametrize("header", ["sku,2023", "0,1", "code,How was it?", "größe,farbe"])
def test_an_unfamiliar_header_is_still_a_header(header):
    assert list(rows(f"{header}\n17,It fits well.\n18,It tore at once.\n")[0]) == header.split(",")


def test_the_guess_about_a_header_can_be_overruled():
    table = read_table(source("a.csv", "apple\npear\n"), has_header=False)
    assert [row for _, row in table] == [{"text": "apple"}, {"text": "pear"}]


def test_short_rows_and_a_late_value_under_no_name_are_kept():
    assert values("one,two,three\na,b\nc,d,e\nf,g\n")[:2] == [["a", "b", ""], ["c", "d", "e"]]
    assert rows("id,text,\n" + "1,a,\n" * 99 + "2,b,late\n")[-1]["column 3"] == "late"


@pytest.mark.parametrize("text", ['say "hi, you" now', 'a 9" pan', 'he said "no"', 'C:\\dir "x" y'])
def test_quotes_escaped_with_a_backslash_are_read(text):
    content = 'id,text\n1,"{}"\n2,"plain"\n'.format(text.replace('"', '\\"'))
    assert values(content) == [["1", text], ["2", "plain"]]
    assert "backslash" in notes(content)


def test_a_backslash_at_the_end_of_a_valid_cell_stays():
    assert values('id,text\n1,"C:\\"\n2,"b"\n') == [["1", "C:\\"], ["2", "b"]]


def test_a_stray_quote_joins_no_rows_in_silence():
    content = 'id,text\n1,"Open\n2,plain\n3,shut"\n'
    assert "The first is row 2" in notes(content)
    assert values(content.replace(",", "\t")) == [["1", '"Open'], ["2", "plain"], ["3", 'shut"']]
    assert values('id\ttext\n1\t"Open\n2\tplain\n') == [["1", '"Open'], ["2", "plain"]]
    assert values('id\ttext\n1\t"two\nlines"\n') == [["1", "two\nlines"]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Хорошо", "cp1251"),
        ("Да", "cp1251"),
        ("很好", "gbk"),
        ("テスト", "shift_jis"),
        ("こんにちは", "shift_jis"),
        ("좋아요", "cp949"),
        ("było", "cp1250"),
        ("καλό", "cp1253"),
        ("café", "mac_roman"),
        ("café", "cp1252"),
        ("Děkuji", "cp1250"),
        ("teşekkür", "cp1254"),
        ("ačiū", "cp1257"),
    ],
)
def test_text_that_is_not_unicode_is_read_only_in_a_named_encoding(text, encoding):
    content = "id,text\n" + "1,a plain row\n" * 40_000 + f"2,{text}\n"
    with pytest.raises(BadFile, match="choose its encoding"):
        rows(content.encode(encoding))
    for saved in (content.encode(encoding), content.encode()):
        table = read_table(Source.from_bytes("a.csv", saved, encoding))
        assert table.gather(["text"])["text"].values == ["a plain row", text]


FRAME = [{"text": "a", "size": "1"}, {"text": "b", "size": "2"}]


@pytest.mark.parametrize(
    "shape",
    [
        {"text": {"0": "a", "1": "b"}, "size": {"0": 1, "1": 2}},
        {"0": FRAME[0], "1": FRAME[1]},
        {"columns": ["text", "size"], "index": [0, 1], "data": [["a", 1], ["b", 2]]},
        {"schema": {"primaryKey": ["index"]}, "data": [{"index": 0} | row for row in FRAME]},
        {"text": ["a", "b"], "size": [1, 2]},
        {"version": 2, "data": FRAME},
    ],
    ids=["columns", "index", "split", "table", "lists", "wrapped"],
)
def test_every_shape_of_a_data_frames_json_gives_its_rows(shape):
    assert rows(json.dumps(shape), "a.json") == FRAME


def test_records_keyed_by_id_keep_it():
    assert rows('{"r7": {"text": "a"}, "r9": {"text": "b"}}', "a.json")[1] == {
        "id": "r9",
        "text": "b",
    }


def test_a_list_is_kept_as_its_json():
    turns = [{"role": "user", "content": "Hi", "n": 1}, {"role": "bot", "content": None}]
    assert rows(json.dumps({"messages": turns}), "a.jsonl") == [{"messages": json.dumps(turns)}]


#: Each as LibreOffice shows it.
SHOWN = [
    (19.9, '"$"#,##0.00', "$19.90"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (-1234.5, "#,##0.00;(#,##0.00)", "(1,234.50)"),
    (-3, '"$"0.00', "-$3.00"),
    (0, '0.00;-0.00;"none"', "none"),
    (0.856, "0%", "86%"),
    (7, "000", "007"),
    (1.005, "0.00", "1.01"),
    (1234567, '#,##0,"k"', "1,235k"),
    (5551234567, "000-000-0000", "555-123-4567"),
    (12345.678, "0.00E+00", "1.23E+04"),
    (datetime(2024, 2, 1), "dd/mm/yyyy", "01/02/2024"),
    (datetime(2024, 2, 1), "d mmm yy", "1 Feb 24"),
    (datetime(2024, 2, 1, 15, 4), "h:mm AM/PM", "3:04 PM"),
    (time(0, 3, 9), "mm:ss", "03:09"),
]


def test_a_workbooks_cells_are_read_as_shown_and_keep_their_numbers():
    book = openpyxl.Workbook()
    book.active.append(["text"])
    for row, (value, code, _) in enumerate(SHOWN, 2):
        book.active.cell(row, 1, value).number_format = code
    book.save(buffer := io.BytesIO())
    read = [row["text"] for row in rows(buffer.getvalue(), "a.xlsx")]
    assert read == [shown for _, _, shown in SHOWN]
    assert cells.number(read[5]) == 0.856


def test_a_second_sheet_is_named_and_can_be_chosen():
    book = workbook([["id", "text"], [1, "a"]], [["id", "text"], [2, "b"]], [])
    assert notes(book, "a.xlsx") == "The sheet “Sheet” is read. Not read: “Sheet1”."
    assert read_table(source("a.xlsx", book), "sheet 1").sample == [{"id": "2", "text": "b"}]
    with pytest.raises(BadFile, match="No sheet is called “May”"):
        read_table(source("a.xlsx", book), "May")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n" + "1,a\n" * 101, "more than 100 rows"),
        ("a.txt", "It is so.\n" * 101, "more than 100 rows"),
        ("a.jsonl", '{"a": 1}\n' * 101, "more than 100 rows"),
        ("a.csv", "id,text\n" + "1,a\n" * 70 + "2," + "x" * 1_000_001, "row 72: A cell is longer"),
    ],
    ids=["rows", "lines", "records", "cell"],
)
def test_a_file_past_a_limit_is_refused_on_opening(monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "ROWS", 100)
    with pytest.raises(BadFile, match=message):
        read_table(source(name, content))


def test_the_sample_of_a_table_of_long_cells_is_short():
    table = read_table(source("a.csv", "id,text\n" + f"1,{'x' * 900_000}\n" * 20))
    assert len(table.sample) == 6
