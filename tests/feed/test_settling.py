import csv
import io
import random

import pytest
from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing import adding
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import refitting, summary
from crowdplatform.results.tasks import settle
from crowdplatform.work import audits
from crowdplatform.work.assigning import rounds, waiting
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.api.client import Api
from tests.feed.scenes import (
    feed_of,
    judge,
    question,
    settled_project,
    settling_project,
    work_until_idle,
)


def import_answers(project, workers, names, label):
    given = factories.value(project, label)
    rows = [(name, worker, given, None) for name in names for worker in workers]
    adding.add_answers(project, project.owner, rows)


def test_a_large_budget_buys_few_answers_on_an_easy_job(requester):
    project, rng = settling_project(requester, questions=60, r_min=2), random.Random(0)

    def reliable(asked):
        truth = factories.careful(asked)
        return truth if rng.random() < 0.95 else {"yes": "no", "no": "yes"}[truth]

    work_until_idle(project, factories.crowd(project, 8), reliable)

    feed = feed_of(project)
    sure = [each for each in feed if each["reason"] != "exhausted"]
    assert len(feed) == len({each["question"] for each in feed})
    assert len(sure) >= 45
    assert all(each["confidence"] >= 0.95 and each["answers"] >= 2 for each in sure)
    assert project.spent <= 3.5 * 60


def test_rounds_pass_over_what_is_settled(requester):
    project = settling_project(requester, policy="qf", round_alpha=1)
    workers = factories.crowd(project, 5)
    for _ in range(4):
        work_until_idle(project, workers)
        rounds.advance(project.pk)
    assert project.settled_count == 20
    assert project.spent <= 3 * 20


def test_nothing_settles_before_any_answers_can_be_compared(requester):
    project = settling_project(requester, settle_at=0.5)
    factories.work(factories.worker(project, "alone"), factories.careful)
    judge(project)
    assert feed_of(project) == []


def test_beyond_r_min_an_answer_is_bought_only_once_the_question_is_found_unsure(requester):
    project = settling_project(requester)
    first, second, third = factories.crowd(project, 3)
    factories.work(first)
    assert factories.next_hit(second) == Reason.HELD
    judge(project)
    assert len(factories.next_hit(second).questions) == 20
    assert factories.next_hit(third) == Reason.HELD


def test_r_max_settles_an_unsure_question_and_the_project_waits_for_more(requester):
    project = settling_project(requester, r_max=1, stop_when_no_gain=True)
    worker = factories.worker(project, "alone")
    work_until_idle(project, [worker])
    judge(project)

    assert {each["reason"] for each in feed_of(project)} == {"r_max"}
    assert project.state == "running"
    assert factories.next_hit(worker) == Reason.NO_QUESTIONS
    assert Reason.NO_QUESTIONS.is_temporary
    assert waiting.waiting_for(project) == ["More questions. There is nothing left to ask."]
    factories.add_questions(project, 1)
    assert factories.next_hit(worker).questions == [20]


def test_a_panels_participant_is_not_left_waiting(requester):
    project, _ = settled_project(requester)
    link = members.invite(project, requester, for_panel=True)
    assert factories.next_hit(members.admit_participant(link, "p1")) == Reason.NOTHING_LEFT


def test_a_hit_has_both_the_newest_questions_and_the_oldest_unsure_ones(requester):
    project = settling_project(requester, questions=10, hit_size=10)
    first, second = factories.crowd(project, 2)
    factories.work(first)
    factories.add_questions(project, 300)
    judge(project)
    factories.add_questions(project, 1)  # The snapshot has not seen it.
    assert {0, 310} <= set(factories.next_hit(second).questions)


def test_a_large_crowd_gets_full_hits_until_every_question_is_held(requester):
    project = settling_project(requester, questions=605, hit_size=50)
    *crowd, last = factories.crowd(project, 14)
    hits = [factories.next_hit(worker).questions for worker in crowd]
    assert [len(hit) for hit in hits] == [50] * 12 + [5]
    assert sorted(number for hit in hits for number in hit) == list(range(605))
    assert factories.next_hit(last) == Reason.HELD


def test_a_settled_result_stays_whatever_comes_later(requester):
    def label(asked):
        return "Beagle" if asked.number % 2 else "Cat"

    project, _ = settled_project(requester, label, labels=factories.ANIMALS)
    api = Api.of(requester, project)
    [told] = [each for each in feed_of(project) if each["question"] == "q1"]
    import_answers(project, [f"late-{n}" for n in range(9)], ["q1"], "Cat")

    for _ in ("folded in", "refitted"):
        project.refresh_from_db()
        assert Results(project).of([question(project, "q1")]).public(0) == "Beagle"
        judge(project)
    [result] = api.rows("results/?question=q1&settled=true&label=Beagle")
    assert (result["settled"], result["decided_by"]) == (True, "people")
    assert result["confidence"] == pytest.approx(told["confidence"])
    assert result["distribution"][0]["label"] != "Beagle"
    row = list(csv.DictReader(io.StringIO(api.download("results.csv").decode("utf-8-sig"))))[1]
    assert (row["label"], row["settled"].lower()) == ("Beagle", "true")
    assert row["path"].endswith("Beagle")
    assert api.rows("results/?settled=false") == []
    assert len(feed_of(project)) == 20


