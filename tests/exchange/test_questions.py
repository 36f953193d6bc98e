import json
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing import adding
from crowdplatform.projects.models import Question
from crowdplatform.projects.questions import content
from tests import factories
from tests.api.client import Api
from tests.exchange.files import attempt, exported, load


def shown(project):
    questions = Question.objects.of(project).order_by("number")
    return [[part.text for part in content.parts(project, question)] for question in questions]


def test_cells_are_the_same_strings_on_screen_and_in_exports(empty):
    cells = ["007", "0", "NA", "null", "1e5", "9007199254740993", "-1"]
    load(empty, "id,text\n" + "".join(f"{cell},{cell}\n" for cell in cells))
    assert shown(empty) == [[cell] for cell in cells]
    results = exported(empty, "results")
    assert [(row["question"], row["text"]) for row in results] == [(x, x) for x in cells]


def test_a_long_cell_and_a_quoted_line_break_survive(empty):
    long = "word " * 39_999 + "last."
    load(empty, f'id,text\r\n1,{long}\r\n2,"one\r\ntwo"\r\n')
    assert shown(empty) == [[long], ["one\ntwo"]]
    assert [row["text"] for row in exported(empty, "results")] == [long, "one\ntwo"]


@pytest.mark.parametrize("table", ["id,text\n1,a\n2,b\n", "text\na\nb\n"])
def test_the_same_file_twice_doubles_nothing(empty, table):
    first, second = load(empty, table), load(empty, table)
    assert [(job.added, job.skipped) for job in (first, second)] == [(2, 0), (0, 2)]
    assert second.notes == ["2 skipped: already in the project."]
    assert empty.question_count == Question.objects.count() == 2


def test_an_id_that_the_project_has_keeps_its_question_and_says_so(empty):
    load(empty, "id,text\n1,a\n")
    job = load(empty, "id,Text\n1,other\n2,b\n2,b\n3,\n")
    assert shown(empty) == [["a"], ["b"]]
    assert [column["name"] for column in empty.columns] == ["text"]
    assert (job.added, job.skipped) == (1, 3)
    assert "1 skipped: the project has another question of that id." in job.notes


@pytest.mark.parametrize(
    ("last_row", "message"),
    [
        ('x,"open,\ny,more,\n', "row 2412: A quote is opened"),
        ("x,text,maybe\n", "row 2412: There is no label “maybe”"),
        ("7,different,\n", "row 2412: An earlier question also has the id “7”"),
        ("x" * 501 + ",text,\n", "row 2412: An id has at most 500"),
    ],
    ids=["quote", "label", "twin", "long"],
)
def test_a_late_fault_names_its_row_and_nothing_is_imported(empty, last_row, message):
    job = attempt(empty, "id,text,gold\n" + "".join(f"{n},text,\n" for n in range(2410)) + last_row)
    assert job.state == "failed"
    assert f"questions.csv, {message}" in job.error
    assert (empty.question_count, empty.columns, Question.objects.count()) == (0, [], 0)


def test_a_header_alone_is_not_an_import(empty):
    assert "no questions" in attempt(empty, "id,text\n").error


def test_hidden_columns_and_gold_stay_from_workers_also_in_a_later_file(empty):
    load(empty, "id,text,source,gold\n1,a,shop,YES\n", roles={"source": "hidden"})
    load(empty, "id,text,source\n2,b,web\n")
    assert shown(empty) == [["a"], ["b"]]
    assert [(row["source"], row["role"], row["label"]) for row in exported(empty, "results")] == [
        ("shop", "gold", "yes"),
        ("web", "open", ""),
    ]
    assert (empty.gold_count, empty.shortfall) == (1, 1)


def test_a_running_project_takes_more_questions_as_far_as_its_budget_goes(requester):
    project = factories.project(requester, questions=2, budget=Decimal(3), r_max=1)
    factories.work(factories.worker(project, "worker"))
    assert "Raise the budget to 4" in attempt(project, "text\na\nb\n").error
    assert (project.state, Question.objects.count()) == ("finished", 2)
    load(project, "text\na\n")
    assert (project.state, project.question_count) == ("running", 3)


def test_rows_from_memory_are_added_whole_or_not_at_all(empty):
    rows = [("1", {"text": "a", "note": "n"}), ("2", {"text": "b"})]
    with pytest.raises(ValidationError) as refusal:
        adding.add_questions(empty, empty.owner, [*rows, ("1", {"text": "c"})])
    assert list(refusal.value.message_dict) == ["2"]
    tallies = [adding.add_questions(empty, empty.owner, rows, ["note"]) for _ in range(2)]
    assert [(tally.added, tally.skipped) for tally in tallies] == [(2, 0), (0, 2)]
    empty.refresh_from_db()
    assert shown(empty) == [["a"], ["b"]]


def test_the_recorded_product_pairs_and_their_answers_import(requester, recorded_data):
    project = factories.project(requester, ["0", "1"], questions=0, method="mv")
    folder = recorded_data / "product"
    assert load(project, {"questions.csv": (folder / "questions.csv").read_bytes()}).added == 8315
    answers = load(project, {"label.csv": (folder / "label.csv").read_bytes()}, "answers")
    assert (answers.added, answers.skipped, project.spent, project.shortfall) == (24_945, 0, 0, 0)
    results = exported(project, "results")
    assert list(results[0])[-2:] == ["product_a", "product_b"]
    assert {row["answers"] for row in results} == {"3"}


@pytest.mark.parametrize("way", ["file", "api"])
def test_every_way_in_hides_what_may_give_the_answer_away(empty, way):
    data = {"text": "Fine", "label": "good", "gold": "yes", "theirs": "no", "brand": "Acme"}
    if way == "file":
        load(empty, {"q.jsonl": json.dumps(data)})
    else:
        reply = Api.of(empty.owner, empty).post("questions/", [{"data": data}], 201)
        assert "label, gold, theirs" in reply["notes"][0]
        empty.refresh_from_db()
    assert [column["name"] for column in empty.columns if not column["hidden"]] == ["text", "brand"]


def test_a_column_that_was_shown_on_purpose_stays_shown(empty):
    api = Api.of(empty.owner, empty)
    api.post("questions/?shown=label", [{"data": {"text": "One", "label": "yes"}}], 201)
    api.post("questions/", [{"data": {"text": "Two", "label": "no", "truth": "no"}}], 201)
    empty.refresh_from_db()
    assert [column["name"] for column in empty.columns if column["hidden"]] == ["truth"]
