"""Exporting a person, and erasing them from every table."""

import json
from decimal import Decimal

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from crowdplatform.accounts import tokens
from crowdplatform.accounts.models import Allowance, ResetRequest, Submission, User
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.surveying import uploads
from crowdplatform.ops.integrity import verifying
from crowdplatform.privacy import erasing
from crowdplatform.projects.models import Participation, Project, Question, Worker
from crowdplatform.projects.people import linking, members, sharing
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import notes
from crowdplatform.results.refit import refitting, warm_start
from crowdplatform.work import consenting, intake, own_answers
from tests import factories
from tests.api.client import Api, file
from tests.console.page_forms import press
from tests.feed.scenes import judge

#: All that tells who the simulated person is has this in it.
MARK = "zyxw"


def traces():
    """The tables and columns of the whole database in which the mark can be found."""
    found = {"session" for each in Session.objects.all() if MARK in str(each.get_decoded())}
    for model in apps.get_models(include_auto_created=True):
        for row in model._base_manager.values():
            for column, value in row.items():
                text = bytes(value) if isinstance(value, memoryview) else value
                if MARK in str(text).lower():
                    found.add(f"{model.__name__}.{column}")
    return found


def books(project):
    project = Project.objects.get(pk=project.pk)
    assert verifying.faults(project) == []
    api = Api.of(project.owner, project)
    return [
        [(row["question"], row["label"], row["answers"]) for row in api.rows("results/")],
        [(row["answers"], row["earned"], row["paid"]) for row in api.rows("workers/")],
        (project.spent, project.last_settlement, list(project.payouts.values("total", "state"))),
    ]


@pytest.fixture
def project(requester):
    specs = [
        {"key": "label", "labels": ["yes", "no"]},
        {"key": "transcript", "kind": "text"},
        {"key": "comment", "kind": "text", "required": False},
    ]
    settings = {"consent": "Agree?", "settle_at": 0.99, "r_max": 1, "price": Decimal("0.5")}
    return factories.project(requester, questions=4, specs=specs, **settings)


def work(project, worker):
    """Do all that a worker can: consent, answer, comment, correct, flag, be told and be paid."""
    consenting.decide(worker, 1, accepted=True)
    hit = factories.next_hit(worker)
    said = {
        "label": "yes",
        "transcript": f"Hello, says {worker}",
        "comment": f"Ring {MARK}street 1",
    }
    answer = intake.Response(factories.value(project, said), note=f"{MARK} note")
    flag = intake.Response(None, flagged=True, note=f"{MARK} flag")
    hit = intake.submit(hit, dict(zip(hit.keys, [answer, answer, flag], strict=True)))
    judge(project)
    own_answers.correct(hit, hit.keys[0], factories.value(project, said | {"label": "no"}))
    judge(project)
    notes.take_back(notes.write(worker, project.owner, "Oops"), project.owner)
    notes.write(worker, project.owner, f"Dear {MARK}")
    factories.pay(project, project.owner, "first", {worker.pk: Decimal("0.5")})
    return hit


def import_as(project, name):
    api = Api.of(project.owner, project)
    for comment in ("first", "second"):
        values = {"label": "yes", "comment": f"{MARK} {comment}"}
        row = {"question": "q3", "worker": name, "values": values}
        api.post("answers/?replace=true", [row], 201)
    return project.workers.get(name=name)


@pytest.fixture
def person(project, other_requester, monkeypatch):
    monkeypatch.setattr(warm_start.fitting, "FEWEST_FOR_WARM", 1)  # So snapshots copy the answers.
    user = factories.user(f"{MARK}-user", email=f"{MARK}@example.org", is_staff=True)
    user.identities.create(issuer="https://example.org", subject=f"{MARK}-subject")
    tokens.issue(user, f"{MARK} laptop")
    ResetRequest.objects.create(email=user.email.upper(), not_before=timezone.now())
    Client().post(reverse("accounts:sign-in"), {"username": user.username, "password": "wrong"})
    Client().force_login(user)
    shared = factories.project(other_requester)
    for role in (sharing.Colleague.VIEWER, None, sharing.Colleague.REVIEWER):
        sharing.set_role(shared, other_requester, user, role)
    decisions.withdraw(shared, user, Question.objects.of(shared).first())
    work(project, factories.worker(project, user.username))
    linking.link(import_as(project, f"{MARK}-elsewhere"), project.owner, user.username)
    return user


@pytest.mark.parametrize("by", ["own page", "own token", "administrator", "administrator's token"])
def test_an_erased_person_is_nowhere_and_the_books_are_whole(
    client, project, person, superuser, by
):
    before, guesses = books(project), Allowance.objects.count()
    Submission.objects.create(key="key", page="page", reply=f"A page that names {MARK}")
    refitting.refit(project.pk)
    assert traces() >= {
        "SnapshotPage.results",
        "Answer.note",
        "EarlierAnswer.values",
        "Event.message",
        "Settlement.message",
    }
    if by == "own page":
        client.force_login(person)
        page, ticks = client.get(reverse("accounts:own-data")), {"is_sure": 1, "despite_debt": 1}
        assert "still owed 0.50" in page.text
        assert "not your password" in press(client, page, "Erase my", password="x", **ticks).text
        guesses = Allowance.objects.count()
        assert (
            "are erased" in press(client, page, "Erase", password=factories.PASSWORD, **ticks).text
        )
    elif by == "own token":
        api, body = Api.of(person), {"username": person.username}
        assert "still owed" in api.refusal("POST", "me/erase/", body)["message"]
        api.refusal("POST", "me/erase/", {"username": "another", "despite_debt": True})
        api.post("me/erase/", body | {"despite_debt": True}, 204)
    elif by == "administrator":
        client.force_login(superuser)
        press(client, client.get(reverse("admin:accounts_user_delete", args=[person.pk])), "Delete")
    else:
        api = Api.of(superuser)
        [account] = api.rows(f"users/?email={person.email.upper()}")
        api.post(f"users/{account['id']}/erase/", {}, 204)
    assert traces() == set()
    assert books(project) == before
    assert Allowance.objects.count() == guesses - 1
    assert str(person.pk) not in [
        s.get_decoded().get("_auth_user_id") for s in Session.objects.all()
    ]
    worker = project.workers.get(name="former-worker-1")
    assert {answer.values["transcript"] for answer in worker.answers.all()} == {
        "Hello, says [erased]"
    }
    assert (worker.owed, worker.consents.count()) == (Decimal("0.5"), 1)


