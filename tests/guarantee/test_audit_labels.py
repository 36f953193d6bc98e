"""An audit's labels replace the results, correct the shares, and score each source."""

import pytest

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.questions import decisions
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits
from tests import factories
from tests.console.scenes import question, url, words
from tests.guarantee.scenes import Crowded


def audited(scene, size):
    scene.api.post("audit/", {"size": size})
    numbers = scene.label()
    scene.refresh()
    return numbers


def test_the_download_takes_the_auditors_labels_and_the_figure_does_not(requester):
    scene = Crowded(requester)
    before = scene.wrong()
    numbers = set(audited(scene, 100))
    assert before & numbers
    assert scene.wrong() == before - numbers
    assert scene.api.get("summary/")["audit"]["value"] == pytest.approx(
        1 - len(before & numbers) / 100
    )
    scene.api.delete("audit/")
    assert scene.wrong() == before


def test_a_correction_replaces_the_label_and_an_overrule_replaces_that(requester):
    scene = Crowded(requester, 30)
    audited(scene, 30)
    scene.api.patch("audit/labels/q2/", {"label": "yes"})
    assert scene.wrong() == {2}
    known = factories.value(scene.project, "no")
    decisions.overrule(scene.project, requester, question(scene.project, "q2"), known)
    assert not scene.wrong()


def test_the_feed_follows_the_auditor_and_the_figure_is_of_what_had_settled(requester):
    scene = Crowded(requester, 30, settle_at=0.5, r_max=3)

    def told():
        latest = {event["question"]: event for event in scene.api.get("settled/")["results"]}
        return latest["q0"]["label"], latest["q0"]["decided_by"]

    assert told() == ("no", "people")
    audited(scene, 30)
    assert told() == ("yes", "requester")
    assert scene.api.get("summary/")["audit"]["value"] == pytest.approx(26 / 30)
    assert not scene.wrong()
    scene.api.delete("audit/")
    assert told() == ("no", "people")
    scene.refresh()
    assert verifying.faults(scene.project) == []


def test_an_audited_question_is_settled_no_sooner_than_the_rest(requester):
    project = factories.project(requester, questions=20, settle_at=0.999, r_min=1, budget=500)
    first, second = factories.crowd(project, 2)
    factories.work(first, factories.careful)
    audits.draw(project, requester, 10)
    factories.submit(audits.next_hit(project, requester), factories.careful)
    refitting.refit(project.pk)
    settling.run(project.pk)
    factories.work(second, factories.careful)
    assert {question(project, f"q{number}").answer_count for number in range(20)} == {2}


def test_shares_are_corrected_by_the_audit(requester):
    def broader(number):
        """Half of the questions are "yes": the 80 that the crowd has found, and 70 others."""
        return "yes" if number % 3 == 0 or number % 6 == 2 else "no"

    scene = Crowded(requester)
    unmeasured = dict.fromkeys(("low", "high", "precision", "recall"))
    plain = {"label": "yes", "share": pytest.approx(1 / 3)} | unmeasured
    assert scene.api.get("shares/")["results"][1] == plain

    def shares_after(size):
        scene.api.post("audit/", {"size": size})
        scene.label(broader)
        return {row["label"]: row for row in scene.api.get("shares/")["results"]}

    shares = shares_after(100)
    assert 1 / 3 < shares["yes"]["low"] < 0.5 < shares["yes"]["high"]
    assert shares["no"]["share"] + shares["yes"]["share"] == pytest.approx(1)
    figures = map(shares_after(200)["yes"].get, ("share", *unmeasured))
    assert list(figures) == pytest.approx([0.5, 0.5, 0.5, 80 / 100, 80 / 150])


def test_a_value_known_before_the_draw_counts_exactly_in_the_shares(requester):
    scene = Crowded(requester, 30)
    scene.api.post("gold/", [{"question": f"q{n}", "label": "yes"} for n in (0, 3, 6)])
    audited(scene, 100)
    assert scene.api.get("shares/")["results"][1]["share"] == pytest.approx(1 / 3)


def test_the_audit_scores_each_source_and_says_which_adds_nothing(requester, client):
    scene = Crowded(requester, 90)
    rows = [
        {"question": f"q{n}", "model": "naysayer", "label": "no", "probability": 0.6}
        for n in range(60)
    ]
    scene.api.post("predictions/", rows, 201)
    audited(scene, 90)
    people, model = scene.api.get("summary/")["sources"]
    assert (people["name"], people["size"], people["alone"]) == ("people", 90, 78 / 90)
    assert (model["name"], model["size"], model["adds_nothing_to"]) == ("naysayer", 60, "people")
    assert model["alone"] == pytest.approx(2 / 3)
    assert people["adds_nothing_to"] is None
    client.force_login(requester)
    assert "naysayer Adds nothing 60" in words(client.get(url("audit", scene.project)))
    assert "naysayer ” adds nothing" in words(client.get(url("dashboard", scene.project)))
