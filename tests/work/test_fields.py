"""The labelling page of a project with several fields, as it works without JavaScript."""

import re

import pytest
from django.http import QueryDict
from django.urls import reverse

from assignment.kinds import KINDS
from crowdplatform.projects.fields import field_edits, label_edits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit, Question, Skip
from crowdplatform.projects.questions import decisions
from crowdplatform.work import audits
from crowdplatform.work.page.controls import ValuesForm
from tests import factories
from tests.work.form_scenes import comparison, given, moderation
from tests.work.scenes import TREE, HitPage, joined, picture, running, signed_in

pytestmark = pytest.mark.django_db


def open_hit(project, name="worker-1"):
    return HitPage(signed_in(joined(project, name).user), project)


def send(page, *questions):
    """For each question, a dict from a field's key (or `pass`, or `typed.KEY`) to what is sent."""
    posted = {
        f"{name if name.startswith(('pass', 'typed')) else f'label.{name}'}-{key}": sent
        for key, question in zip(page.keys, questions, strict=False)
        for name, sent in question.items()
    }
    return page.client.post(page.action, posted, follow=True)


def ids(project, *names):
    return [factories.label(project, name).pk for name in names]


def removal(project, **changes):
    answer = {"verdict": ids(project, "Remove"), "reasons": ids(project, "Hate", "Spam")}
    return answer | {"severity": "4", "note": "Two\r\nlines"} | changes


def faults(response):
    return re.findall(r'id="label\.(\w+)-\w+-fault"[^>]*data-error>([^<]+)', response.text)


def test_every_field_is_stored_and_a_value_whose_condition_fails_is_not():
    project = moderation(4)
    kept = removal(project, verdict=ids(project, "Keep"), reasons="none", note=" ")
    page = open_hit(project)
    assert "Answer this only where “Verdict” is “Remove”." in page.html
    send(page, removal(project), kept, removal(project, severity="") | {"pass": "skip"}, {})
    assert given(project) == [
        {"verdict": "Remove", "reasons": ["Spam", "Hate"], "severity": 4, "note": "Two\nlines"},
        {"verdict": "Keep", "reasons": []},
    ]
    assert Hit.objects.first().outcomes == ["kept", "kept", "skipped", "returned"]


def test_a_bad_value_is_refused_by_field_and_the_rest_comes_back():
    project = moderation()
    page = open_hit(project)
    for key, sent, message in [
        ("severity", "6", "Give a number from 1 to 5."),
        ("severity", "nan", "Give a number from 1 to 5."),
        ("severity", "high", "Give a number from 1 to 5."),
        ("severity", "", "This needs an answer."),
        ("reasons", [], "This needs an answer."),
        ("reasons", ["none", *ids(project, "Spam")], "Tick either some labels or “None”."),
        ("reasons", ids(project, "Keep"), "That label has been removed. Choose another."),
        ("reasons", "²", "Choose one of the labels."),
        ("note", "x" * 41, "Shorten this to 40 characters."),
    ]:
        reply = send(page, removal(project, note="</textarea>"), removal(project, **{key: sent}))
        assert (reply.status_code, faults(reply)) == (400, [(key, message)])
        assert "Look again at question 2." in reply.text
        assert len(re.findall(f'value="{ids(project, "Remove")[0]}"[^>]* checked', reply.text)) == 2
        assert "&lt;/textarea&gt;</textarea>" in reply.text
    assert given(project) == []


def test_a_comment_alone_is_not_silently_dropped():
    reply = send(open_hit(moderation()), {"note": "Hard to say"})
    assert [key for key, _ in faults(reply)] == ["verdict", "reasons"]


def test_tags_of_a_taxonomy_are_typed():
    project = moderation(1, TREE)
    page = open_hit(project)
    answer = {"verdict": ids(project, "Keep")}
    assert faults(send(page, answer | {"typed.reasons": "beagle; zebra"}))[0][0] == "reasons"
    send(page, answer | {"typed.reasons": "beagle; Plant"})
    assert given(project) == [{"verdict": "Keep", "reasons": ["Beagle", "Plant"]}]


def test_a_page_from_before_a_field_was_added_is_still_taken_whole():
    project = running()
    page = open_hit(project)
    field_edits.add(project, project.owner, {"key": "size", "kind": "rating"})
    assert "Size</bdi><small> optional</small>" in page.client.get(page.action).text
    page.submit("Dog", "flag", note=["", "Blank"])
    assert given(project) == [{"label": "Dog"}]
    assert Skip.objects.get().note == "Blank"
    assert "<legend><bdi>Size</bdi></legend>" in open_hit(project, "worker-2").html


def test_a_comparison_hides_its_columns_and_is_stored_by_what_was_shown():
    project = comparison(40, "Right", "Wrong", hit_size=40)
    page = open_hit(project)
    assert not re.search("champion|challenger|maker|model-", page.html, re.IGNORECASE)
    first = re.findall(r">A</figcaption>\s*<div[^>]*><p>(\w+)", page.html)
    assert (len(first), set(first)) == (40, {"Right", "Wrong"})
    choices = ["tie", *("A" if shown == "Right" else "B" for shown in first[1:])]
    send(page, *({"better": choice, "score": "72.5", "reason": "Clear"} for choice in choices))
    assert [answer["better"] for answer in given(project)] == ["tie", *["A"] * 39]


