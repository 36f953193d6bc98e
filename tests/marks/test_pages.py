"""What requesters and workers are shown of marks, and what becomes of the marks that they send."""

import html
import json
import re

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from assignment.kinds.spans.excerpts import excerpt
from crowdplatform.exchange.files import replacements
from crowdplatform.projects.fields import field_edits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Hit, Question, Review
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.projects.review import lessons
from crowdplatform.results.refit import refitting
from tests import factories
from tests.api.client import Api
from tests.console.scenes import words
from tests.exchange.files import attempt, export, image, load, source
from tests.feed.scenes import feed_of, judge
from tests.marks.scenes import box, empty, of_photos, of_texts, span, spans_field
from tests.work.scenes import HitPage, joined, running, signed_in

TEXT = "😀 Ada <b>met</b>\r\nCharles in London"
ADA, CHARLES, LONDON = span(2, 5), span(18, 25), span(29, 35, "Place")


def drawn(response):
    """The marks of each drawing on a page, with their labels' names."""
    found = map(html.unescape, re.findall(r'data-marks="([^"]*)"', response.text))
    return [
        [
            {key: mark[key] for key in ADA.keys() | box(0, 0, 0, 0).keys() if key in mark}
            | {"label": mark["name"]}
            for mark in json.loads(marks)
            if "isFaint" not in mark
        ]
        for marks in found
    ]


def inputs(response):
    """What a browser would send for the page's hidden inputs."""
    found = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', response.text)
    return {name: html.unescape(value) for name, value in found}


def answered(project, *answers):
    for worker, marks in zip(factories.crowd(project, len(answers)), answers, strict=True):
        factories.submit(factories.next_hit(worker), marks)
    refitting.refit(project.pk)
    project.refresh_from_db()
    return project


@pytest.fixture
def disputed(requester):
    return answered(
        of_texts(requester, TEXT, r_min=3), [ADA, CHARLES], [ADA, CHARLES], [ADA, LONDON]
    )


@pytest.fixture
def console(requester):
    return signed_in(requester)


def url(name, project, *args):
    return reverse(f"admin:{name}", args=[project.pk, *args])


def test_only_a_project_with_marks_loads_their_scripts(requester):
    marked, plain = of_texts(requester, TEXT), running()
    assert "kinds/spans/widget.js" in HitPage(signed_in(joined(marked).user), marked).html
    assert "kinds/" not in HitPage(signed_in(joined(plain).user), plain).html


def test_the_gallery_the_question_and_the_worker_have_the_marks_drawn(console, disputed):
    assert drawn(console.get(url("results", disputed))) == [[ADA, CHARLES]]
    page = console.get(url("question", disputed, Question.objects.get().pk))
    assert drawn(page) == [[ADA, CHARLES], [ADA, CHARLES], [ADA, LONDON]]
    assert re.findall(r"(\d+)% match", page.text) == ["100", "100", "50"]
    assert re.search(r">Charles</small>.*?\d+%", page.text)
    assert "<b>met" not in page.text
    page = console.get(url("worker", disputed, Answer.objects.last().worker_id))
    assert drawn(page) == [[ADA, LONDON], [ADA, CHARLES]]


def test_a_review_that_leaves_the_marks_alone_accepts_them(console, disputed):
    Question.objects.get().skips.create(worker=joined(disputed, "flagger"), flagged=True)
    sent = inputs(console.get(url("review", disputed)))
    console.post(url("review", disputed), sent | {"decision": "save"})
    assert Review.objects.get().state == Review.State.ACCEPTED
    assert disputed.main_field.type.public(Question.objects.get().known["names"]) == [ADA, CHARLES]


def test_a_ticked_result_becomes_gold_and_is_drawn_on_its_lesson(console, disputed):
    [ticked] = re.findall(
        r'name="question" value="([^"]+)"', console.get(url("results", disputed)).text
    )
    console.post(url("make-gold", disputed), {"question": ticked})
    assert drawn(console.get(url("lesson", disputed, Question.objects.get(role="gold").pk))) == [
        [ADA, CHARLES]
    ]


