"""A model's run on Celery, through a kill."""

from collections import Counter

import pytest

from benchmarks.servers import Redis, Site, wait_for
from crowdplatform.client import Client
from tests.llm.endpoint import KEY, StandIn


@pytest.mark.services
def test_a_killed_celery_worker_is_followed_by_one_that_pays_only_for_the_lost_calls():
    with (
        StandIn(seconds=0.2) as server,
        Redis() as redis,
        Site(REDIS_URL=redis.url, CROWDPLATFORM_PROCESSES=1, **server.variables) as site,
    ):
        web, celery = site.serve(), site.celery_worker()
        project = Client(web.url, site.token()).create_project(
            "Killed", labels=["yes", "no"], budget=100, learn=False
        )
        project.add_questions({"id": n, "text": f"Question {n}"} for n in range(60))
        model = project.add_model("tiny-1", concurrency=4)
        wait_for(lambda: len(server.requests) >= 14, "some calls")
        celery.stop()
        assert "ask_model" in celery.log
        celery.start()
        done = model.wait(timeout=120)

        repeated = [n for n in Counter(each.item for each in server.requests).values() if n > 1]
        assert (done["answered"], len(list(project.rows("answers")))) == (60, 60)
        assert len(repeated) <= done["unbilled_calls"] <= 4
        assert done["calls"] >= len(server.requests)
        assert "All is well" in site.run("verify").stdout
        assert KEY not in web.log + celery.log
