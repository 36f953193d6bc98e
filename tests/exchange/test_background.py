"""An import appears whole or not at all, whatever happens while it runs."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from crowdplatform.background.models import Lease
from crowdplatform.exchange.importing import adding, imports, loading, running
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.tasks import run_import
from crowdplatform.ops.integrity import invariants, recounts
from crowdplatform.projects.models import Answer, Media, Question, Worker
from crowdplatform.projects.money import answer_counts
from crowdplatform.projects.people import members
from tests import factories
from tests.exchange.files import exported, finish, image, queue, source

EXPORT = "HITId,WorkerId,Input.text,Answer.label\n" + "".join(
    f"h{n},w{n % 3},New {n},no\n" for n in range(6)
)


class Killed(BaseException):
    """Passes every handler, as the end of a process does."""


@pytest.fixture
def before_step(monkeypatch):
    """Has something happen before a run's nth step. A step is two rows."""
    monkeypatch.setattr(loading, "STEP", 2)
    monkeypatch.setattr(loading, "_MEDIA_STEP", 2)
    note = running._Run._note_progress

    def arrange(step, happening):
        steps = iter(range(1, 100))

        def noting(run, share):
            note(run, share)
            if next(steps) == step:
                happening()

        monkeypatch.setattr(running._Run, "_note_progress", noting)

    return arrange


def kill():
    raise Killed


def let_time_pass():
    past = timezone.now() - timedelta(seconds=1)
    Import.objects.exclude(due_at=None).update(due_at=past)
    Lease.objects.update(not_before=past)


def faults(project):
    project.refresh_from_db()
    return [fault for check in (*invariants.CHECKS, *recounts.CHECKS) for fault in check(project)]


def test_workers_carry_on_and_see_nothing_of_a_running_import(project, before_step):
    def meanwhile():
        assert Answer.objects.count() == 4
        assert 0.5 < Import.objects.get().progress < 1
        hit = factories.next_hit(factories.worker(project, "w0"))
        assert max(hit.questions) < 10
        factories.submit(hit)
        counts = [len(exported(project, table)) for table in ("results", "answers", "workers")]
        assert counts == [10, 3, 1]
        assert faults(project) == []
        with pytest.raises(ValidationError, match="An import is running"):
            adding.add_questions(project, project.owner, [("x", {"text": "x"})])

    before_step(6, meanwhile)
    job = finish(queue(project, EXPORT, "answers"))
    assert (job.error, job.added, faults(project)) == ("", 6, [])
    assert list(project.workers.order_by("number").values_list("number", "name")) == list(
        enumerate(["w0", "w0 (imported)", "w1", "w2"])
    )


@pytest.mark.parametrize("step", [1, 3, 6])
def test_a_killed_import_shows_nothing_and_then_runs_again(project, before_step, step):
    before_step(step, kill)
    job = queue(project, EXPORT, "answers")
    assert run_import.take_due() == [("run_import", job.pk, False)]
    with pytest.raises(Killed):
        finish(job)
    assert (faults(project), project.question_count, project.workers.count()) == ([], 10, 0)
    assert run_import.take_due() == []
    assert finish(job).attempts == 1

    let_time_pass()
    assert run_import.take_due() == [("run_import", job.pk, False)]
    assert (finish(job).added, job.skipped, faults(project)) == (6, 0, [])
    assert (Question.objects.count(), Worker._base_manager.count()) == (16, 3)


def test_an_import_killed_while_it_counts_its_answers_goes_on_counting(project, monkeypatch):
    rows = "".join(f"q{n},{worker},no\n" for n in range(8) for worker in "ab")
    job = queue(project, f"id,worker,label\n{rows}", "answers")
    recount, calls = answer_counts.recount, iter([False, True])
    with monkeypatch.context() as patch:
        patch.setattr(answer_counts, "_SMALLEST_RECOUNT", 2)
        patch.setattr(answer_counts, "recount", lambda *to: kill() if next(calls) else recount(*to))
        with pytest.raises(Killed):
            finish(job)
    assert (faults(project), len(exported(project, "answers")), project.shortfall) == ([], 16, 8)
    with pytest.raises(ValidationError, match="already finished"):
        imports.cancel(job)
    members.change(project.workers.get(name="b"), project.owner, left_out=True)
    factories.work(factories.worker(project, "c"), lambda _: "yes", hits=1)

    let_time_pass()
    assert (finish(job).state, job.added, faults(project)) == ("done", 16, [])
    assert sum(Question.objects.values_list("counted_answers", flat=True)) == 8 + project.hit_size


def test_an_import_that_keeps_killing_its_process_is_given_up(project, before_step, media_root):
    job = queue(project, {f"{n}.jpg": image() for n in range(4)})
    for _ in range(running.MOST_ATTEMPTS):
        before_step(2, kill)
        with pytest.raises(Killed):
            finish(job)
        assert Media.objects.count() == 2
        let_time_pass()
    assert "cut off 3 times" in finish(job).error
    assert (Question.objects.count(), Media.objects.count()) == (10, 0)
    assert list((media_root / "questions").iterdir()) == []


def test_a_run_that_was_taken_for_dead_writes_no_more(project, before_step):
    job = queue(project, EXPORT, "answers")

    def take_over():
        let_time_pass()
        running.run(job.pk)

    before_step(2, take_over)
    assert (finish(job).state, job.added, job.attempts) == ("done", 6, 2)
    assert (faults(project), Question.objects.count()) == ([], 16)


def test_a_running_import_can_be_stopped(project, before_step):
    job = queue(project, EXPORT, "answers")
    before_step(6, lambda: imports.cancel(job))
    assert finish(job).state == "cancelled"
    counts = [model._base_manager.count() for model in (Question, Answer, Worker)]
    assert counts == [10, 0, 0]


def test_a_projects_imports_run_in_the_order_given(empty):
    first = queue(empty, "id,text\n1,a\n")
    second = queue(empty, "id,worker,label\n1,w,no\n", "answers")
    assert run_import.take_due() == [("run_import", first.pk, False)]
    finish(first)
    assert run_import.take_due() == [("run_import", second.pk, False)]
    assert finish(second).added == 1
    let_time_pass()
    assert run_import.take_due() == []


def test_an_upload_that_nobody_starts_is_deleted_after_a_day(empty, media_root):
    job = imports.upload(empty, empty.owner, [source("a.csv", "text\na\n")])
    assert finish(job).can_start
    Import.objects.update(created_at=timezone.now() - imports.KEPT)
    let_time_pass()
    assert run_import.take_due() == [("run_import", job.pk, False)]
    assert finish(job).state == "cancelled"
    assert list((media_root / "uploads").iterdir()) == []
    with pytest.raises(ValidationError, match="Upload them again"):
        imports.start(job, empty.owner, "questions")