def test_a_box_outside_its_picture_is_refused_at_its_field(console, requester):
    project = of_photos(requester, image((40, 30)))
    outside = json.dumps([box(10, 10, 31, 5)])
    refusal = r"data-error>A box lies outside the picture, which is 40 × 30"
    page = HitPage(signed_in(joined(project).user), project)
    assert re.search(
        refusal, page.client.post(page.action, {f"label.pets-{page.keys[0]}": outside}).text
    )
    sent = {"label.pets-": outside, "role": "gold"}
    assert re.search(
        refusal, console.post(url("question", project, Question.objects.get().pk), sent).text
    )
    assert (Answer.objects.count(), Question.objects.get().known) == (0, None)


def test_practice_shows_the_marks_that_were_made_beside_the_right_ones(requester):
    project = of_texts(requester, TEXT, "Another")
    question = Question.objects.get(number=0)
    decisions.set_gold(project, requester, {question.pk: factories.value(project, [ADA, CHARLES])})
    lessons.change(project, requester, question, use="practice")
    client = signed_in(joined(project).user)
    page = client.post(
        reverse("work:try", args=[project.pk, question.pk]),
        {"label.names-practice": json.dumps([ADA])},
    )
    assert drawn(page) == [[ADA], [ADA, CHARLES]]
    assert "Partly correct" in page.text


def test_correcting_a_text_leaves_no_mark_that_pointed_into_the_old_one(requester):
    project = answered(of_texts(requester, TEXT, r_min=2), [LONDON])
    question, held = Question.objects.get(), factories.next_hit(joined(project, "late"))
    project.audit_labels.create(question=question, values=factories.value(project, [LONDON]))
    decisions.set_gold(project, requester, {question.pk: factories.value(project, [LONDON])})
    with pytest.raises(ValidationError, match="cannot be kept"):
        correcting.correct(project, requester, question, {"text": "Ada"}, keep_answers=True)
    assert Question.objects.get().data["text"] == TEXT

    correcting.correct(project, requester, question, {"text": "Ada"}, keep_answers=False)
    assert factories.submit(held, [LONDON]).outcomes == [Hit.Outcome.KEPT]
    assert (Answer.objects.count(), Question.objects.get().known) == (0, None)
    assert project.audit_labels.get().values is None


def test_a_column_that_changes_sides_cannot_be_marked(requester):
    compared = {"key": "better", "kind": "preference", "between": ["a", "b"]}
    with pytest.raises(ValidationError, match="changes sides"):
        empty(requester, compared, spans_field(column="a"))


@pytest.mark.parametrize("starts", [[], [0], [500], [100, 110, 700, 995], range(0, 990, 90)])
def test_an_excerpt_is_short_and_its_spans_have_the_same_words(starts):
    text = "".join(f"{number:04} " for number in range(200))
    shown, moved = excerpt(text, [span(start, start + 4) for start in starts], 300)
    quotes = [shown[each["start"] : each["end"]] for each in moved]
    assert quotes == [text[start : start + 4] for start in starts][: max(len(moved), 4)]
    assert 0 < len(shown) < 330


def test_results_are_counted_and_filtered_by_the_labels_that_they_have(console, requester):
    project = of_texts(requester, TEXT, TEXT, TEXT)
    marks = {"q0": [ADA, CHARLES], "q1": [ADA, LONDON], "q2": []}
    answered(project, *[lambda question: marks[question.name] or {"names": []}] * 2)
    api = Api.of(requester, project)
    for label, names in {"Person": ["q0", "q1"], "Place": ["q1"], "[]": ["q2"]}.items():
        tiles = console.get(url("results", project), {"label": label}).context["tiles"]
        assert sorted(tile.question.name for tile in tiles) == names
        assert [row["question"] for row in api.rows(f"results/?label={label}")] == names
    assert "Person 2 Place 1 None 1" in words(console.get(url("dashboard", project)))
    shares = {json.dumps(row["label"]): row["share"] for row in api.get("shares/")["results"]}
    assert shares['"Person"'] == pytest.approx(2 / 3)


