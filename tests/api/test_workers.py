from crowdplatform.projects.people import members
from crowdplatform.results.refit import refitting
from tests import factories
from tests.api.client import Api


def test_an_enrolled_name_takes_over_no_account_and_opens_one_project(api, requester):
    other = factories.project(requester)
    worker = Api(api.post("workers/", {"username": "requester"}, 201)["token"])
    assert worker.get("me/")["is_requester"] is False
    worker.post(f"projects/{other.pk}/hits/", status=404)
    assert "username" in api.refusal("POST", "workers/", {"username": "requester"})["fields"]
    Api.of(requester, other).post("workers/", {"username": "requester"}, 201)


def test_only_an_enrolled_worker_s_token_can_be_replaced(api, project, requester, worker):
    old = api.post("workers/", {"username": "script"}, 201)
    new = api.post(f"workers/{old['id']}/token/")
    Api(old["token"]).get("me/", 401)
    Api(new["token"]).get("me/")
    panel = members.invite(project, requester, for_panel=True)
    for person in (worker, members.enrol(project, "participant", invitation=panel)):
        api.refusal("POST", f"workers/{person.pk}/token/")


def test_a_worker_is_measured_and_can_be_left_out(api, project, worker, worker_api):
    api.post("gold/", [{"question": "q0", "label": "no"}])
    factories.work(worker, "yes")
    refitting.refit(project.pk)
    quality = api.get(f"workers/{worker.pk}/")["quality"]
    assert quality["gold_accuracy"] == 0
    assert {"result": "no", "given": "yes", "answers": 1} in quality["confusions"]

    assert api.patch(f"workers/{worker.pk}/", {"left_out": True})["blocked"]
    assert worker_api.post("hits/")["reason"] == "blocked"
    assert api.rows("workers/?blocked=false") == []
    assert api.rows("results/?question=q1")[0]["label"] is None


def test_a_payout_sent_twice_pays_once(api, worker, worker_api):
    factories.work(worker, hits=1)
    body = {"key": "week-1", "lines": [{"worker_id": worker.pk, "amount": 2}]}
    assert api.post("payouts/", body, 201) == api.post("payouts/", body, 201)
    api.refusal("POST", "payouts/", body | {"key": "week-2"})
    assert api.post("payouts/", {"key": "week-2"}, 201)["total"] == "1.0000"
    for payout in api.rows("payouts/?state=listed"):
        api.post(f"payouts/{payout['id']}/confirm/")
    assert worker_api.get("/me/")["joined"][0]["paid"] == "3.0000"


def test_an_invitation_works_until_it_is_revoked(api, client):
    invitation = api.post("invitations/", status=201)
    assert client.get(invitation["url"]).status_code == 200
    api.delete(f"invitations/{invitation['id']}/")
    assert client.get(invitation["url"]).status_code != 200
    assert api.rows("invitations/")[0]["revoked_at"]
