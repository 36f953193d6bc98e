import threading

import numpy as np
import pytest

from crowdplatform.background.jobs import side_by_side
from crowdplatform.celery import app
from crowdplatform.exchange.importing import adding
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.results import snapshots
from crowdplatform.results.models import Snapshot, SnapshotPage
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import refitting
from crowdplatform.work import own_answers
from tests import factories
from tests.factories import careful, work
from tests.results import warm


@pytest.fixture
def fitted(requester):
    """A running project with a snapshot of two workers' answers. One of its questions is gold."""
    project = factories.project(requester, hit_size=100, decline_workers=False)
    gold = Question.objects.get(number=9)
    decisions.overrule(project, requester, gold, factories.value(project, "yes"))
    work(factories.worker(project, "careful"), careful)
    factories.submit(factories.next_hit(factories.worker(project, "unsure")), confidence=0.6)
    assert not warm.refit(project.pk)
    return fresh(project)


def fresh(project):
    return Project.objects.get(pk=project.pk)


def import_answer(project, label, **options):
    rows = [("q1", "outsider", factories.value(project, label), None)]
    adding.add_answers(fresh(project), project.owner, rows, **options)


def test_new_answers_workers_and_questions_are_fitted_warm(fitted):
    work(factories.worker(fitted, "newcomer"), careful)
    assert warm.refit(fitted.pk)
    factories.add_questions(fitted, 2)
    import_answer(fitted, "no")
    work(fitted.workers.get(name="careful"), careful)
    assert warm.refit(fitted.pk)
    assert Snapshot.objects.get().answer_count == 3 * 9 + 1 + 2
    assert Results(fresh(fitted)).overview()[0].tolist() == [1, 0] * 6


def test_a_small_project_is_fitted_from_nothing(fitted):
    import_answer(fitted, "no")
    refitting.refit(fitted.pk)
    assert not Snapshot.objects.get().is_warm
    assert not SnapshotPage.objects.filter(field=snapshots.ANSWERS).exists()


def correct_an_answer(project):
    hit = Hit.objects.get(worker__name="unsure")
    own_answers.correct(hit, hit.keys[0], factories.value(project, "no"))


@pytest.mark.parametrize(
    "change",
    [
        lambda p: setup.update(p, p.owner, r_min=2),
        lambda p: correcting.delete(p, p.owner, [Question.objects.get(number=0).pk]),
        lambda p: members.change(p.workers.get(name="unsure"), p.owner, left_out=True),
        lambda p: import_answer(p, "yes", replace=True),
        correct_an_answer,
        lambda p: SnapshotPage.objects.filter(field=snapshots.ANSWERS).update(results=b"damaged"),
    ],
)
def test_any_other_change_is_fitted_from_nothing(fitted, change):
    import_answer(fitted, "no")
    assert warm.refit(fitted.pk)
    change(fresh(fitted))
    work(factories.worker(fitted, "newcomer"), careful)
    assert not warm.refit(fitted.pk)


@pytest.mark.parametrize("reader", [None, Results.for_download])
def test_a_stopped_projects_results_do_not_depend_on_its_earlier_refits(fitted, reader):
    work(factories.worker(fitted, "newcomer"), careful)
    warm.refit(fitted.pk)
    while_running = Results(fresh(fitted)).overview()[1]
    assert not refitting.due().exists()

    setup.pause(fitted, fitted.owner)
    assert refitting.due().exists()
    reader(fresh(fitted)) if reader else warm.refit(fitted.pk)
    assert not refitting.due().exists()
    final = Results(fresh(fitted)).overview()[1]

    Snapshot.objects.all().delete()
    refitting.refit(fitted.pk)
    np.testing.assert_array_equal(final, Results(fresh(fitted)).overview()[1])
    assert not np.array_equal(final, while_running)


def test_only_a_celery_task_works_side_by_side():
    both_began = threading.Barrier(2, timeout=20)

    def thread_of(_):
        return threading.get_ident()

    @app.task
    def meet():
        return sorted(side_by_side(lambda _: both_began.wait(), "ab"))

    assert set(side_by_side(thread_of, "ab")) == {threading.get_ident()}
    assert meet.apply().get() == [0, 1]


def test_fields_that_are_fitted_side_by_side_get_the_same_results(requester):
    specs = [
        {"key": "label", "kind": "choice", "title": "Label", "labels": ["yes", "no"]},
        {"key": "tags", "kind": "multi", "title": "Tags", "labels": ["a", "b"]},
        {"key": "stars", "kind": "rating", "title": "Stars"},
    ]
    project = factories.project(requester, (), specs=specs, hit_size=100)
    for n, worker in enumerate(factories.crowd(project, 3)):
        work(worker, lambda q, n=n: {"label": careful(q), "tags": ["ab"[n % 2]], "stars": n + 1})

    def confidences():
        Snapshot.objects.all().delete()
        refitting.refit(project.pk)
        now = fresh(project)
        return [Results(now, field).overview()[1] for field in now.fitted_fields]

    np.testing.assert_array_equal(app.task(confidences).apply().get(), confidences())
