import sys

import numpy as np
import pytest
from django.core.exceptions import ValidationError

from crowdplatform.background import tasks
from crowdplatform.learning import encoding, progress, vectors
from crowdplatform.learning.encoders import PICTURE_MODEL, pretrained
from crowdplatform.learning.models import Encoding, VectorPage
from crowdplatform.projects.lifecycle import cloning, deleting, setup
from crowdplatform.projects.models import Hit
from tests import factories
from tests.api.client import Api, file
from tests.exchange.files import image
from tests.learning.scenes import catch_up, headlines, learning


def test_a_project_that_does_not_learn_is_never_encoded(project):
    assert not encoding.due().exists()
    assert progress.read(project).state == "off"


def test_the_tick_starts_the_job_once_and_outside_the_web_process(requester):
    project, jobs = learning(requester, 20), []
    for _ in range(2):
        tasks.start_due_jobs(jobs.append)
    (job,) = [job for job in jobs if job.job == "encode"]
    assert (job.subject, job.is_large) == (project.pk, True)


def test_encoding_goes_on_from_where_it_was_cut_off(requester):
    project, whole = learning(requester, 1200), catch_up(learning(requester, 1200))
    seen = []
    while encoding.due().exists():
        encoding.run(project.pk, seconds=0)
        seen.append((progress.read(project).state, progress.read(project).encoded))
    assert seen == [("encoding", 500), ("encoding", 1000), ("ready", 1200)]
    assert np.array_equal(vectors.load(project), vectors.load(whole))
    assert sum(len(page.vectors) for page in project.vector_pages.all()) < 1200 * 256 * 2.01


def test_added_questions_leave_the_earlier_vectors_alone_until_the_project_doubles(requester):
    project = catch_up(learning(requester, 40))
    before = vectors.load(project)
    factories.add_questions(project, headlines(10, 40))
    assert not vectors.load(project)[40:].any()
    after = vectors.load(catch_up(project))
    assert np.array_equal(after[:40], before)
    assert after[40:].any(axis=1).all()

    factories.add_questions(project, [{"text": f"足球 {n}"} for n in range(30)])
    assert vectors.similar(catch_up(project), 60, 5)[-1] >= 50
    assert (Encoding.objects.get().fitted_to, VectorPage.objects.count()) == (80, 1)


def test_only_the_shown_columns_are_read(requester):
    rows = [row | {"secret": str(n % 2)} for n, row in enumerate(headlines(20))]
    project, plain = catch_up(learning(requester, rows)), catch_up(learning(requester, 20))
    setup.set_columns(project, requester, [{"name": "secret", "hidden": True}])
    assert np.array_equal(vectors.load(catch_up(project)), vectors.load(plain))
    assert not encoding.due().exists()


def test_damaged_vectors_are_made_again(requester):
    project = catch_up(learning(requester, 20))
    before = vectors.load(project)
    VectorPage.objects.update(vectors=b"damaged")
    assert vectors.load(project) is None
    assert np.array_equal(vectors.load(catch_up(project)), before)


def test_a_clone_learns_alike_and_deleting_leaves_nothing(requester):
    project = catch_up(learning(requester, 20, encoder="builtin"))
    copy = cloning.clone(project, requester)
    assert (copy.learn, copy.encoder, copy.r_min) == (True, "builtin", 0)
    deleting.delete(project)
    assert not Encoding.objects.exists()
    assert not VectorPage.objects.exists()


def test_only_models_that_the_operator_allows_can_be_chosen(requester, settings):
    with pytest.raises(ValidationError, match="CROWDPLATFORM_MODELS"):
        learning(requester, 5, encoder="somebody/anything")
    project = learning(requester, 5, encoder=PICTURE_MODEL)
    settings.ENCODERS = ["builtin"]
    assert "no longer allows" in progress.read(catch_up(project)).problem
    assert setup.update(project, requester, name="Renamed", encoder=PICTURE_MODEL).name == "Renamed"


class TestWhenNoEncoderWorks:
    def stopped(self, project):
        """The message, once it is clear that labelling goes on and that nothing spins."""
        status = progress.read(catch_up(project))
        assert status.state == "stopped"
        assert isinstance(factories.next_hit(factories.worker(project, "worker")), Hit)
        assert not encoding.due().exists()
        return status.problem

    def test_pictures_without_the_extra(self, requester, monkeypatch):
        monkeypatch.setattr(pretrained, "is_installed", lambda: False)
        project = learning(requester, 0)
        Api.of(requester, project).import_files(file("a.jpg", image()))
        assert f"{sys.executable} -m pip install" in self.stopped(setup.start(project, requester))

    def test_media_behind_urls(self, requester):
        project = learning(requester, [{"clip": "https://example.org/a.mp3"}])
        assert "upload vectors of your own" in self.stopped(project)

    def test_a_model_that_cannot_be_loaded_is_retried_or_replaced(
        self, requester, settings, tmp_path, monkeypatch
    ):
        monkeypatch.setattr(pretrained, "is_installed", lambda: False)
        settings.ENCODERS = ["builtin", str(tmp_path)]
        project = catch_up(learning(requester, 20))
        project = setup.update(project, requester, encoder=str(tmp_path))
        assert str(tmp_path) in self.stopped(project)
        assert vectors.load(project) is None
        encoding.retry(project)
        assert encoding.due().exists()
        project = catch_up(setup.update(project, requester, encoder="builtin"))
        assert progress.read(project) == progress.Progress("ready", "builtin", 20)
