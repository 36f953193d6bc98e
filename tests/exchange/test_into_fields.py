"""Files go into a project's several fields, by a mapping that is shown and remembered."""

import json

import pytest

from crowdplatform.projects.fields import values
from crowdplatform.projects.models import Answer, Question
from crowdplatform.projects.questions import content
from tests import factories
from tests.exchange.files import attempt, load

FULL = {"verdict": "keep", "topics": ["food", "price"], "stars": 4, "why": "It is fair."}


@pytest.fixture
def form(requester):
    specs = [
        {"key": "verdict", "kind": "choice", "title": "Verdict", "labels": ["keep", "drop"]},
        {"key": "topics", "kind": "multi", "title": "What about?", "labels": ["food", "price"]},
        {"key": "stars", "kind": "rating", "title": "Stars"},
        {"key": "why", "kind": "text", "title": "Why", "required": False},
    ]
    return factories.project(requester, specs=specs, questions=2)


def given(project, stored):
    return {
        key: value for key, value in values.public(project, stored).items() if value is not None
    }


def answers(project):
    return [given(project, answer.values) for answer in Answer.objects.order_by("pk")]


def test_a_tables_columns_go_into_the_fields_of_their_key_or_title(form):
    table = (
        "question,worker,label,What about,stars,why\n"
        "q0,ann,KEEP,price; food,4,It is fair.\n"
        'q1,ann,,[],"2,5",\n'
    )
    job = load(form, table, "answers")
    assert answers(form) == [FULL, {"topics": [], "stars": 2.5}]
    assert dict(job.mapping)["What about"] == "values.topics"


def test_a_tools_tags_ratings_and_comments_find_their_fields_by_their_values(form):
    said = [
        {"text": ["It is fair."]},
        {"choices": ["food", "price"]},
        {"rating": 4},
        {"choices": ["keep"]},
    ]
    results = [{"from_name": f"c{at}", "value": value} for at, value in enumerate(said)]
    annotation = {"completed_by": 1, "ground_truth": True, "result": results}
    tasks = [{"id": 5, "data": {"text": "Question 1"}, "annotations": [annotation]}]
    load(form, {"export.json": json.dumps(tasks)}, "answers")
    assert answers(form) == [FULL]
    assert (
        given(form, Question.objects.get(role="gold", name="q1").known) | {"why": FULL["why"]}
        == FULL
    )


def test_a_value_that_does_not_fit_names_its_row_and_field(form):
    job = attempt(form, "question,worker,verdict,stars\nq0,a,keep,3\nq1,a,keep,9\n", "answers")
    assert "row 3: In the field “Stars”: “9” does not fit. Give a number from 1 to 5." in job.error
    assert dict(job.mapping)["stars"] == "values.stars"


def test_gold_and_predictions_go_by_field_too(form):
    load(form, "id,gold_stars\nq0,5\n", "gold")
    load(form, "id,text,gold,topics_gold,stars\nnew,Hello,drop,food|price,3\n")
    gold = Question.objects.filter(role="gold").order_by("number")
    assert [given(form, question.known) for question in gold] == [
        {"stars": 5},
        {"verdict": "drop", "topics": ["food", "price"]},
    ]
    assert [part.text for part in content.parts(form, gold[1])] == ["Hello"]
    load(form, "id,p(keep),p(drop),stars\nq1,0.3,0.7,1\n", "predictions")
    assert answers(form) == [{"verdict": "drop", "stars": 1}]


def test_chosen_columns_are_remembered_for_the_next_file_that_has_them(project):
    header = "item,by,first,second\n"
    load(
        project,
        header + "q0,a,yes,no\n",
        "answers",
        field="second",
        choices={"worker_column": "by"},
    )
    load(project, "item,worker,label\nq1,a,no\n", "answers")
    job = load(project, header + "q2,a,no,no\n", "answers")
    assert answers(project) == [{"label": "no"}] * 3
    assert job.notes == ["As you chose for an earlier file: the role of “by”, “second”."]


def test_a_file_whose_values_cannot_tell_is_read_like_the_one_before(empty):
    load(empty, "id,text\n1,It fits\n2,It tore\n")
    header = "id,text,worker,label\n"
    load(empty, header + "1,It tore,a,no\n2,It tore,b,no\n", "answers")
    load(empty, header + "1,It tore,c,no\n", "answers")
    assert [answer.question.name for answer in Answer.objects.all()] == ["2"] * 3


def test_the_chosen_id_and_gold_are_remembered_and_so_is_a_shown_label(empty):
    header = "sku,text,checked,guess\n"
    load(empty, header + "A,one,yes,no\n", roles={"sku": "id", "checked": "gold", "guess": "shown"})
    job = load(empty, header + "B,two,no,no\n")
    assert dict(job.mapping) == {"sku": "id", "text": "shown", "checked": "gold", "guess": "shown"}
    assert Question.objects.get(name="B").role == "gold"


def test_pictures_by_address_are_shown_and_an_address_that_cannot_load_is_noted(empty):
    cells = ["data:image/png;base64,AAAA", "https://example.org/my cat.png?a=%2F", "gs://b/a.png"]
    job = load(empty, {"a.json": json.dumps([{"photo": cell} for cell in cells])})
    questions = Question.objects.order_by("number")
    assert [content.parts(empty, q)[0].kind for q in questions] == ["image", "image", "text"]
    assert "starts with gs://" in job.notes[0]
