"""What happens to settled results, and to the feed, when workers, labels and fields change."""

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects import steps
from crowdplatform.projects.fields import field_edits, label_edits, retelling
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting
from crowdplatform.projects.tasks import retell
from crowdplatform.results.feed import settling
from crowdplatform.work import consenting
from taxonomy.building import NewLabel
from tests import factories
from tests.console.scenes import url, words
from tests.exchange.files import exported, load
from tests.feed.scenes import feed_of, judge, overrule, question, settling_project


def told(project, after=""):
    return [(each["question"], each["label"], each["reason"]) for each in feed_of(project, after)]


def with_comments(owner):
    """Two workers have settled q0 and q1, each with a comment."""
    specs = [
        {"key": "verdict", "kind": "choice", "labels": ["yes", "no", "maybe"]},
        {"key": "why", "kind": "text"},
    ]
    project = settling_project(owner, 2, specs=specs, r_min=2, r_max=2, consent="May we?")
    for worker in factories.crowd(project, 2):
        consenting.decide(worker, 1, accepted=True)
        factories.work(
            worker,
            lambda asked, who=worker.name: {
                "verdict": "maybe" if asked.number else "yes",
                "why": f"Says {who}",
            },
        )
    judge(project)
    assert project.settled_count == 2
    return project


def test_leaving_out_a_worker_reopens_what_rested_on_them(requester):
    project = settling_project(requester, questions=3, r_max=1)
    load(project, "question,worker,label\nq0,cheat,yes\nq1,cheat,yes\nq2,other,no\n", "answers")
    judge(project)
    overrule(project, "q1", "no")
    last, cheat = feed_of(project)[-1]["id"], project.workers.get(name="cheat")

    members.change(cheat, requester, left_out=True)
    project.refresh_from_db()
    assert told(project, last) == [("q0", None, "reopened")]
    assert [row["label"] for row in exported(project, "results")] == ["", "no", "no"]
    assert project.shortfall == 1

    factories.work(factories.worker(project, "honest"), "no")
    judge(project)
    assert told(project, last)[1:] == [("q0", "no", "r_max")]
    members.change(cheat, requester, blocked=False)
    assert told(project, last)[2:] == [("q0", None, "reopened")]


def test_a_reopened_question_waits_for_a_model_that_has_not_learnt_from_that_worker(requester):
    project = settling_project(requester, settle_at=0.7, r_max=2)
    first, second = factories.crowd(project, 2)
    for worker in first, second:
        factories.work(worker, factories.careful)
        judge(project)
    assert project.settled_by_reason == {"confidence": 20}

    members.change(first, requester, left_out=True)
    settling.run(project.pk)
    judge(project)
    assert project.settled_count == 0  # Nothing is known of a lone worker.


def test_leaving_out_a_model_reopens_what_it_had_decided(requester):
    project = settling_project(requester, questions=1, r_max=1)
    load(project, "question,worker,label\nq0,past,yes\n", "answers")
    load(project, "question,model,label\nq0,net,yes\n", "predictions")
    judge(project)
    members.change(project.workers.get(kind="model"), requester, left_out=True)
    assert told(project)[1:] == [("q0", None, "reopened")]


def test_merging_and_renaming_send_new_events_and_change_no_old_one(requester):
    project = with_comments(requester)
    before = feed_of(project)
    maybe, no, yes = (factories.label(project, name) for name in ("maybe", "no", "yes"))
    label_edits.merge(project, requester, maybe, no.pk)
    label_edits.describe(project, requester, yes, "yes", "Only a description.", [])
    label_edits.describe(project, requester, yes, "aye", "", [])

    assert feed_of(project)[:2] == before
    assert told(project, before[-1]["id"]) == [
        ("q1", "no", before[1]["reason"]),
        ("q0", "aye", before[0]["reason"]),
    ]


def test_a_long_feed_is_told_of_changed_labels_in_the_background(requester, monkeypatch):
    monkeypatch.setattr(retelling, "MOST_AT_ONCE", 1)
    monkeypatch.setattr(steps, "SMALLEST_STEP", 1)
    project = with_comments(requester)
    before = feed_of(project)
    maybe, no, yes = (factories.label(project, name) for name in ("maybe", "no", "yes"))
    label_edits.merge(project, requester, maybe, no.pk)
    label_edits.describe(project, requester, yes, "aye", "", [])
    assert feed_of(project) == before
    assert retell.take_due() == [("retell", project.pk, False)]

    retell(project.pk)
    assert [each[:2] for each in told(project, before[-1]["id"])] == [("q1", "no"), ("q0", "aye")]
    assert not retelling.due().exists()
    project.refresh_from_db()
    assert verifying.faults(project) == []


def test_later_comments_and_fields_change_no_event(requester):
    project = with_comments(requester)
    before = feed_of(project)
    load(project, "question,worker,verdict,why\nq0,late,no,Too late\n", "answers")
    field_edits.add(project, requester, {"key": "stars", "kind": "rating", "required": False})
    field_edits.move(project, requester, "stars", -2)
    assert feed_of(project) == before


def test_a_new_required_field_is_asked_of_settled_questions(requester):
    project = with_comments(requester)
    spec = {"key": "tone", "kind": "choice", "labels": [NewLabel("calm"), NewLabel("angry")]}
    field_edits.add(project, requester, spec)
    judge(project)
    assert told(project)[2:] == [("q0", None, "reopened"), ("q1", None, "reopened")]

    for name, tones in [("first", []), ("second", ["calm", "calm"])]:  # r_min is 2.
        consenting.decide(worker := factories.worker(project, name), 1, accepted=True)
        factories.work(worker, {"verdict": "yes", "why": "So.", "tone": "calm"})
        judge(project)
        assert [each["values"]["tone"] for each in feed_of(project)[4:]] == tones


def test_comments_that_are_deleted_or_withdrawn_leave_the_feed(requester):
    project = with_comments(requester)
    correcting.delete(project, requester, [question(project, "q0").pk])
    consenting.decide(project.workers.get(name="worker-0"), 1, accepted=False)
    assert [each["values"]["why"] for each in feed_of(project)] == [[], ["Says worker-1"], [], []]
    assert told(project)[2:] == [("q0", None, "deleted"), ("q1", None, "reopened")]


def test_the_pages_do_not_call_sure_what_only_reached_r_max(requester, client):
    project = settling_project(requester, settle_at=0.7, r_min=2, r_max=2)
    first, second = factories.crowd(project, 2)
    factories.work(first, factories.careful)
    factories.work(second, lambda asked: factories.careful(asked) if asked.number > 3 else "yes")
    judge(project)
    overrule(project, "q9", "no")
    client.force_login(requester)
    for page in ("dashboard", "report"):
        text = words(client.get(url(page, project)))
        assert "17 sure enough, 2 unsure at r_max, 1 decided by a requester" in text


def test_a_known_label_that_was_merged_settles_as_its_target(requester):
    project = settling_project(requester, labels=["yes", "no", "maybe"], start=False)
    overrule(project, "q0", "maybe")
    maybe, no = (factories.label(project, name) for name in ("maybe", "no"))
    label_edits.merge(project, requester, maybe, no.pk)
    judge(setup.start(project, requester))
    assert told(project) == [("q0", "no", "requester")]