def test_the_api_refuses_a_span_outside_its_text_by_field(requester):
    project = of_texts(requester, "😀ab")
    api = Api.of(joined(project).user, project)
    hit = api.post("hits/")["hit"]
    answers = [{"key": hit["questions"][0]["key"], "values": {"names": [span(1, 4)]}}]
    refusal = api.post(f"/hits/{hit['id']}/answers/", {"answers": answers}, 400)
    assert re.search(r"names.*outside the text, whose length is 3", json.dumps(refusal))


def test_a_settled_result_is_told_to_the_feed_with_each_objects_confidence(requester):
    project = of_texts(requester, TEXT, r_min=3, r_max=3, settle_at=0.9)
    judge(answered(project, [ADA, CHARLES], [ADA, CHARLES], [ADA, LONDON]))
    [event] = feed_of(project)
    told = event["values"]["names"]
    assert told[0].pop("confidence") > told[1].pop("confidence") > 0.3
    assert told == [ADA, CHARLES]
    page = signed_in(requester).get(url("results", project))
    assert drawn(page) == [[ADA, CHARLES]]


@pytest.mark.parametrize(("marks", "passes"), [([ADA, CHARLES], True), ([LONDON], False)])
def test_a_quiz_gives_part_marks(requester, marks, passes):
    project = of_texts(requester, TEXT, TEXT, TEXT)
    gold = factories.value(project, [ADA, CHARLES, LONDON])
    decisions.set_gold(project, requester, {Question.objects.get(number=0).pk: gold})
    setup.update(project, requester, quiz_size=1, quiz_pass_mark=0.7)
    factories.submit(factories.next_hit(worker := joined(project)), marks)
    worker.refresh_from_db()
    assert worker.passed_quiz is passes


def test_a_text_that_is_corrected_through_the_api_keeps_every_character(requester):
    project, text = of_texts(requester, TEXT), " Zoe\u0308\r\n"
    Api.of(requester, project).patch(
        "questions/q0/", {"data": {"text": text}, "keep_answers": False}
    )
    assert Question.objects.get().data["text"] == text


@pytest.mark.parametrize("kind", ["answers", "gold"])
def test_a_file_of_marks_on_the_text_as_it_was_is_refused_after_a_correction(requester, kind):
    project = of_texts(requester, TEXT)
    correcting.correct(
        project, requester, Question.objects.get(), {"text": f"Oh, {TEXT}"}, keep_answers=False
    )
    row = {"question": "q0", "text": TEXT, "worker": "old", "label": [ADA]}
    job = attempt(project, {"old.jsonl": json.dumps(row)}, kind)
    assert "would point at the wrong places" in job.error
    assert (Answer.objects.count(), Question.objects.get().known) == (0, None)
    load(project, {"new.jsonl": json.dumps(row | {"text": f"Oh, {TEXT}"})}, kind)


def test_a_field_cannot_turn_to_another_column_under_a_held_hit(requester):
    project = empty(requester, spans_field())
    factories.add_questions(project, [{"text": TEXT, "title": "Another text altogether"}])
    factories.next_hit(joined(setup.start(project, requester)))
    with pytest.raises(ValidationError, match="while HITs may still be sent"):
        field_edits.change(project, requester, "names", column="title")


def test_boxes_that_come_with_a_replaced_picture_are_not_put_on_the_new_one(requester):
    project = answered(of_photos(requester, image((40, 30))), [box(1, 2, 3, 4)])
    old = {"old.zip": export(project, "coco", "zip")}
    new = {"file": source("0.jpg", image((40, 30), colour="blue"))}
    with replacements.uploaded(project, new) as uploads:
        question = Question.objects.get()
        correcting.correct(project, requester, question, {}, uploads, keep_answers=False)
    assert "has been replaced" in attempt(project, old, "answers").error
    assert not Answer.objects.exists()
