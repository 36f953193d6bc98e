import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from django.db import connection

from crowdplatform.background import leases
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project
from crowdplatform.results import tasks
from crowdplatform.results.models import Snapshot
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import refitting
from tests import factories


@pytest.fixture
def refits(monkeypatch):
    """The id of the project for each refit that has run."""
    ran, refit = [], refitting.refit
    monkeypatch.setattr(refitting, "refit", lambda pk: (ran.append(pk), refit(pk)))
    monkeypatch.setattr(tasks, "refit", replace(tasks.refit, work=refitting.refit))
    return ran


def with_results(project):
    """How many questions a reader finds a result for."""
    results = Results.for_download(Project.objects.get(pk=project.pk))
    return int((results.overview()[0] >= 0).sum())


def test_a_reader_who_polls_sees_every_answer_and_seldom_refits(requester, refits):
    project = factories.project(requester, questions=130, budget=500, hit_size=100)
    worker = factories.worker(project, "worker-1")
    factories.work(worker, hits=1)
    setup.update(project, requester, hit_size=1)
    assert with_results(project) == 100
    for answered in range(101, 116):
        factories.work(worker, hits=1)
        assert with_results(project) == answered
    assert len(refits) == 2  # At 100 answers, and once a tenth more had come.


def test_a_project_that_is_not_running_is_read_from_a_fit_of_every_answer(requester, refits):
    project = factories.project(requester, questions=21, budget=21, hit_size=20)
    worker = factories.worker(project, "worker-1")
    for _ in range(2):
        factories.work(worker, hits=1)
        with_results(project)
    assert Snapshot.objects.get().last_answer == with_results(project) == 21
    assert len(refits) == 2


def test_a_reader_does_not_repeat_a_refit_that_has_just_ended(project, worker, refits, monkeypatch):
    def take_after_a_refit(*arguments, **options):
        tasks.refit(project.pk)
        return take(*arguments, **options)

    factories.work(worker)
    take = leases.take
    monkeypatch.setattr(leases, "take", take_after_a_refit)
    assert with_results(project) == 10
    assert refits == [project.pk]


@pytest.mark.django_db(transaction=True)
def test_readers_wait_for_the_refit_that_has_the_lease(project, worker, refits):
    def read(_):
        try:
            return with_results(project)
        finally:
            connection.close()

    def refit_in_the_background():
        tasks.refit(project.pk)
        connection.close()

    factories.work(worker)
    assert tasks.refit.take_due() == [("refit", project.pk, False)]
    background = threading.Timer(0.2, refit_in_the_background)
    background.start()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(4))) == [10] * 4
    background.join()
    assert refits == [project.pk]


def test_a_download_leaves_many_fields_of_tags_to_the_background(requester, refits):
    tags = [f"tag-{n}" for n in range(50)]
    specs = [{"key": f"field-{n}", "kind": "multi", "labels": tags} for n in range(20)]
    project = factories.project(requester, questions=600, budget=600, specs=specs)
    Results.for_download(project)
    assert refits == []
    assert tasks.refit.take_due() == [("refit", project.pk, True)]
