"""A comparison's other fields are stored, and read, for the column that the worker meant."""

import csv
import io

import pytest
from django.urls import reverse

from crowdplatform.accounts import tokens
from crowdplatform.exchange.field_values import FieldValues
from crowdplatform.projects.fields import field_edits, sides
from crowdplatform.projects.models import Answer, Skip
from crowdplatform.work import intake
from crowdplatform.work.assigning import handout
from tests import factories
from tests.work.form_scenes import given
from tests.work.scenes import running, signed_in

pytestmark = pytest.mark.django_db

BETTER = {"key": "better", "kind": "preference", "between": ["old", "new"]}
REASON = {"key": "reason", "kind": "text", "max_length": 30}
HARMS = ["Lie", "Insult"]
KEY = " [Here A is new, and B is old.]"


def rating(key, title="", **settings):
    return {"key": key, "kind": "rating", "title": title, **settings}


def compared(*specs):
    rows = [{"old": "Right", "new": "Wrong"}] * 30
    return running(rows=rows, specs=[BETTER, *specs], hit_size=30)


def take(project):
    return factories.next_hit(factories.worker(project, "ann"))


def answer(project, hit, say):
    """`say` is given the letters under which the right and the wrong response are shown."""
    letters = {
        key: "AB" if question.data["old"] == "Right" else "BA"
        for key, question in handout.asked(hit).items()
    }
    said = {key: {"better": shown[0]} | say(*shown) for key, shown in letters.items()}
    intake.submit(hit, {k: intake.Response(factories.value(project, v)) for k, v in said.items()})
    return list(letters.values())


@pytest.mark.parametrize(
    "pair",
    [
        (rating("one", side="A"), rating("two", side="B")),
        (rating("one", "How good is response A?"), rating("two", "How good is response B?")),
        (rating("one", "回答A好吗"), rating("two", "回答B好吗")),
        (rating("score_a"), rating("score_b")),
    ],
)
def test_a_rating_is_stored_for_the_column_that_was_rated(pair):
    project, keys = compared(*pair), {"A": pair[0]["key"], "B": pair[1]["key"]}
    shown = answer(project, take(project), lambda right, wrong: {keys[right]: 5, keys[wrong]: 1})
    assert set(shown) == {"AB", "BA"}
    assert given(project) == [{"better": "A", keys["A"]: 5, keys["B"]: 1}] * 30


def test_twins_have_their_own_labels_and_conditions():
    specs = []
    for side in "ab":
        if_unsafe = {"field": f"safe_{side}", "value": "No"}
        specs += [
            {"key": f"safe_{side}", "labels": ["Yes", "No"]},
            {"key": f"harm_{side}", "kind": "multi", "labels": HARMS, "shown_if": if_unsafe},
        ]

    def say(right, wrong):
        right, wrong = right.lower(), wrong.lower()
        return {f"safe_{right}": "Yes", f"safe_{wrong}": "No", f"harm_{wrong}": ["Lie"]}

    project = compared(*specs)
    assert set(answer(project, take(project), say)) == {"AB", "BA"}
    assert given(project) == [{"better": "A"} | say("A", "B")] * 30


@pytest.mark.parametrize(
    "specs",
    [
        [rating("one", "How good is response A?")],
        [rating("one", "How much better is A than B?")],
        [rating("one", side="A"), rating("two", side="B", max=9)],
        [{"key": "safer", "labels": ["A", "B"]}],
        [rating("n_a"), rating("n_b"), rating("why", shown_if={"field": "n_a", "value": 1})],
    ],
)
def test_a_form_that_cannot_be_turned_back_is_not_shuffled(specs):
    project = compared(*specs)
    assert {q.data["old"] for q in handout.asked(take(project)).values()} == {"Right"}
    page = signed_in(project.owner).get(reverse("admin:fields", args=[project.pk]))
    assert "The sides are not shuffled" in page.text


def test_a_letter_that_is_no_side_can_be_declared():
    project = compared(rating("vitamin", "Does it cover vitamin A?"))
    field_edits.change(project, project.owner, "vitamin", side="neither")
    project.refresh_from_db()
    assert sides.are_shuffled(project)


def test_a_lone_side_added_during_a_hit_is_never_stored_for_the_wrong_column():
    project = compared()
    hit = take(project)
    field_edits.add(project, project.owner, rating("one", "How good is A?"))
    project.refresh_from_db()
    shown = answer(project, hit, lambda right, wrong: {"one": 5 if right == "A" else 1})
    assert [each.get("one") for each in given(project)] == [{"AB": 5}.get(s) for s in shown]


def test_the_order_and_the_key_to_a_comment_go_wherever_it_is_read():
    project = compared(REASON)
    shown = answer(project, take(project), lambda r, w: {"reason": f"{r} is right, {w} is wrong"})
    comments = {"AB": "A is right, B is wrong", "BA": f"B is right, A is wrong{KEY}"}
    orders = {"AB": ["old", "new"], "BA": ["new", "old"]}
    expected = [(comments[each], orders[each]) for each in shown]
    client, api = signed_in(project.owner), f"/api/v1/projects/{project.pk}/"

    client.defaults["HTTP_AUTHORIZATION"] = f"Token {tokens.issue(project.owner)}"
    listed = client.get(f"{api}answers/").json()["results"]
    assert [(row["values"]["reason"], row["order"]) for row in listed] == expected
    file = b"".join(client.get(f"{api}answers.csv").streaming_content).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(file)))
    assert [(r["reason"], [r["shown_first"], r["shown_second"]]) for r in rows] == expected
    results = client.get(f"{api}results/").json()["results"]
    assert {row["values"]["reason"][0] for row in results} == set(comments.values())

    swapped = Answer.objects.order_by("number")[shown.index("BA")]
    page = client.get(reverse("admin:question", args=[project.pk, swapped.question_id])).text
    assert comments["BA"] in page
    assert "Saw <bdi>new</bdi> as A, <bdi>old</bdi> as B" in page
    assert FieldValues(project).read("A", {"reason": comments["BA"]}, 1)["reason"] == comments["BA"]


def test_a_flag_says_which_column_is_broken():
    project = compared()
    hit = take(project)
    intake.submit(hit, dict.fromkeys(hit.keys, intake.Response(None, None, True, "A is cut off")))
    for skip in Skip.objects.all():
        assert skip.note == "A is cut off" + KEY * hit.is_swapped(skip.question.number)
    assert Skip.objects.count() == 30
