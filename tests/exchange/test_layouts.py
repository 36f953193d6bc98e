"""One set of answers, in whatever layout and file it is written, reads back the same."""

import json
import random

import pytest

from assignment.kinds import KINDS
from crowdplatform.exchange import value_cells
from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.importing.previews import preview
from crowdplatform.exchange.readers.answers import AnswerReader
from crowdplatform.exchange.readers.mapping.wanted import Choices, Wanted
from crowdplatform.exchange.readers.tables import grid
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.tables.table import Layout
from crowdplatform.exchange.readers.uploads.source import BadFile
from crowdplatform.exchange.writers import FORMATS
from tests import factories
from tests.exchange.files import exported, load, source

LABELS = ["crisp", "limp", "too salty", "cold"]
VALUES = {
    "choice": lambda rng: rng.choice(LABELS),
    "multi": lambda rng: sorted(rng.sample(LABELS, rng.randint(1, 3))),
    "rating": lambda rng: rng.randint(1, 5),
    "preference": lambda rng: rng.choice(["A", "B", "tie"]),
    "spans": lambda rng: marks(rng, lambda at: {"start": at, "end": at + rng.randint(1, 5)}),
    "boxes": lambda rng: marks(rng, lambda at: {"x": at, "y": 1.5, "width": 20, "height": 30}),
}


def marks(rng, place):
    starts = sorted(rng.sample(range(40), rng.randint(1, 3)))
    return [place(at) | {"label": rng.choice(LABELS)} for at in starts]


def made_up(kind, rng):
    """Return values by question and worker, with gaps."""
    stem, names = (
        rng.choice(["q", "Clip ", "Salad "]),
        rng.choice([["ann", "bo", "cy", "di"], "wxyz"]),
    )
    questions = [f"{stem}{n}" for n in range(1, rng.randint(3, 9))]
    pairs = [(q, w) for q in questions for w in names if w == names[0] or rng.random() < 0.85]
    return {pair: VALUES[kind](rng) for pair in pairs}


def as_list(value):
    return value if isinstance(value, list) else [value]


def laid_out(answers, layout):
    """Return a header and rows."""
    questions, workers = (list(dict.fromkeys(names)) for names in zip(*answers, strict=True))
    long = ["item", "annotator", "label"]
    match layout:
        case Layout.ROW_AN_ANSWER:
            return long, [(*pair, value) for pair, value in answers.items()]
        case Layout.ROW_A_TAG:
            return long, [(*pair, tag) for pair, tags in answers.items() for tag in as_list(tags)]
        case Layout.COLUMN_A_TAG:
            ticks = {pair: [int(x in as_list(v)) for x in LABELS] for pair, v in answers.items()}
            return [*long[:2], *LABELS], [(*pair, *row) for pair, row in ticks.items()]
        case Layout.COLUMN_A_WORKER:
            rows = [(q, *(answers.get((q, w)) for w in workers)) for q in questions]
            return ["id", *workers], rows
        case Layout.ROW_A_PERSON:
            sent = {w: f"2025/03/0{day} 10:30:00" for day, w in enumerate(workers, 1)}
            rows = [(sent[w], w, *(answers.get((q, w)) for q in questions)) for w in workers]
            return ["Timestamp", "Name", *questions], rows
    who = {q: [w for w in workers if (q, w) in answers] for q in questions}
    rows = [(q, who[q], [answers[q, w] for w in who[q]]) for q in questions]
    return ["id", "annotators", "labels"], rows


def saved(answers, layout, format="csv"):
    return f"a.{format}", b"".join(FORMATS[format].write(*laid_out(answers, layout)))


def read(file, kind, knows=None, **choices):
    wanted = Wanted([value_cells.wanted_field(KINDS[kind], knows)], choices=Choices(**choices))
    rows = list(AnswerReader(read_table(source(*file)), wanted))
    values = (value_cells.parse(KINDS[kind], row.label) for row in rows)
    found = zip(rows, values, strict=True)
    return {(row.question, row.worker): sorted(x) if kind == "multi" else x for row, x in found}


