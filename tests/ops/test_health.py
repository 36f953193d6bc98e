from datetime import timedelta

import pytest
from django.utils import timezone

from crowdplatform.background import tasks
from crowdplatform.background.models import Heartbeat, Lease
from crowdplatform.results.tasks import refit


@pytest.fixture
def health(client, db):
    def ask():
        reply = client.get("/health/")
        assert reply.json()["database"] == "ok"
        return reply.status_code, reply.json()["background"]

    return ask


def tick():
    jobs = []
    tasks.start_due_jobs(jobs.append)
    return [str(job) for job in jobs]


def test_it_is_well_only_while_ticks_come(health):
    assert health() == (503, "stalled")
    tick()
    assert health() == (200, "ok")
    Heartbeat.objects.update(at=timezone.now() - timedelta(seconds=61))
    assert health() == (503, "stalled")


def test_a_job_that_keeps_dying_shows_until_a_run_ends_well(health, project):
    for expected in ("ok", "ok", "failing"):
        Lease.objects.update(not_before=timezone.now())  # Its lease has run out.
        assert tick() == [f"refit({project.pk})"]
        assert health()[1] == expected
    refit(project.pk)
    assert health() == (200, "ok")


def test_two_ticks_start_a_job_once(project):
    assert [tick(), tick()] == [[f"refit({project.pk})"], []]
