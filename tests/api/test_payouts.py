import pytest

from tests import factories


@pytest.fixture(autouse=True)
def owed_three(worker):
    factories.work(worker, hits=1)


def totals(api, query=""):
    return [payout["total"] for payout in api.get(f"payouts/{query}")["results"]]


def test_a_list_is_paid_only_once_confirmed_and_is_owed_again_once_void(api, worker):
    listed = api.post("payouts/", {"key": "week-1"}, 201)
    route = f"payouts/{listed['id']}/"
    factories.work(worker, hits=1)
    assert api.post("payouts/", {"key": "week-1"}, 201) == api.get(route) == listed
    assert (totals(api), totals(api, "?state=listed")) == ([], ["3.0000"])

    assert api.post(f"{route}confirm/")["state"] == "paid"
    assert (totals(api), api.get(f"workers/{worker.pk}/")["owed"]) == (["3.0000"], "3.0000")

    assert api.post(f"{route}void/")["state"] == "void"
    assert (totals(api), api.get(f"workers/{worker.pk}/")["owed"]) == ([], "6.0000")
    api.refusal("POST", f"{route}confirm/")


def test_a_list_of_all_that_is_owed_leaves_out_what_is_on_another(api, worker):
    api.post("payouts/lists/", {"key": "a", "lines": [{"worker_id": worker.pk, "amount": 1}]}, 201)
    payout = api.post("payouts/", {"key": "b"}, 201)
    assert (payout["total"], payout["state"]) == ("2.0000", "listed")


def test_a_project_is_deleted_only_once_its_workers_are_paid(api):
    api.refusal("DELETE", "")
    listed = api.post("payouts/", {"key": "last"}, 201)
    api.refusal("DELETE", "")
    api.post(f"payouts/{listed['id']}/confirm/")
    assert api.send("DELETE", "").status_code == 204


def test_a_debt_is_written_off_only_by_naming_it(api):
    api.refusal("DELETE", "?owed_at_most=2.99")
    assert api.send("DELETE", "?owed_at_most=3").status_code == 204