def has(kind, layout):
    if layout is Layout.ROW_A_TAG:
        return kind not in ("spans", "boxes")
    return layout is not Layout.COLUMN_A_TAG or kind in ("choice", "multi")


INFERRED = [name for name, kind in KINDS.items() if kind.is_inferred]
CASES = [(kind, layout) for kind in INFERRED for layout in Layout if has(kind, layout)]


@pytest.mark.parametrize(("kind", "layout"), CASES)
def test_answers_read_back_the_same_or_are_refused(kind, layout, monkeypatch):
    refused = 0
    for seed in range(24):
        rng = random.Random(f"{kind} {layout} {seed}")
        monkeypatch.setattr(grid, "MANY_ROWS", rng.choice([0, 10**9]))
        answers, format = made_up(kind, rng), rng.choice(["csv", "csv", *FORMATS])
        file, knows = saved(answers, layout, format), rng.choice([None, LABELS.__contains__])
        assert read(file, kind, knows, layout=layout) == answers, seed
        try:
            assert read(file, kind, knows) == answers, seed
        except BadFile:
            refused += 1
    assert refused <= 4


@pytest.mark.parametrize("layout", Layout)
def test_every_layout_imports_and_its_preview_names_it(requester, layout):
    specs = [{"key": "faults", "kind": "multi", "title": "Faults", "labels": LABELS}]
    project = factories.project(requester, specs=specs, questions=4)
    rng = random.Random(0)
    answers = {(f"q{n}", w): VALUES["multi"](rng) for n in range(4) for w in ("ann", "bo")}
    file = saved(answers, layout)
    job = imports.upload(project, requester, [source(*file)])
    job.kind = ""
    seen = preview(job)
    assert (seen.problem, seen.kind, seen.layout) == ("", "answers", layout)
    load(project, dict([file]), "answers")
    rows = exported(project, "answers")
    assert {(r["question"], r["worker"]): sorted(json.loads(r["label"])) for r in rows} == answers


@pytest.mark.parametrize(
    ("table", "is_offered"),
    [
        ("id,text,anna,ben\nr1,Fine,yes,yes\nr2,Dull,no,yes\n", True),
        ("id,text,label\nr1,Fine,yes\nr2,Dull,no\n", False),
        ("id,text,title\nr1,Fine,One\nr2,Dull,Two\n", False),
    ],
)
def test_a_preview_of_questions_points_out_columns_that_may_be_workers(
    requester, table, is_offered
):
    project = factories.project(requester, ["yes", "no"], questions=0)
    job = imports.upload(project, requester, [source("sheet.csv", table.encode())])
    job.kind = ""
    seen = preview(job)
    assert (seen.kind, seen.may_hold_answers) == ("questions", is_offered)


def test_a_form_brings_its_questions_to_a_project_that_has_none(empty):
    form = "Timestamp,Is it crisp?,Is it cold?\n1/2/2025 9:00:00,yes,no\n1/2/2025 9:05:00,yes,\n"
    load(empty, form, "answers")
    results = exported(empty, "results")
    assert [(row["text"], row["label"], row["answers"]) for row in results] == [
        ("Is it crisp?", "yes", "2"),
        ("Is it cold?", "no", "1"),
    ]


