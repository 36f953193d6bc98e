from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crowdplatform.exchange.importing import undoing
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import deleting
from crowdplatform.projects.models import Project, Question, Settlement
from crowdplatform.projects.questions import decisions
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting
from tests import factories
from tests.api import scene
from tests.api.client import Api
from tests.exchange.files import load
from tests.feed.scenes import feed_of, judge, overrule, question, settled_project, settling_project


def test_pages_give_each_event_once_and_the_cursor_can_be_kept(requester):
    project, _ = settled_project(requester)
    api, cursor, seen, more = Api.of(requester, project), "", [], True
    while more:
        page = api.get(f"settled/?after={cursor}&limit=7")
        seen, cursor, more = seen + page["results"], page["cursor"], page["more"]
    assert sorted(each["question"] for each in seen) == sorted(f"q{n}" for n in range(20))
    assert api.get(f"settled/?after={cursor}") == {"results": [], "cursor": cursor, "more": False}

    overrule(project, "q1", "no")
    overrule(project, "q1", "no")
    decisions.withdraw(project, requester, question(project, "q2"))
    later = api.get(f"settled/?after={cursor}")["results"]
    assert [(each["question"], each["label"], each["reason"]) for each in later] == [
        ("q1", "no", "requester"),
        ("q2", None, "withdrawn"),
    ]


def test_an_empty_feed_has_a_cursor(requester, project):
    api = Api.of(requester, project)
    assert api.get(f"settled/?after={api.get('settled/')['cursor']}")["results"] == []


@pytest.mark.parametrize("cursor", ["7", "x", "999-1-1", "1-1-" + "9" * 40])
def test_a_cursor_of_no_project_or_of_another_is_refused(requester, project, cursor):
    assert "not a cursor" in str(
        Api.of(requester, project).refusal("GET", f"settled/?after={cursor}")
    )


def test_a_cursor_from_before_a_restore_misses_nothing(requester):
    project = settling_project(requester)
    overrule(project, "q0", "no")
    with scene.undone():
        overrule(project, "q1", "no")
        cursor = feed_of(project)[-1]["id"]
    overrule(project, "q2", "no")
    assert [each["question"] for each in feed_of(project, cursor)] == ["q2"]


def test_a_page_reads_the_feed_by_its_index_alone(requester):
    project, _ = settled_project(requester)
    api, cursor = Api.of(requester, project), feed_of(project)[9]["id"]
    with CaptureQueriesContext(connection) as queries:
        api.get(f"settled/?after={cursor}")
    read = " ".join(each["sql"] for each in queries)
    assert read.count('FROM "projects_settlement"') == 2
    assert not any(word in read for word in ("projects_question", "projects_answer", "OFFSET"))


def test_undoing_an_import_takes_back_what_rested_on_it(requester):
    project = settling_project(requester, questions=1, r_max=1)
    added = load(project, "id,text\nnew,New\n")
    answers = load(project, "question,worker,label\nq0,past,yes\n", kind="answers")
    overrule(project, "new", "no")
    judge(project)
    last = feed_of(project)[-1]["id"]

    undoing.undo(answers, requester)
    undoing.undo(added, requester)
    assert [(each["question"], each["reason"]) for each in feed_of(project, last)] == [
        ("q0", "reopened"),
        ("new", "deleted"),
    ]


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda: Settlement.objects.filter(number=1).delete(), "and 1 are stored"),
        (lambda: Question.objects.update(settlement=None), "but the feed gives"),
        (
            lambda: Question.objects.update(role="withdrawn", is_open=False),
            "withdrawn, but settled",
        ),
        (lambda: Project.objects.update(settled_by_reason={"r_max": 2}), "settled questions as"),
        (lambda: Settlement.objects.update(results={}), "lacks the requester's decision"),
        (
            lambda: Settlement.objects.filter(number=2).update(name="q0", reason="r_max"),
            "settled twice",
        ),
    ],
)
def test_verify_finds_a_damaged_feed(requester, damage, fault):
    project = settling_project(requester)
    overrule(project, "q0", "no")
    overrule(project, "q1", "no")
    damage()
    project.refresh_from_db()
    assert fault in " ".join(verifying.faults(project))


def test_verify_finds_an_answer_bought_after_settling(requester):
    project, _ = settled_project(requester)
    Settlement.objects.update(created_at=project.created_at)
    assert "handed out after it had settled" in " ".join(verifying.faults(project))


def test_the_feed_goes_with_its_project(requester):
    deleting.delete(settled_project(requester)[0], owed_at_most=40)
    assert not Settlement.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_reader_among_concurrent_writers_misses_and_repeats_nothing():
    project = settling_project(factories.user("owner", is_staff=True), questions=60, r_max=1)
    factories.work(factories.worker(project, "alone"))
    refitting.refit(project.pk)
    api = Api.of(project.owner, project)

    def closing(write, *arguments):
        try:
            write(*arguments)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        writers = []
        for n in range(12):
            writers.append(pool.submit(closing, overrule, project, f"q{n}", "no"))
            writers.append(pool.submit(closing, settling.run, project.pk))
        seen, cursor, is_last = [], "", False
        while not is_last:
            is_last = all(writer.done() for writer in writers)
            page = api.get(f"settled/?after={cursor}&limit=1000")
            seen, cursor = seen + page["results"], page["cursor"]
    assert [writer.result() for writer in writers]
    assert seen == feed_of(project)
    latest = {each["question"]: each["label"] for each in seen}
    assert latest == {f"q{n}": "no" if n < 12 else "yes" for n in range(60)}
    assert Project.objects.get().settled_count == 60