def test_compared_uploads_are_served_from_the_side_that_shows_them():
    project = comparison(30, picture(), ("image/png", b"poor"), hit_size=30)
    page = open_hit(project)
    sources = re.findall(r'<img src="([^"]+)" alt="A:', page.html)
    is_poor = [b"".join(page.client.get(url).streaming_content) == b"poor" for url in sources]
    assert set(is_poor) == {False, True}
    send(page, *({"better": "AB"[poor], "score": "1", "reason": "Sharp"} for poor in is_poor))
    assert [answer["better"] for answer in given(project)] == ["A"] * 30


def test_an_empty_response_keeps_its_side():
    html = open_hit(comparison(1, poor="")).html
    assert re.findall(r">(\w)</figcaption>", html) == ["A", "B"]
    assert "<i>Empty</i>" in html


def test_the_preview_checks_a_form_and_saves_nothing():
    project = comparison(1)
    page = HitPage(signed_in(project.owner), project, "work:preview")
    assert "champion" not in page.html
    answer = {"better": "B", "score": "101", "reason": "Short"}
    assert faults(send(page, answer)) == [("score", "Give a number from 0 to 100.")]
    assert "Nothing was saved" in send(page, answer | {"score": "100"}).text
    assert given(project) == []


def test_a_quiz_marks_the_fields_that_are_known():
    project = moderation(3)
    gold = factories.value(project, {"verdict": "Remove", "severity": 4})
    decisions.set_gold(project, project.owner, {Question.objects.get(number=0).pk: gold})
    project = setup.update(project, project.owner, quiz_size=1)
    assert "You passed" in send(open_hit(project), removal(project)).text
    assert "You passed" not in send(open_hit(project, "other"), removal(project, severity=1)).text


def test_an_audit_asks_only_what_gets_a_result():
    project = moderation(1)
    send(open_hit(project), removal(project))
    audits.draw(project, project.owner, 1)
    page = HitPage(signed_in(project.owner), project, "work:audit")
    assert re.findall(r'data-field="(\w+)"', page.html) == ["verdict", "reasons", "severity"]
    send(page, removal(project, reasons="none"))
    assert project.audit_labels.get().values == factories.value(
        project, {"verdict": "Remove", "reasons": [], "severity": 4}
    )


def test_the_guide_has_a_tab_for_each_field_with_labels():
    project = moderation(1, TREE)
    client, url = open_hit(project).client, reverse("work:guide", args=[project.pk])
    assert "<h2>Keep</h2>" in client.get(url).text
    assert "?field=reasons&amp;under=" in client.get(url, {"field": "reasons"}).text
    assert client.get(url, {"field": "severity"}).status_code == 404
    bare = comparison(1)
    assert "has no labels" in open_hit(bare).client.get(reverse("work:guide", args=[bare.pk])).text


@pytest.mark.parametrize(
    ("scale", "points"),
    [
        ({"min": -1, "max": 1}, "-1 0 1"),
        ({"min": 0, "max": 0.4, "step": 0.1}, "0 0.1 0.2 0.3 0.4"),
        ({"min": -0.6, "max": 0.2, "step": 0.2}, "-0.6 -0.4 -0.2 0 0.2"),
        ({"min": 1, "max": 6, "step": 2}, "1 3 5 6"),
        ({"min": 0, "max": 10}, "0 1 2 3 4 5 6 7 8 9 10"),
        ({"min": 0, "max": 11}, ""),
    ],
)
def test_a_short_scale_has_a_button_for_each_point(scale, points):
    html = open_hit(running(rows=1, specs=[{"key": "size", "kind": "rating"} | scale])).html
    assert re.findall(r'type="radio"[^>]* value="([^"]*)"', html) == points.split()
    assert ('type="number"' in html) == (not points)


#: The kinds whose values are drawn by a script, and are tested in the browser.
DRAWN = {"spans", "boxes"}


def as_posted(html):
    """What a browser would send for the form as it is drawn."""
    posted = QueryDict(mutable=True)
    for tag in re.findall("<input[^>]* name=[^>]*>", html):
        if " checked" in tag or not re.search('type="(radio|checkbox)"', tag):
            sent = re.search(r'name="([^"]+)" value="([^"]*)"', tag)
            posted.appendlist(*sent.groups())
    for name, text in re.findall(r'<textarea name="([^"]+)"[^>]*>([^<]*)', html):
        posted[name] = text
    return posted


def test_a_requesters_form_gives_back_the_values_that_it_was_drawn_with():
    flat, tree, pair = moderation(), moderation(1, TREE), comparison(1)
    assert {field.kind for p in (flat, pair) for field in p.fields.values()} == set(KINDS) - DRAWN
    for project, public in [
        (flat, {"verdict": "Keep", "reasons": [], "severity": 3.25, "note": "Fine"}),
        (flat, {"reasons": ["Spam", "Hate"], "severity": 2}),
        (flat, {}),
        (tree, {"reasons": ["Beagle", "Plant"]}),
        (pair, {"better": "B", "score": 0}),
    ]:
        stored = factories.value(project, public)
        form = ValuesForm(project, as_posted(str(ValuesForm(project, initial=stored))))
        assert (form.is_valid(), form.values) == (True, stored)
    assert "<b>challenger</b>" in str(ValuesForm(pair))
    assert not ValuesForm(pair, QueryDict("label.score-=101")).is_valid()


def test_a_retired_label_stays_in_a_requesters_form():
    project = running()
    stored = factories.value(project, "Rabbit")
    label_edits.retire(project, project.owner, factories.label(project, "Rabbit"))
    project.refresh_from_db()
    assert ValuesForm(project, as_posted(str(ValuesForm(project, initial=stored)))).values == stored