def test_a_chosen_layout_is_remembered_for_just_the_same_columns(project):
    load(
        project,
        "who,q0,q1\nann,yes,no\n",
        "answers",
        choices={"layout": "row-a-person", "worker_column": "who"},
    )
    load(project, "who,q0,q1\nbo,no,no\n", "answers")
    load(project, "question,worker,label\nq2,cy,no\n", "answers")
    assert [row["worker"] for row in exported(project, "answers")] == ["ann"] * 2 + ["bo"] * 2 + [
        "cy"
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("id,user,left,right,winner / 7,a,x,y,left / 8,a,x,z,Right", {"7": "A", "8": "B"}),
        ("user,left,right,label / a,x,y,y / a,y,z,y", {"x / y": "B", "y / z": "A"}),
        ("user,left,right,label / u,b,a,b / u,a,c,c", {"b / a": "A", "a / c": "B"}),
        (
            "question_id,model_a,model_b,turn,judge,winner / 1,x,y,1,a,model_b / "
            "1,x,y,2,a,tie (bothbad) / 1,x,z,1,a,model_a",
            {"1 / x / y / 1": "B", "1 / x / y / 2": "tie", "1 / x / z / 1": "A"},
        ),
    ],
)
def test_a_comparison_is_named_by_its_pair_and_answered_by_side_or_name(table, expected):
    answers = read(("a.csv", table.replace(" / ", "\n")), "preference")
    assert {question: value for (question, _), value in answers.items()} == expected


def test_several_chosen_columns_name_a_question_and_its_answers(empty):
    load(empty, "dish,day,text\nsoup,1,Hot\nsoup,2,Cold\n", roles={"dish": "id", "day": "id"})
    answers = "dish,day,worker,label\nsoup,2,ann,no\n"
    load(empty, answers, "answers", choices={"question_column": "dish,day"})
    results = [(row["question"], row["label"]) for row in exported(empty, "results")]
    assert results == [("soup / 1", ""), ("soup / 2", "no")]


@pytest.mark.parametrize("cell", ["4 - Good", "4: good", "Good (4)", "4 stars", "4,0"])
def test_a_rating_may_come_with_words(cell):
    table = f'item,worker,label\n1,a,"{cell}"\n'
    assert read(("a.csv", table), "rating") == {("1", "a"): 4}


@pytest.mark.parametrize("form", ["{}, {}", "{}#{}", "[{}, {}]", "['{}' '{}']", "{{{},{}}}"])
def test_tags_are_parted_however_they_were_joined(form):
    table = f'item,worker,label\n1,a,"{form.format("cold", "too salty")}"\n2,a,cold\n3,a,"X, Y"\n'
    assert list(read(("a.csv", table), "multi").values())[:2] == [["cold", "too salty"], ["cold"]]


def test_a_comma_that_is_part_of_a_tag_stays():
    table = 'item,worker,label\n1,a,"Food, drink"\n2,a,"Food, drink;Travel"\n'
    assert read(("a.csv", table), "multi")["2", "a"] == ["Food, drink", "Travel"]


@pytest.mark.parametrize("seed", range(20))
def test_reading_by_column_gives_what_reading_by_row_does(seed, monkeypatch):
    rng = random.Random(seed)
    pieces = ["a", " b ", "", '"c,d"', '"e""f"', "'=1", "e\u0301", "NA", "item", "007"]
    lines = [",".join(rng.choices(pieces, k=3)) for _ in range(30)]
    lines += ["", ",,", "item,worker,label", *rng.choice([[], [], ["short,row"]])]
    rng.shuffle(lines)
    table = read_table(source("a.csv", "\n".join(["Title", "", "item,worker,label", *lines])))
    monkeypatch.setattr(grid, "MANY_ROWS", 0)
    frame = table.gather(table.columns)
    columns = (frame[name].cells() for name in table.columns)
    assert list(zip(frame.rows, *columns, strict=True)) == [(n, *row.values()) for n, row in table]


def test_one_odd_tick_is_refused_rather_than_costing_its_column():
    table = "item,worker,crisp,cold\n" + "".join(f"{n},a,1,0\n" for n in range(9))
    assert read(("a.csv", table + "9,a,NA,1.0\n"), "multi")["9", "a"] == ["cold"]
    with pytest.raises(BadFile, match="row 11: “maybe” is no tick"):
        read(("a.csv", table + "9,a,maybe,0\n"), "multi")


def test_a_forms_total_is_no_person():
    form = "Timestamp,Q1,Q2\n1/2/2025 9:00,4,1\n1/2/2025 9:05,5,2\nTotal,9,3\n"
    assert sorted(read(("a.csv", form), "rating").values()) == [1, 2, 4, 5]