def test_a_renamed_account_is_erased_under_both_names(client, project, person, superuser):
    client.force_login(superuser)
    page = client.get(reverse("admin:accounts_user_change", args=[person.pk]))
    press(client, page, "Save", username="renamed")
    Api.of(superuser).post(f"users/{person.pk}/erase/", {}, 204)
    assert traces() == set()


def test_a_manager_erases_a_panels_participant_and_an_imported_worker(client, project):
    link = members.invite(project, project.owner, for_panel=True)
    worker = members.admit_participant(link, f"{MARK}-panel-id")
    work(project, worker)
    Participation.objects.create(
        worker=worker, invitation=link, session_id=f"{MARK}-session", started_at=timezone.now()
    )
    imported, before = import_as(project, f"{MARK}-imported"), books(project)
    client.force_login(project.owner)
    assert "Erase</a>" in client.get(reverse("admin:worker", args=[project.pk, worker.pk])).text
    press(client, client.get(reverse("admin:erase-worker", args=[project.pk, worker.pk])), "Erase")
    for _ in range(2):
        Api.of(project.owner, project).post(f"workers/{imported.pk}/erase/", status=204)
    assert (traces(), books(project)) == (set(), before)
    assert not User.objects.filter(single_project=True).exists()


def test_a_worker_who_was_a_column_of_a_file_is_erased_from_its_import(requester):
    project = factories.project(requester, questions=2)
    api = Api.of(requester, project)
    table = file("votes.csv", f"id,{MARK},second,third\nq0,yes,no,no\nq1,no,no,yes\n")
    assert api.import_files(table, kind="answers")["added"] == 6
    assert "Import.notes" in traces()
    api.post(f"workers/{Worker.objects.get(name=MARK).pk}/erase/", status=204)
    assert traces() == set()


def test_some_erasures_are_refused(project, worker, superuser):
    def refusal(user, route, body=None):
        return Api.of(user).refusal("POST", route, body or {"username": user.username})["message"]

    owner = project.owner
    assert "You own projects" in refusal(owner, "me/erase/")
    assert "only administrator" in refusal(superuser, "me/erase/")
    assert "your own account" in refusal(superuser, f"users/{superuser.pk}/erase/")
    assert "Another requester" in refusal(
        superuser, f"users/{owner.pk}/erase/", {"heir": "worker-1"}
    )
    assert "of their own" in refusal(owner, f"projects/{project.pk}/workers/{worker.pk}/erase/")
    assert User.objects.count() == 3


def test_an_export_has_all_of_a_persons_data_and_nobody_elses(client, project, person, superuser):
    client.force_login(person)
    text = client.get(reverse("accounts:own-data-download")).getvalue().decode()
    data = json.loads(text)
    here, elsewhere = data["work"]
    assert data["account"]["email"] == person.email
    assert (data["tokens"][0]["name"], data["sign_on"][0]["subject"]) == (
        f"{MARK} laptop",
        f"{MARK}-subject",
    )
    assert [answer["values"]["label"] for answer in here["answers"]].count("no") == 1
    assert [e["values"]["label"] for each in here["answers"] for e in each["earlier"]] == ["yes"]
    assert (here["skips"][0]["note"], here["consent"][0]["text"]) == (f"{MARK} flag", "Agree?")
    assert here["notes_from_reviewers"][0]["text"] == f"Dear {MARK}"
    assert (here["pay"]["earned"], here["pay"]["payouts"][0]["amount"]) == ("1.0000", "0.5000")
    assert elsewhere["answers"][0]["values"]["comment"] == f"{MARK} second"
    assert data["as_requester"]["projects"] == [{"project": "Test project", "role": "reviewer"}]
    assert data["as_requester"]["log"][0]["message"] == "Withdrew “q0”."
    assert person.password not in text
    assert "q3" not in json.dumps(data["work"])
    assert (
        json.loads(Api.of(superuser).download(f"users/{person.pk}/data/"))["work"] == data["work"]
    )

    worker = person.workers.get()
    route = f"workers/{worker.pk}/data/"
    assert json.loads(Api.of(project.owner, project).download(route))["work"] == data["work"]
    consenting.decide(worker, 1, accepted=False)
    assert json.loads(Api.of(project.owner, project).download(route))["work"][0]["answers"] == []


def test_files_that_were_waiting_for_a_project_go_with_their_owner(other_requester, superuser):
    upload = uploads.keep(other_requester, [Source.from_bytes(f"{MARK}.csv", b"text\nMine")])
    stored = f"{upload.as_import().upload_folder}/0"
    assert default_storage.exists(stored)
    erasing.erase_account(other_requester, superuser)
    assert traces() == set()
    assert not default_storage.exists(stored)
