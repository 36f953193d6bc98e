"""A site in a process of its own, with the client."""

import sys
from collections import Counter
from subprocess import run

import pytest

from benchmarks.servers import ROOT, Redis, Site, wait_for
from crowdplatform.client import Client, ModelStopped
from tests.llm.endpoint import KEY, StandIn


def site_with(server, **variables):
    endpoint = {"CROWDPLATFORM_LLM_URL": server.url, "CROWDPLATFORM_LLM_KEY": KEY}
    return Site(CROWDPLATFORM_PROCESSES=1, **endpoint, **variables)


@pytest.mark.services
def test_a_killed_celery_worker_is_followed_by_one_that_pays_only_for_the_lost_calls():
    with (
        StandIn(seconds=0.2) as server,
        Redis() as redis,
        site_with(server, REDIS_URL=redis.url) as site,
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


def test_the_example_and_the_client_run_against_a_served_site(tmp_path):
    def answer(request):
        return {"label": "positive" if "Lovely" in request.item else "negative"}

    (tmp_path / "in.csv").write_text("id,text\na,Lovely\nb,Broken\n")
    with StandIn(answer) as server, site_with(server) as site:
        url, token = site.serve().url, site.token()
        variables = {"CROWDPLATFORM_URL": url, "CROWDPLATFORM_TOKEN": token, "PYTHONPATH": ROOT}
        script = [sys.executable, ROOT / "examples/model_in_the_loop.py", "in.csv", "m", "out.csv"]
        run(script, cwd=tmp_path, env=site.env | variables, check=True, timeout=120)
        rows = (tmp_path / "out.csv").read_text().splitlines()[1:]
        assert [row.split(",")[:2] for row in rows] == [["a", "positive"], ["b", "negative"]]

        [project] = Client(url, token).projects()
        project.set_gold([{"question": "a", "label": "negative"}])
        other = project.add_model("m", name="other", start=False, token_cap=10)
        with pytest.raises(ModelStopped, match="cap"):
            other.try_out("gold")
        other.update(token_cap=10_000)
        assert (other.wait()["agreement"], project.compare_models()[0]["checked"]) == (0, 1)
        assert [reply["label"] for reply in other.replies()] == ["positive"]
