"""A person who is linked to an imported worker is not asked what that worker answered."""

import pytest
from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing import undoing
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Round
from crowdplatform.projects.people import linking, members
from crowdplatform.projects.questions import decisions
from crowdplatform.results.refit import refitting
from crowdplatform.work.assigning import ranking, rounds, waiting
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.api.client import Api
from tests.console.page_forms import press
from tests.console.scenes import question, url, words
from tests.exchange.files import load
from tests.factories import next_hit, work


def bring(project, numbers, name="earlier", label="yes"):
    rows = [f"q{number},{name},{label}" for number in numbers]
    load(project, "\n".join(["question,worker,label", *rows]), "answers")
    return project.workers.get(name=name)


def link(imported, name="worker-1"):
    return linking.link(imported, imported.project.owner, name)


def answered(worker):
    return sorted(worker.answers.values_list("question__number", flat=True))


@pytest.mark.parametrize("snapshot", ["none", "before the import", "after the import"])
def test_they_get_the_other_questions_and_others_get_all(project, worker, snapshot):
    if snapshot == "before the import":
        refitting.refit(project.pk)
    link(bring(project, range(4)))
    link(bring(project, range(3, 7), "even-earlier"))
    if snapshot == "after the import":
        refitting.refit(project.pk)
    assert work(worker) == Reason.NOTHING_LEFT
    assert answered(worker) == [7, 8, 9]
    work(other := factories.worker(project, "worker-2"))
    assert answered(other) == list(range(10))


def test_a_link_made_while_a_hit_is_being_ranked_still_holds(project, worker, monkeypatch):
    imported, least_answered = bring(project, range(9)), ranking.Ranker.least_answered

    def and_then_link(ranker):
        ranked = least_answered(ranker)
        link(imported)
        return ranked

    monkeypatch.setattr(ranking.Ranker, "least_answered", and_then_link)
    assert next_hit(worker).questions == [9]


def test_gold_that_they_know_is_not_in_their_quiz(requester):
    project = factories.project(requester, start=False, quiz_size=2)
    gold = {question(project, f"q{n}").pk: factories.value(project, "yes") for n in range(5)}
    decisions.set_gold(project, requester, gold)
    setup.start(project, requester)
    worker = factories.worker(project, "worker-1")
    link(bring(project, range(3)))
    assert sorted(next_hit(worker).questions) == [3, 4]


def test_a_hit_that_they_hold_is_kept_and_paid(project, worker):
    hit = next_hit(worker)
    link(imported := bring(project, range(10)))
    assert factories.submit(hit).outcomes == ["kept"] * 3
    imported.refresh_from_db()
    assert linking.answered_twice(imported) == 3
    assert "In 3 cases one person" in str(Api.of(project.owner, project).get("agreement/"))


def test_a_link_can_be_taken_back_and_no_undo_drops_it(project, worker):
    link(first := bring(project, range(5)))
    link(second := bring(project, range(5, 10), "second"))
    assert next_hit(worker) == Reason.NOTHING_LEFT
    linking.unlink(first, project.owner)
    work(worker)
    assert answered(worker) == list(range(5))
    with pytest.raises(ValidationError, match="“second” is linked"):
        undoing.undo(project.imports.latest("pk"), project.owner)
    linking.unlink(second, project.owner)
    undoing.undo(project.imports.latest("pk"), project.owner)
    work(worker)
    assert answered(worker) == list(range(10))
    with pytest.raises(ValidationError, match="has been undone"):
        link(second)


@pytest.mark.parametrize(("r_min", "why"), [(1, "answered all that they can"), (2, "only 1 can")])
def test_the_requester_is_told_that_more_workers_are_needed(requester, r_min, why):
    project = factories.project(requester, r_min=r_min)
    factories.worker(project, "worker-1")
    link(bring(project, range(10)))
    assert why in waiting.waiting_for(project)[0]


def test_a_round_does_not_wait_for_what_they_answered_elsewhere(requester):
    project = factories.project(requester, factories.ANIMALS, questions=2, policy="qf", r_min=2)
    worker = factories.worker(project, "worker-1")
    link(bring(project, [0], label="Cat"))
    bring(project, [1], "second", "Cat")
    bring(project, [1], "third", "Dog")
    refitting.refit(project.pk)
    assert next_hit(worker) == Reason.NEXT_ROUND
    rounds.advance(project.pk)
    assert Round.objects.exists()
    assert next_hit(worker).questions == [1]


def test_the_api_links_an_account_which_then_joins(project, requester):
    account, api = factories.user("Newcomer"), Api.of(requester, project)
    route = f"workers/{bring(project, [0]).pk}/link/"
    elsewhere = members.enrol(factories.project(requester), "enrolled").user
    for unknown in ("nobody", "earlier", elsewhere.username):
        api.call("PUT", route, {"username": unknown}, 400)
    linked = api.call("PUT", route, {"username": "newcomer"})
    assert linked == {
        "worker": account.workers.get().pk,
        "username": "Newcomer",
        "answered_twice": 0,
    }
    assert api.call("PUT", route, {"username": "newcomer"}) == linked == api.get(route)

    api.call("PUT", route, {"username": "requester"}, 400)
    assert not requester.workers.exists()
    api.call("PUT", f"workers/{linked['worker']}/link/", {"username": "requester"}, 400)
    api.delete(route)
    assert api.get(route) == {"worker": None, "username": None, "answered_twice": 0}


def test_a_workers_page_links_and_unlinks(client, project, worker):
    client.force_login(project.owner)
    page = client.get(url("worker", project, bring(project, [0]).pk))
    assert "No account" in words(press(client, page, "Link", username="nobody"))
    page = press(client, page, "Link", username="worker-1")
    assert "worker-1 is not asked what this worker has answered" in words(page)
    assert "answered as earlier" in words(client.get(url("worker", project, worker.pk)))
    assert "linked to nobody" in words(press(client, page, "Unlink"))
