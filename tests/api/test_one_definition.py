"""The console, the API and the downloads give the same reply to the same question."""

import csv
import io

import pytest

from crowdplatform.exchange.importing import adding
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Worker
from crowdplatform.projects.people import members
from crowdplatform.projects.people.status import FREE_SKIPS, Status
from crowdplatform.work import consenting
from tests import factories
from tests.api.client import Api
from tests.console.scenes import answer_all, url

OF_STUDIES = {"refuser": "no consent", "new": "consent needed", "finisher": "finished the study"}


def test_a_workers_status(client, requester):
    project, team, _ = factories.team_and_clicker(requester)
    project = setup.update(project, requester, worker_cap=122)
    adding.add_answers(
        project,
        requester,
        [("q0", name, factories.value(project, "no"), None) for name in ("old", "bad")],
    )
    members.change(project.workers.get(name="bad"), requester, blocked=True)
    members.change(team[0], requester, left_out=True)
    factories.work(team[1], factories.careful)
    Worker.objects.filter(pk=team[2].pk).update(skip_count=FREE_SKIPS + 120)
    Worker.objects.filter(pk__in=[team[3].pk, team[4].pk]).update(passed_quiz=False)
    members.change(team[4], requester, always_serve=True)
    type(project).objects.filter(pk=project.pk).update(quiz_size=1)
    wanted = {
        "careful-0": "left out",
        "careful-1": "at the cap",
        "careful-2": "skips too much",
        "careful-3": "failed the quiz",
        "careful-4": "active",
        "clicker": "declined",
        "old": "active",
        "bad": "blocked",
    }
    assert set(wanted.values()) == set(Status.values) - set(OF_STUDIES.values())
    assert statuses(client, project, wanted) == wanted | {
        "careful-4": "working",
        "old": "no account",
    }


def test_a_participants_status(client, project):
    project = setup.update(project, project.owner, consent="May we?")
    refuser, _, finisher = (factories.worker(project, name) for name in OF_STUDIES)
    consenting.decide(refuser, 1, accepted=False)
    consenting.decide(finisher, 1, accepted=True)
    Worker.objects.filter(pk=finisher.pk).update(stops_at=0)
    assert statuses(client, project, OF_STUDIES) == OF_STUDIES


def statuses(client, project, wanted):
    """The console's, once the API and the download have given those that are wanted."""
    requester = project.owner
    api = Api.of(requester, project)
    file = csv.DictReader(io.StringIO(api.download("workers.csv").decode("utf-8-sig")))
    assert {row["worker"]: row["standing"] for row in file} == wanted
    assert {row["name"]: row["status"] for row in api.rows("workers/")} == wanted
    client.force_login(requester)
    rows = client.get(url("workers", project)).context["page"]
    return {row.worker.name: row.status.title.lower() for row in rows}


@pytest.mark.parametrize(
    ("label", "wanted"), [("Dog", {"q0", "q1"}), ("Beagle", {"q1"}), ("Plant", set())]
)
def test_a_label_filter_takes_in_the_labels_below(client, requester, label, wanted):
    project = factories.project(requester, factories.ANIMALS, questions=3, method="mv")
    answer_all(project, "only", lambda asked: ["Whippet", "Beagle", "Cat"][asked.number])
    factories.add_questions(project, 1)
    listed = Api.of(requester, project).rows(f"results/?label={label}")
    client.force_login(requester)
    tiles = client.get(url("results", project, label=label)).context["tiles"]
    assert {row["question"] for row in listed} == {tile.question.name for tile in tiles} == wanted
