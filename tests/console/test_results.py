"""The gallery and a question's page."""

import pytest
from django.urls import reverse

from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.results import reading
from crowdplatform.work import intake
from taxonomy.building import NewLabel
from tests import factories
from tests.console.scenes import answer_all, question, refit, url, values_of, words
from tests.work.scenes import picture, running, signed_in

VOTES = {
    "q0": ["yes", "yes", "yes", "yes"],
    "q1": ["yes", "no", "no", "no"],
    "q2": ["yes", "yes", "no", "no"],
    "q3": [None, None, None, None],
}


@pytest.fixture
def voted(requester):
    """Under majority vote a confidence is (votes + ½) / (answers + 1): 0.9, 0.7, 0.5, none."""
    project = factories.project(requester, questions=4, method="mv", policy="uniform")
    for n in range(4):
        answer_all(project, f"worker-{n}", lambda question, n=n: VOTES[question.name][n])
    refit(project)
    return project


def shown(console, project, **filters):
    tiles = console.get(url("results", project, **filters)).context["tiles"]
    return [tile.question.name for tile in tiles]


def settle(console, project, name, label="", **form):
    form["typed.label-"] = label
    return console.post(url("question", project, question(project, name).pk), form, follow=True)


def test_the_least_sure_come_first_and_a_tie_shows_its_low_confidence(console, voted):
    text = words(console.get(url("results", voted)))
    assert "yes 50% sure q2 4 answers" in text
    assert "No result yet q3 0 answers" in text
    assert shown(console, voted) == ["q2", "q1", "q0", "q3"]
    assert shown(console, voted, order="surest") == ["q0", "q1", "q2", "q3"]
    assert shown(console, voted, order="added") == ["q0", "q1", "q2", "q3"]


def test_filters_narrow_the_gallery_and_combine(console, voted):
    assert shown(console, voted, label="yes") == ["q2", "q0"]
    assert shown(console, voted, confidence="0-80") == ["q2", "q1"]
    assert shown(console, voted, confidence="80-101") == ["q0"]
    assert shown(console, voted, show="unanswered") == ["q3"]
    assert shown(console, voted, q=" Q1 ") == ["q1"]
    assert shown(console, voted, q="%") == []
    assert shown(console, voted, label=" YES", confidence="0-80") == ["q2"]
    assert "Did you mean “yes”?" in words(console.get(url("results", voted, label="yess")))


def test_every_question_is_on_exactly_one_page(console, requester):
    project = factories.project(requester, questions=100, hit_size=100)
    answer_all(project, "only", "yes")
    names = [name for page in (1, 2, 3) for name in shown(console, project, page=page)]
    assert sorted(names) == sorted(f"q{n}" for n in range(100))


def test_a_label_takes_in_those_under_it_and_an_ambiguous_one_goes_by_its_path(console, requester):
    said = ["Beagle", "Dog", "Animal > Other", "Plant > Other", "AC/DC"]
    labels = [*factories.ANIMALS, NewLabel("AC/DC")]
    project = factories.project(requester, labels, questions=5, method="mv")
    answer_all(project, "only", lambda question: said[question.number])
    assert [tile.label for tile in console.get(url("results", project)).context["tiles"]] == said
    assert shown(console, project, label="Dog") == ["q0", "q1"]
    assert shown(console, project, label="Plant > Other") == ["q3"]
    assert shown(console, project, label="AC/DC") == ["q4"]
    assert "ambiguous" in words(settle(console, project, "q0", role="gold", label="Other"))


def test_a_large_taxonomy_is_not_sent_with_the_page(console, requester):
    project = factories.project(requester, [f"Label {n}" for n in range(500)], questions=1)
    for address in (url("results", project), url("question", project, question(project, "q0").pk)):
        page = console.get(address).text
        assert "<label-picker" in page
        assert "Label 499" not in page
    assert "now has “Label 499”" in words(
        settle(console, project, "q0", role="overruled", label="label 499")
    )


def test_tiles_show_thumbnails_and_no_hidden_column(db):
    rows = [{"image": picture(), "remote": "https://example.org/a.png", "secret": "Hush"}]
    project = running(rows=rows, hidden=["secret"])
    console, only = signed_in(project.owner), question(project, "q0")
    page = console.get(url("results", project)).text
    assert reverse("work:thumbnail", args=[only.media["image"]]) in page
    assert 'src="https://example.org/a.png"' in page
    assert "Hush" not in page
    assert "Hidden from workers secret Hush" in words(
        console.get(url("question", project, only.pk))
    )


