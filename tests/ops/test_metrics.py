from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.clients import Api, new_session
from benchmarks.servers import Site, wait_for
from benchmarks.shift import Shift
from crowdplatform.background import tasks
from crowdplatform.background.models import Heartbeat
from crowdplatform.learning import encoding
from crowdplatform.ops.models import EncodingBacklog
from crowdplatform.ops.monitoring import lock_waits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Event, Settlement
from crowdplatform.results.refit import refitting
from crowdplatform.webhooks import managing
from tests import factories, receiver
from tests.feed.scenes import overrule, settling_project
from tests.learning.scenes import learning

BEARER = {"Authorization": "Bearer sesame"}
HOUR = timedelta(hours=1)
AN_HOUR = pytest.approx(3600, abs=600)


def parsed(reply):
    """Each value by its short name and then its labels."""
    return {
        (sample.name.removeprefix("crowdplatform_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(reply.text)
        for sample in family.samples
    }


@pytest.fixture
def scrape(client, settings, db, monkeypatch):
    settings.METRICS_TOKEN = "sesame"
    monkeypatch.setattr(lock_waits, "SAVE_SECONDS", 3600)
    yield lambda *key: parsed(client.get("/metrics/", headers=BEARER))[*map(str, key)]
    lock_waits.forget()


def test_only_the_token_opens_it(client, settings, superuser):
    client.force_login(superuser)
    assert client.get("/metrics/", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "sesame"
    for wrong in ("", "Bearer ", "Bearer sésame", "Token sesame"):
        assert client.get("/metrics/", headers={"Authorization": wrong}).status_code == 401
    assert client.get("/metrics/", headers=BEARER).status_code == 200


def test_hits_and_answers_are_counted_by_project(scrape, requester):
    project, idle = factories.project(requester), factories.project(requester)
    done, holding, gone = factories.crowd(project, 3)
    factories.work(done, hits=2)
    factories.next_hit(holding)
    factories.expire(factories.next_hit(gone))
    names = ("hits_taken_total", "hits_submitted_total", "hits_held", "answers_total")
    assert [scrape(name, project.pk) for name in names] == [4, 2, 1, 6]
    assert [scrape(name, idle.pk) for name in names] == [0, 0, 0, 0]


def test_a_refit_is_as_late_as_the_first_thing_that_it_lacks(scrape, project, requester):
    refitting.refit(project.pk)
    assert scrape("refit_age_seconds", project.pk) == 0
    factories.work(factories.worker(project, "ann"), hits=1)
    Answer.objects.filter(number=1).update(created_at=timezone.now() - HOUR)
    assert scrape("refit_age_seconds", project.pk) == AN_HOUR
    refitting.refit(project.pk)
    assert scrape("refit_age_seconds", project.pk) == 0

    for old in (project.snapshots, Event.objects):
        old.update(created_at=F("created_at") - HOUR)
    setup.update(project, requester, r_min=2)
    assert 0 < scrape("refit_age_seconds", project.pk) < 600


def test_an_encoding_ages_until_every_question_has_been_through(scrape, requester):
    def age():
        Heartbeat.objects.all().delete()
        tasks.start_due_jobs(lambda job: None)
        return scrape("encoding_age_seconds", project.pk)

    project = learning(requester, 20)
    assert age() > 0
    EncodingBacklog.objects.update(since=timezone.now() - HOUR)
    assert age() == AN_HOUR
    encoding.run(project.pk)
    assert age() == 0


def test_a_webhook_is_as_late_as_its_oldest_event(scrape, requester):
    project = settling_project(requester)
    managing.add(project, requester, receiver.standing().url)
    assert scrape("webhook_age_seconds") == 0
    overrule(project, "q0")
    Settlement.objects.update(created_at=timezone.now() - HOUR)
    assert scrape("webhook_age_seconds") == AN_HOUR


@pytest.mark.services
def test_the_waits_of_every_process_add_up_and_outlive_it():
    with Site(CROWDPLATFORM_METRICS_TOKEN="sesame", CROWDPLATFORM_PROCESSES=2) as site:
        web = site.serve()

        def scrape():
            return parsed(new_session().get(f"{web.url}/metrics", headers=BEARER))

        with Shift(Api(web.url, site.token()), questions=40, workers=4, hit_size=1) as shift:
            shift.wait_until_left()
        # Each HIT takes the lock twice.
        wait_for(lambda: scrape()["lock_wait_seconds_count",] >= 80, "the waits to be saved")
        web.stop()
        web.start()
        figures = scrape()
    assert figures["answers_total", "1"] == 40
    assert figures["lock_wait_seconds_bucket", "+Inf"] >= 80
    assert (
        figures["lock_wait_seconds_bucket", "10.0"] > figures["lock_wait_seconds_bucket", "0.001"]
    )
    assert figures["lock_wait_seconds_sum",] > 0
