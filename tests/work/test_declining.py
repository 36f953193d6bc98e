import pytest

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit
from crowdplatform.projects.people import members
from crowdplatform.results.quality import workers
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.factories import careful, next_hit, work


@pytest.fixture
def scene(requester):
    return factories.team_and_clicker(requester)


def test_a_worker_who_adds_nothing_is_declined_paid_and_explained(scene):
    project, team, clicker = scene
    assert next_hit(clicker) == Reason.DECLINED
    assert isinstance(next_hit(team[0]), Hit)
    clicker.refresh_from_db()
    assert clicker.earned == 120
    quality = workers.read(project)
    assert [number for number in quality if quality[number].declined] == [clicker.number]


def test_the_requester_can_override(scene, requester):
    members.change(scene[2], requester, always_serve=True)
    assert isinstance(next_hit(scene[2]), Hit)


def test_the_requester_can_switch_declining_off(scene, requester):
    setup.update(scene[0], requester, decline_workers=False)
    assert isinstance(next_hit(scene[2]), Hit)


def test_declining_ends_when_nobody_else_can_go_on(scene):
    _, team, clicker = scene
    assert {work(worker, careful) for worker in team} == {Reason.NOTHING_LEFT}
    assert isinstance(next_hit(clicker), Hit)