def test_every_kind_of_field_is_frozen(requester):
    specs = [
        {"key": "topic", "kind": "choice", "labels": ["a", "b"]},
        {"key": "tags", "kind": "multi", "labels": ["x", "y", "z"]},
        {"key": "stars", "kind": "rating", "min": 1, "max": 5},
        {"key": "why", "kind": "text", "required": False},
    ]
    project = settling_project(requester, questions=4, specs=specs, r_min=2, r_max=2)
    said = {"topic": "a", "tags": ["x", "z"], "stars": 4, "why": "So."}
    work_until_idle(project, factories.crowd(project, 2), lambda _: said)
    other = {"topic": "b", "tags": ["y"], "stars": 1}
    import_answers(project, [f"late-{n}" for n in range(9)], ["q0"], other)
    judge(project)

    told, result = feed_of(project)[0], Api.of(requester, project).rows("results/")[0]
    expected = said | {"why": ["So.", "So."], "stars": pytest.approx(4, abs=0.2)}
    assert told["values"] == result["values"] == expected


def test_the_audits_calibration_holds_back_a_crowd_that_agrees_and_is_wrong(requester):
    def settled(is_audited):
        project = settling_project(requester, questions=60, settle_at=None)
        for label, first in (("no", 0), ("yes", 1)):
            import_answers(project, "abc", [f"q{n}" for n in range(first, 60, 2)], label)
        refitting.refit(project.pk)
        if is_audited:
            audits.draw(project, requester, 40)
            while hit := audits.next_hit(project, requester):
                factories.submit(hit, factories.clicking)
        judge(project := setup.update(project, requester, settle_at=0.95))
        assert bool(summary.read(project).audit) == is_audited
        return project.settled_by_reason.get("confidence", 0)

    assert (settled(is_audited=False), settled(is_audited=True)) == (60, 0)


def test_a_question_that_is_given_back_needs_another_answer(requester):
    project, workers = settled_project(requester)
    before, last = question(project, "q3"), feed_of(project)[-1]["id"]
    decisions.reopen(project, requester, before)
    judge(project)
    assert [each["reason"] for each in feed_of(project, last)] == ["reopened"]

    work_until_idle(project, workers)
    again = feed_of(project, last)[-1]
    assert (again["reason"], again["answers"]) == ("confidence", before.answer_count + 1)


def test_a_hit_in_progress_is_paid_when_its_questions_settle_but_a_late_one_is_not(requester):
    project = settling_project(requester, questions=2, hit_size=1, r_max=3)
    on_time, late = map(factories.next_hit, factories.crowd(project, 2))
    factories.expire(late)
    import_answers(project, "abc", ["q0", "q1"], "yes")
    judge(project)

    assert factories.submit(on_time, "no").outcomes == ["kept"]
    assert factories.submit(late, "no").outcomes == ["not_needed"]
    assert [each["label"] for each in feed_of(project)] == ["yes", "yes"]


def test_what_is_settled_stays_so_without_settle_at(requester):
    project, workers = settled_project(requester)
    setup.update(project, requester, settle_at=None)
    factories.add_questions(project, 1)
    bought = Answer.objects.count()
    work_until_idle(project, workers)
    assert Answer.objects.count() == bought + len(workers)
    assert len(feed_of(project)) == 20


def test_a_past_event_keeps_a_merged_label_and_keeps_it_from_being_deleted(requester):
    project = settling_project(requester, labels=["yes", "no", "maybe"])
    decisions.overrule(
        project, requester, question(project, "q0"), factories.value(project, "maybe")
    )
    decisions.reopen(project, requester, question(project, "q0"))
    maybe = factories.label(project, "maybe")
    with pytest.raises(ValidationError, match="in use"):
        label_edits.delete(project, requester, maybe)
    label_edits.merge(project, requester, maybe, factories.label(project, "no").pk)
    assert [each["label"] for each in feed_of(project)] == ["maybe", None]


def test_the_job_is_due_only_while_there_is_something_to_judge(requester, project):
    judge(project)
    draft = settling_project(requester, start=False)
    decisions.set_gold(draft, requester, {question(draft, "q0").pk: factories.value(draft, "no")})
    judge(draft)
    assert settle.take_due() == feed_of(draft) == []

    setup.start(draft, requester)
    assert settle.take_due() == [("settle", draft.pk, False)]
    judge(draft)
    assert [each["decided_by"] for each in feed_of(draft)] == ["requester"]
    assert Question.objects.filter(settlement__isnull=False).count() == 1
