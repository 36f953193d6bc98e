"""The audit's figure is the one that a count by hand gives."""

import pytest

from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api
from tests.console.scenes import question, refit


class Audited:
    """One worker says "yes" to everything, and the owner audits through the API."""

    def __init__(self, owner, questions, **settings):
        defaults = {"budget": 1000, "hit_size": 20, "method": "mv", "gold_rate": 0}
        self.project = factories.project(owner, questions=questions, **defaults | settings)
        self.worker = factories.worker(self.project, "only")
        self.api = Api.of(owner, self.project)

    def label(self, truth="yes", hits=1000):
        for _ in range(hits):
            if hit := audits.next_hit(self.project, self.project.owner):
                factories.submit(hit, truth)
            else:
                break

    def audit(self, size, truth="yes"):
        self.api.post("audit/", {"size": size})
        self.label(truth)

    def figures(self, *keys):
        refit(self.project)
        audit = self.api.get("summary/")["audit"]
        return audit and tuple(audit[key] for key in keys or ("value", "covers", "uncovered"))

    def differences(self):
        rows = self.api.rows("audit/labels/")
        return {row["question"]: row["differing_result"] for row in rows if row["differing_result"]}


def no_below(number):
    return lambda asked: "no" if asked.number < number else "yes"


def test_a_project_with_no_questions_has_nothing_to_draw(requester):
    api = Api.of(requester, factories.project(requester, questions=0))
    assert "no more questions" in api.refusal("POST", "audit/", {})["message"]


def test_a_question_counts_once_it_has_a_result(requester):
    scene = Audited(requester, 80)
    factories.work(scene.worker, "no", hits=1)
    scene.audit(80, "no")
    assert scene.figures("value", "low", "size", "covers", "uncovered") == (1, 1, 20, 20, 0)
    factories.work(scene.worker, "yes")
    assert scene.figures() == (0.25, 80, 0)
    members.change(scene.worker, requester, left_out=True)
    assert scene.figures() is None


def test_a_draw_spends_no_label_on_an_unanswered_question_while_there_are_results(requester):
    scene = Audited(requester, 80)
    factories.work(scene.worker, hits=1)
    scene.audit(15)
    assert scene.figures("size", "covers", "uncovered") == (15, 20, 0)
    factories.work(scene.worker)
    assert scene.figures("size", "covers", "uncovered") == (15, 20, 60)


def test_later_questions_are_not_covered_until_they_are_sampled_and_then_count_by_number(requester):
    scene = Audited(requester, 20)
    factories.work(scene.worker)
    scene.audit(20)
    factories.add_questions(scene.project, 60)
    factories.work(scene.worker)
    assert scene.figures() == (1, 20, 60)
    scene.api.post("audit/", {"size": 10})
    assert scene.figures() == (1, 20, 60)
    scene.label("no")
    assert scene.figures() == (0.25, 80, 0)


def test_overrules_change_neither_the_figure_nor_its_differences(requester):
    scene = Audited(requester, 20)
    factories.work(scene.worker)
    scene.audit(20, no_below(3))
    for name, role in (("q0", "overruled"), ("q1", "gold"), ("q2", "withdrawn")):
        scene.api.patch(f"questions/{name}/", {"role": role, "label": "no"})
    assert scene.figures() == (0.85, 20, 0)
    assert scene.differences() == {"q0": "yes", "q1": "yes", "q2": "yes"}


def test_answers_that_a_miss_gets_as_gold_do_not_mend_the_figure(requester):
    scene = Audited(requester, 4, gold_rate=0.5)
    factories.work(scene.worker)
    scene.audit(4, no_below(1))
    scene.api.patch("questions/q0/", {"role": "gold", "label": "no"})
    for name in ("second", "third"):
        factories.work(factories.worker(scene.project, name), no_below(1))
    assert question(scene.project, "q0").answer_count == 3
    assert scene.figures() == (0.75, 4, 0)


def test_what_was_settled_before_the_draw_or_withdrawn_unseen_is_no_part_of_it(requester):
    scene = Audited(requester, 20)
    factories.work(scene.worker)
    scene.api.patch("questions/q0/", {"role": "overruled", "label": "no"})
    scene.audit(10)
    drawn = {row["question"] for row in scene.api.rows("audit/labels/")}
    unseen = next(f"q{n}" for n in range(1, 20) if f"q{n}" not in drawn)
    decisions.withdraw(scene.project, requester, question(scene.project, unseen))
    scene.audit(100)
    assert scene.figures("size", "covers", "uncovered") == (18, 18, 0)


def test_under_f_score_a_rare_target_gets_more_than_its_share_and_the_count_is_weighted(requester):
    scene = Audited(requester, 200, metric="fscore", target_label="no", hit_size=200)
    factories.work(scene.worker, no_below(10))
    scene.audit(40, no_below(10))
    assert sum(row["label"] == "no" for row in scene.api.rows("audit/labels/")) >= 5
    assert scene.figures() == (1, 200, 0)
    scene.audit(200, no_below(20))
    found = sum(row["label"] == "no" for row in scene.api.rows("audit/labels/"))
    assert scene.figures("low", "high") == pytest.approx([20 / (10 + found)] * 2)
    assert len(scene.differences()) == found - 10


def test_a_mis_keyed_label_is_corrected_and_logged(requester):
    scene = Audited(requester, 4)
    factories.work(scene.worker)
    scene.api.post("audit/", {"size": 4})
    scene.api.patch("audit/labels/q0/", {"label": "yes"}, status=404)
    assert scene.api.rows("audit/labels/") == []
    scene.label(no_below(1))
    assert scene.figures("value") == (0.75,)

    assert scene.api.patch("audit/labels/q0/", {"label": "yes"})["corrected"]
    assert not scene.api.patch("audit/labels/q1/", {"label": "yes"})["corrected"]
    assert scene.api.patch("audit/labels/q2/", {"label": None})["label"] is None
    scene.api.patch("audit/labels/q3/", {"label": "perhaps"}, status=400)
    assert (scene.figures("value", "size"), scene.differences()) == ((1, 3), {})
    logged = scene.project.events.filter(message__startswith="Corrected").order_by("pk")
    assert [event.message for event in logged] == [
        "Corrected the audit of “q0” from “no” to “yes”.",
        "Corrected the audit of “q2” from “yes” to skipped.",
    ]


def test_an_audit_starts_afresh_and_its_open_hit_labels_nothing(requester):
    scene = Audited(requester, 40)
    factories.work(scene.worker)
    scene.api.post("audit/", {"size": 40})
    scene.label("no", hits=1)
    stale = scene.api.post("audit/hits/")["hit"]
    assert scene.figures("value") == (0,)

    scene.api.delete("audit/")
    assert (scene.api.get("audit/"), scene.figures()) == ({"drawn": 0, "waiting": 0}, None)
    scene.audit(40)
    answers = [{"key": each["key"], "label": "no"} for each in stale["questions"]]
    scene.api.send("POST", f"/hits/{stale['id']}/answers/", {"answers": answers})
    assert scene.figures("value", "size") == (1, 40)