def test_a_questions_page_has_its_answers_and_distribution(console, voted, requester):
    address = url("question", voted, question(voted, "q1").pk)
    text = words(console.get(address))
    assert "Result no 70% sure" in text
    assert "no 70% yes 30%" in text
    assert "4 answers" in text
    assert "worker-0 yes" in text

    members.change(voted.workers.get(name="worker-0"), requester, left_out=True)
    text = words(console.get(address))
    assert "Result no 88% sure" in text
    assert "worker-0 Left out yes" in text


@pytest.mark.parametrize("role", ["overruled", "gold"])
def test_settling_fixes_the_result_is_logged_and_can_be_undone(console, voted, role):
    settle(console, voted, "q0", role=role, label="no")
    settled = question(voted, "q0")
    assert (settled.role, settled.known) == (role, factories.value(voted, "no"))
    assert shown(console, voted, show=role, label="no") == ["q0"]
    assert "Its value is “no”. requester" in words(console.get(url("log", voted)))

    assert "Result yes 90% sure" in words(settle(console, voted, "q0", role="open"))


def test_an_overrule_shows_at_once_in_a_project_too_large_to_rescore(console, voted, monkeypatch):
    monkeypatch.setattr(reading, "SMALL", 0)
    settle(console, voted, "q0", role="overruled", label="no")
    assert "no Overruled q0" in words(console.get(url("results", voted)))


def test_settling_needs_a_label(console, voted):
    assert "Give the right value first." in words(settle(console, voted, "q3", role="gold"))
    assert question(voted, "q3").role == "open"


def test_one_who_came_from_the_gallery_goes_back_to_it(console, voted):
    address = url("question", voted, question(voted, "q2").pk, confidence="0-80", page=1)
    assert (
        address.replace("&", "&amp;") in console.get(url("results", voted, confidence="0-80")).text
    )
    back = console.post(address, {"role": "overruled", "typed.label-": "no"}, follow=True)
    assert [tile.question.name for tile in back.context["tiles"]] == ["q1"]


def test_ticked_results_become_gold_with_the_label_that_was_on_the_screen(console, voted):
    ticked = values_of(console.get(url("results", voted, confidence="0-80")), "question")
    answer_all(voted, "latecomer", "no")
    assert shown(console, voted, label="no", q="q2") == ["q2"]
    done = console.post(url("make-gold", voted), {"question": ticked}, follow=True)
    assert "2 questions are now gold." in words(done)
    assert [question(voted, name).known for name in ("q1", "q2")] == [
        factories.value(voted, label) for label in ("no", "yes")
    ]
    assert "Tick at least one" in words(console.post(url("make-gold", voted), follow=True))


def test_gold_made_from_a_result_in_view_does_not_mark_the_earlier_answers(console, voted):
    settle(console, voted, "q0", role="gold", label="yes")
    ticked = values_of(console.get(url("results", voted, q="q1")), "question")
    console.post(url("make-gold", voted), {"question": ticked})
    refit(voted)
    rows = console.get(url("workers", voted)).context["page"]
    assert {row.quality.gold_seen for row in rows} == {0}


def test_flags_show_until_they_are_dismissed_or_the_question_is_withdrawn(console, requester):
    project = factories.project(requester, questions=2)
    hit = factories.next_hit(factories.worker(project, "flagger"))
    intake.submit(hit, dict.fromkeys(hit.keys, intake.Response(None, flagged=True, note="Blank")))
    first = question(project, "q0")
    assert "flagged 2 questions" in words(console.get(url("dashboard", project)))
    assert "flagger Blank" in words(console.get(url("question", project, first.pk)))

    dismissed = console.post(url("dismiss-flags", project, first.pk), follow=True)
    assert "0 answers, 1 skip" in words(dismissed)
    assert shown(console, project, show="flagged") == ["q1"]
    settle(console, project, "q1", role="withdrawn")
    assert "flagged" not in words(console.get(url("dashboard", project)))
    assert shown(console, project, show="withdrawn") == ["q1"]
    decisions.reopen(project, requester, question(project, "q1"))
    assert shown(console, project, show="flagged") == ["q1"]
