import os
import re
import signal
from pathlib import Path

import pytest

from benchmarks.clients import Api, new_session
from benchmarks.servers import Site, children_of, passwords, wait_for
from tests.ops.visiting import answer_a_hit, signed_in


@pytest.fixture(scope="module")
def restarted(demo):
    with Site() as site:
        site.run("restore", demo.backup)
        site.web = site.serve("--demo")
        site.requester = Api(site.web.url, site.token("requester"))
        yield site


def test_a_first_start_prints_its_address_and_generated_sign_ins(demo):
    assert re.search(r"running at http://127\.0\.0\.1:\d+/\n", demo.log)
    assert list(demo.passwords) == ["admin", "requester", "worker"]
    assert len(set(demo.passwords.values())) == 3
    assert "WARNING" not in demo.log
    assert "ERROR" not in demo.log


def test_a_later_start_adds_nothing_and_says_how_to_replace_a_password(restarted):
    assert not passwords(restarted.web)
    assert "manage.py changepassword admin" in restarted.web.log
    assert len(restarted.requester.get("projects/")["results"]) == 6


def test_a_simulated_crowd_has_done_part_of_each_demo_project(restarted):
    api = restarted.requester
    projects = sorted(api.get("projects/")["results"], key=lambda project: project["id"])
    _, pairs, posts, *marked, desks = projects
    assert [project["fields"][0]["kind"] for project in marked] == ["spans", "boxes"]
    [duel] = api.get(f"projects/{desks['id']}/models/comparison/")["results"]
    assert (duel["first"], duel["is_clear"]) == ("simulated, full prompt", True)
    assert all(each["simulated"] for each in api.get(f"projects/{desks['id']}/models/")["results"])
    assert [field["kind"] for field in posts["fields"]] == ["choice", "multi", "rating", "text"]
    assert (pairs["match"], pairs["record_count"], pairs["metric"]) == ("between", 320, "fscore")
    assert restarted.sql("SELECT COUNT(DISTINCT level) FROM taxonomy_label WHERE level > 0") == [
        (3,)
    ]
    for project in projects:
        assert project["state"] == "running"
        assert 0.25 < float(project["spent"]) / float(project["budget"]) < 0.75
        answers = api.get(f"projects/{project['id']}/answers/?limit=1000")["results"]
        assert "simulated" in {answer["worker_kind"] for answer in answers}


def test_the_printed_sign_ins_can_label_and_look(restarted, demo):
    url = restarted.web.url
    worker = signed_in(url, "worker", demo.passwords["worker"])
    for project in (1, 2):
        answer_a_hit(worker, f"{url}/projects/{project}/", typed="Fish")
    requester = signed_in(url, "requester", demo.passwords["requester"])
    assert "Demo: plants and animals" in requester.open(f"{url}/admin/").text
    assert "All is well" in restarted.run("verify", "--media").stdout


def test_the_log_says_how_to_admit_a_host_and_hides_secret_links(restarted):
    web, session = restarted.web, new_session()
    assert session.get(web.url, headers={"Host": "crowd.example"}).status_code == 400
    missing = session.get(f"{web.url}/join/top-secret/")
    assert missing.status_code == 404
    assert "host 'crowd.example'. If it is ours, put it in CROWDPLATFORM_URL." in web.log
    assert "Not Found: /join/…" in web.log
    assert "top-secret" not in web.log
    assert "Traceback" not in web.log


def test_a_process_that_is_killed_is_replaced(restarted):
    web, killed = restarted.web, restarted.web.children()
    for process in killed:
        os.kill(process, signal.SIGKILL)
    assert new_session().get(f"{web.url}/health/").status_code == 200
    wait_for(lambda: len(set(web.children()) - set(killed)) == len(killed), "new processes")
    assert "The scheduler ended (-9), and is started again." in web.log


def test_a_large_refit_runs_in_a_child_that_ends_with_the_server(restarted):
    web = restarted.web
    scheduler = web.children()[0]
    assert not children_of(scheduler)
    questions = {str(number): {"text": "?"} for number in range(5000)}
    project = restarted.requester.start_project(
        questions, name="Large", labels=["a", "b"], budget=5000
    )
    published = "SELECT 1 FROM results_snapshot WHERE published AND project_id = %s"
    wait_for(lambda: restarted.sql(published, project), "a refit")
    assert children_of(scheduler)
    children = web.children() + children_of(scheduler)

    web.process.send_signal(signal.SIGTERM)
    assert web.process.wait(60) == 0
    wait_for(lambda: not any(map(is_running, children)), "the children to end")

    web.start()
    children = web.children()
    web.process.kill()
    wait_for(lambda: not any(map(is_running, children)), "the orphans to end")


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
