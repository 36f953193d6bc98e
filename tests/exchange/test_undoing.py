import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage

from crowdplatform.exchange.importing import imports, undoing
from crowdplatform.exchange.tasks import run_import
from crowdplatform.learning import own_vectors, vectors
from crowdplatform.ops.integrity import vector_checks, verifying
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Hit, Media, Question, Worker
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import auditing
from crowdplatform.results import snapshots
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits
from crowdplatform.work.assigning import handout, rounds
from tests import factories
from tests.exchange.files import exported, finish, image, load


def questions(project, *names):
    return load(project, "id,text\n" + "".join(f"{name},About {name}\n" for name in names))


def undo(job):
    project = job.project
    job = undoing.undo(job, project.owner)
    project.refresh_from_db()
    assert verifying.faults(project) == []
    return job


def labels(project):
    return {row["question"]: row["label"] for row in exported(project, "results")}


def test_undoing_the_only_import_leaves_an_empty_draft_and_no_files(empty):
    job = load(empty, {"a.jpg": image()})
    files = Media.objects.values_list(*Media.FILES).get()
    setup.start(empty, empty.owner)
    assert undo(job).state == "undone"
    empty.refresh_from_db()
    assert (empty.state, empty.question_count, empty.columns) == ("draft", 0, [])
    assert Question.objects.count() == Media.objects.count() == 0
    assert not any(map(default_storage.exists, files))
    with pytest.raises(ValidationError, match="undone already"):
        undo(job)
    assert load(empty, {"a.jpg": image()}).added == 1


def test_later_questions_keep_their_answers_vectors_and_audit(empty, monkeypatch):
    for module in (vectors, own_vectors, vector_checks):
        monkeypatch.setattr(module, "PAGE", 2)
    questions(empty, "a")
    wrong = load(empty, "id,text,extra\nx,X,1\ny,Y,2\n")
    last = questions(empty, "b", "c")
    project = setup.start(empty, empty.owner)
    own_vectors.add(project, project.owner, list("axybc"), np.arange(10.0).reshape(5, 2))
    project.refresh_from_db()
    before = vectors.load(project)
    given = {"a": "yes", "b": "no", "c": "yes"}
    worker = factories.worker(project, "worker")
    factories.work(worker, lambda question: given.get(question.name))
    audits.draw(project, project.owner, 5)
    strata = auditing.strata(project)
    stale = setup.update(project, project.owner)

    undo(wrong)
    project.refresh_from_db()
    assert labels(project) == given
    assert [column["name"] for column in project.columns] == ["text"]
    assert (vectors.load(project) == before[[0, 3, 4]]).all()
    assert auditing.strata(project).tolist() == strata[[0, 3, 4]].tolist()
    assert snapshots.basis(stale) != snapshots.basis(project)
    shown = [q.name for hit in worker.hits.all() for q in handout.questions_of(hit)]
    assert sorted(shown) == ["a", "b", "c"]
    with pytest.raises(ValidationError, match="workers have given 2 answers"):
        undo(last)


def test_a_hold_is_kept_and_an_expired_hit_lapses(empty):
    questions(empty, "a")
    job = questions(empty, "b")
    project = setup.start(empty, empty.owner)
    hit = factories.next_hit(factories.worker(project, "worker"))
    with pytest.raises(ValidationError, match="Pause the project"):
        undo(job)
    factories.expire(hit)
    undo(job)
    assert Hit.objects.get().state == "lapsed"


def test_undone_answers_take_their_workers_along(empty):
    questions(empty, "a", "b")
    first = load(empty, "id,worker,label\na,ann,yes\na,bob,yes\n", "answers")
    load(empty, "id,worker,label\nb,bob,no\nb,cy,no\n", "answers")
    refitting.refit(empty.pk)
    undo(first)
    empty.refresh_from_db()
    assert labels(empty) == {"a": "", "b": "no"}
    workers = Worker._base_manager.order_by("number")
    assert list(workers.values_list("number", "name")) == [(0, "bob"), (1, "cy")]


def test_a_later_import_that_answers_its_questions_goes_first(empty):
    first = questions(empty, "a")
    second = load(empty, "id,worker,label\na,ann,yes\n", "answers")
    with pytest.raises(ValidationError, match=r"“answers\.csv” has answers"):
        undo(first)
    undo(second), undo(first)
    assert not Answer.objects.exists()


def test_answers_stay_if_the_budget_cannot_replace_them(empty):
    questions(empty, "a", "b")
    job = load(empty, "id,worker,label\na,ann,yes\n", "answers")
    setup.start(setup.update(empty, empty.owner, budget=1), empty.owner)
    with pytest.raises(ValidationError, match="Raise the budget to 2"):
        undo(job)
    assert Answer.objects.filter(batch=empty.last_batch).count() == 1


def test_a_round_that_counted_on_the_answers_is_closed(requester):
    project = factories.project(requester, questions=4, policy="sc-weight")
    rows = "".join(f"q{n},ann,yes\n" for n in range(4))
    job = load(project, f"id,worker,label\n{rows}", "answers")
    worker = factories.worker(project, "worker")
    factories.next_hit(worker)
    rounds.advance(project.pk)
    assert project.rounds.filter(closed_at=None).exists()
    undo(job)
    assert not project.rounds.filter(closed_at=None).exists()
    assert isinstance(factories.next_hit(worker), Hit)


def test_what_was_replaced_comes_back_unless_it_has_changed_again(empty):
    questions(empty, "a", "b", "c")
    load(empty, "id,worker,label\na,ann,yes\n", "answers")
    _, b, c = Question.objects.order_by("number")
    decisions.withdraw(empty, empty.owner, b)
    answers = load(empty, "id,worker,label\na,ann,no\n", "answers", choices={"replace": True})
    gold = load(empty, "id,gold\nb,no\nc,no\n", "gold", choices={"replace": True})
    decisions.set_gold(empty, empty.owner, {c.pk: factories.value(empty, "yes")})
    undo(gold), undo(answers)
    assert labels(empty) == {"a": "yes", "b": "", "c": "yes"}
    assert [q.role for q in Question.objects.order_by("number")] == ["open", "withdrawn", "gold"]


def test_a_large_import_goes_from_sight_at_once_and_is_deleted_later(empty, monkeypatch):
    job = questions(empty, "a")
    monkeypatch.setattr(imports, "_LARGE", 1)
    job = undo(job)
    assert (job.state, labels(empty), Question.objects.count()) == ("running", {}, 1)
    assert run_import.take_due() == [("run_import", job.pk, True)]
    assert (finish(job).state, Question.objects.count()) == ("undone", 0)
