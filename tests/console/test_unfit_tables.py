"""Tables that are not what they seem: answers in place of questions, and rows that are no pairs."""

import pytest

from crowdplatform.exchange.importing import running
from crowdplatform.exchange.models import Import
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project, Question
from taxonomy.names import NewLabel
from tests.api.client import Api, file
from tests.console.page_forms import press
from tests.console.scenes import words
from tests.console.test_new_project import SAID, pictures, send, table, upload


def answers(header, row):
    """Three workers' answers to each of six questions."""
    given = [(n, who, "xy"[(n + who // 2) % 2]) for n in range(6) for who in range(3)]
    rows = (row.format(n=n, text=SAID[n], who=who, label=label) for n, who, label in given)
    return {"a.csv": table(header, *rows)}


def test_answers_without_their_questions_make_no_project(console):
    page = console.get(upload(console, answers("question,worker,label", "q{n},w{who},{label}")))
    assert "Make the project from the questions" in words(page)


@pytest.mark.parametrize(
    "shape",
    [
        ("id,text,worker,label", "q{n},{text},w{who},{label}"),
        ("text,annotator,label,seconds", "{text},w{who},{label},{n}{who}"),
    ],
)
def test_a_row_for_each_answer_gives_the_questions_and_their_answers(console, shape):
    press(console, send(console, upload(console, answers(*shape))), "Import answers")
    running.run(Import.objects.get().pk)
    project = Project.objects.get()
    assert [column["name"] for column in project.columns if not column["hidden"]] == ["text"]
    assert sorted(Question.objects.values_list("data__text", "answer_count")) == [
        (text, 3) for text in SAID[:6]
    ]


def test_reviews_of_the_same_products_by_the_same_users_are_questions(console):
    row = "p{n},u{who},{label},User {who} says: {text}"
    send(console, upload(console, answers("product_id,user,label,text", row)))
    assert Question.objects.count() == 18


def test_answers_that_name_uploaded_pictures_bring_them(console):
    files = answers("image,worker,label", "{n}.png,w{who},{label}")
    files["b.zip"] = pictures(*(f"{n}.png" for n in range(6)))
    press(console, send(console, upload(console, files)), "Import answers")
    running.run(Import.objects.get().pk)
    assert [(len(q.media), q.answer_count) for q in Question.objects.all()] == [(1, 3)] * 6


def test_a_project_of_pairs_refuses_a_later_table_without_any(console, requester):
    send(console, upload(console, {"a.csv": table("name_a,name_b", "Oak,Oak Ltd")}))
    api = Api.of(requester, Project.objects.get())
    catalogue = table("title,description", "A red kettle.,It boils water in two minutes.")
    assert "Find duplicates" in api.import_files(file("b.csv", catalogue))["error"]
    assert api.import_files(file("c.csv", table("left,right", "Elm,Elm Ltd")))["added"] == 1


KETTLE = [{"id": "k", "data": {"title": "A red kettle.", "description": "It boils water fast."}}]


def test_it_refuses_such_rows_from_a_program_too(console, requester):
    send(console, upload(console, {"a.csv": table("name_a,name_b", "Oak,Oak Ltd")}))
    api = Api.of(requester, Project.objects.get())
    assert "Find duplicates" in str(api.post("questions/", KETTLE, 400))
    for data in {"name_a": "Ash"}, {"left": "Elm", "right": "Elm Ltd"}:
        assert api.post("questions/", [{"data": data}], 201)["added"] == 1


def test_a_project_that_merely_has_those_labels_takes_any_rows(requester):
    labels = [NewLabel("Same"), NewLabel("Different")]
    project = shorthand.create(requester, name="Own", labels=labels, budget=9)
    api = Api.of(requester, project)
    api.post("questions/", [{"data": {"name_a": "Oak", "name_b": "Oak Ltd"}}], 201)
    assert api.post("questions/", KETTLE, 201)["added"] == 1
