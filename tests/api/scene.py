"""A project with one of everything, and a call that works for every route."""

from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from crowdplatform.accounts import tokens
from crowdplatform.api.docs import build_schema
from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.projects.fields import field_edits, label_edits
from crowdplatform.projects.models import Hit, Project, Question, Review, Worker
from crowdplatform.projects.money import payouts
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import lessons, notes, reviews
from crowdplatform.results import bulk_edits
from crowdplatform.results.refit import refitting
from crowdplatform.webhooks import managing as webhooks
from crowdplatform.work import audits, consenting
from tests import factories, receiver
from tests.api.client import Api
from tests.exchange.files import load
from tests.learning.scenes import npz
from tests.llm.scenes import simulated_model
from tests.matching import scenes as matching
from tests.taxonomy.trees import photograph

OWNER, WORKER, MEMBERS = {"owner"}, {"worker"}, {"owner", "worker"}
REQUESTERS = {"owner", "other requester"}
ADMINISTRATOR = {"administrator"}
ANYONE = {"owner", "other requester", "worker", "outside worker"}


class Form(dict):
    """A multipart body. A file is (name, content)."""


class Call(NamedTuple):
    allowed: set[str]
    body: object = None
    #: Whether the scene lacks what it needs, so that it is refused as invalid once it is let in.
    is_refused: bool = False


#: By operation id.
CALLS = {
    "listProjects": Call(REQUESTERS),
    "createProject": Call(REQUESTERS, {"name": "New", "labels": ["a", "b"], "budget": 1}),
    "readTaxonomy": Call(REQUESTERS, Form(file=("labels.txt", b"a\nb\n"))),
    "getProject": Call(OWNER),
    "changeProject": Call(OWNER, {"budget": 200}),
    "deleteProject": Call(OWNER),
    "startProject": Call(OWNER),
    "pauseProject": Call(OWNER),
    "cloneProject": Call(OWNER),
    "changeColumns": Call(OWNER, [{"name": "text", "kind": "text"}]),
    "shareProject": Call(OWNER, {"usernames": ["other-requester"]}),
    "listFields": Call(OWNER),
    "addField": Call(OWNER, {"key": "stars", "kind": "rating", "required": False}),
    "changeField": Call(OWNER, {"weight": 2}),
    "removeField": Call(OWNER),
    "getLeaderboard": Call(OWNER),
    "listLabels": Call(MEMBERS),
    "addLabel": Call(OWNER, {"name": "Oak", "parent": "Plant"}),
    "getLabel": Call(OWNER),
    "changeLabel": Call(OWNER, {"name": "Greyhound"}),
    "deleteLabel": Call(OWNER),
    "mergeLabel": Call(OWNER, {"into": "Beagle"}),
    "addExample": Call(OWNER, Form(file=("dog.jpg", photograph().getvalue()))),
    "removeExample": Call(OWNER),
    "listQuestions": Call(OWNER),
    "addQuestions": Call(OWNER, [{"id": "new", "data": {"text": "New"}}]),
    "getQuestion": Call(OWNER),
    "settleQuestion": Call(OWNER, {"role": "overruled", "label": "Cat"}),
    "deleteQuestion": Call(OWNER),
    "deleteQuestions": Call(OWNER, {"questions": ["q1"]}),
    "replaceFile": Call(
        OWNER, Form(column="text", keep_answers="true", file=("dog.jpg", photograph().getvalue()))
    ),
    "dismissFlags": Call(OWNER),
    "listBulkEdits": Call(OWNER),
    "startBulkEdit": Call(OWNER, {"action": "relabel", "value": "Cat", "questions": ["q1"]}),
    "getBulkEdit": Call(OWNER),
    "undoBulkEdit": Call(OWNER),
    "setGold": Call(OWNER, [{"question": "q1", "label": "Cat"}]),
    "listAnswers": Call(OWNER),
    "importAnswers": Call(OWNER, [{"question": "q1", "worker": "past", "label": "Cat"}]),
    "importPredictions": Call(OWNER, [{"question": "q1", "label": "Cat"}]),
    "listImports": Call(OWNER),
    "importFiles": Call(OWNER, Form(files=("more.csv", b"text\nMore\n"))),
    "getImport": Call(OWNER),
    "cancelImport": Call(OWNER),
    "undoImport": Call(OWNER),
    "download": Call(OWNER),
    "listWorkers": Call(OWNER),
    "enrolWorker": Call(OWNER, {"username": "new"}),
    "getWorker": Call(OWNER),
    "changeWorker": Call(OWNER, {"blocked": True}),
    "replaceWorkerToken": Call(OWNER),
    "getWorkerLink": Call(OWNER),
    "linkWorker": Call(OWNER, {"username": "worker-1"}),
    "unlinkWorker": Call(OWNER),
    "listInvitations": Call(OWNER),
    "invite": Call(OWNER, {"for_panel": True}),
    "revokeInvitation": Call(OWNER),
    "getConsent": Call(WORKER),
    "decideConsent": Call(WORKER, {"version": 1, "accepted": True}),
    "listConsentVersions": Call(OWNER),
    "takeHit": Call(WORKER),
    "submitHit": Call(WORKER, {"answers": []}),
    "returnHit": Call(WORKER),
    "renewHit": Call(WORKER),
    "listRecentAnswers": Call(WORKER),
    "correctAnswer": Call(WORKER, {"label": "Dog"}),
    "listResults": Call(OWNER),
    "getDelivered": Call(OWNER),
    "keepResults": Call(OWNER),
    "updateResults": Call(OWNER),
    "listSettled": Call(OWNER),
    "listWebhooks": Call(OWNER),
    "addWebhook": Call(OWNER, lambda: {"url": f"{receiver.standing().url}/new"}),
    "getWebhook": Call(OWNER),
    "changeWebhook": Call(OWNER, {"is_active": False}),
    "removeWebhook": Call(OWNER),
    "replaceWebhookSecret": Call(OWNER),
    "testWebhook": Call(OWNER),
    "listDeliveries": Call(OWNER),
    "sendAgain": Call(OWNER),
    "listModels": Call(OWNER),
    "addModel": Call(OWNER, {"name": "second", "model": "simulated", "endpoint": "simulated"}),
    "getModelSetup": Call(OWNER),
    "compareModels": Call(OWNER),
    "getModel": Call(OWNER),
    "changeModel": Call(OWNER, {"token_cap": 9000}),
    "removeModel": Call(OWNER),
    "tryModel": Call(OWNER, {"on": "gold"}),
    "startModel": Call(OWNER),
    "pauseModel": Call(OWNER),
    "askModelAgain": Call(OWNER),
    "listModelReplies": Call(OWNER),
    "getLearning": Call(OWNER),
    "uploadVectors": Call(OWNER, Form(file=("own.npz", npz(ids=["q1"], vectors=[[1, 2]])))),
    "predict": Call(OWNER, [{"id": "new", "data": {"text": "New"}}], is_refused=True),
    "downloadClassifier": Call(OWNER, is_refused=True),
    "getSummary": Call(OWNER),
    "getComparison": Call(OWNER),
    "getAgreement": Call(OWNER),
    "getShares": Call(OWNER),
    "getGuarantee": Call(OWNER),
    "askGuarantee": Call(OWNER, {"accuracy": 0.9}),
    "dropGuarantee": Call(OWNER),
    "getAudit": Call(OWNER),
    "drawAudit": Call(OWNER, {"size": 1}),
    "takeAuditHit": Call(OWNER),
    "discardAudit": Call(OWNER),
    "listAuditLabels": Call(OWNER),
    "correctAuditLabel": Call(OWNER, {"label": "Dog"}),
    "listReviews": Call(OWNER),
    "takeReview": Call(OWNER),
    "decideReview": Call(OWNER, {"decision": "correct", "label": "Dog"}),
    "undoReview": Call(OWNER),
    "listLessons": Call(OWNER),
    "changeLesson": Call(OWNER, {"explanation": "It purrs."}),
    "listNotes": Call(OWNER),
    "writeNote": Call(OWNER, {"text": "Well done."}),
    "takeBackNote": Call(OWNER),
    "takePractice": Call(WORKER),
    "tryPractice": Call(WORKER, {"label": "Cat"}),
    "readFeedback": Call(WORKER),
    "listPayouts": Call(OWNER),
    "createPayout": Call(OWNER, {"key": "week-1"}),
    "drawPayout": Call(OWNER, {"key": "week-1"}),
    "getPayout": Call(OWNER),
    "confirmPayout": Call(OWNER),
    "voidPayout": Call(OWNER),
    "listRounds": Call(OWNER),
    "listEvents": Call(OWNER),
    "getAccount": Call(ANYONE),
    "exportOwnData": Call(ANYONE),
    "eraseSelf": Call(ANYONE, {"despite_debt": True}),
    "exportWorkerData": Call(OWNER),
    "eraseWorker": Call(OWNER),
    "listUsers": Call(ADMINISTRATOR),
    "exportUserData": Call(ADMINISTRATOR),
    "eraseUser": Call(ADMINISTRATOR, {}),
    "listTokens": Call(ANYONE),
    "revokeToken": Call(OWNER),
    "listRecords": Call(OWNER),
    "addRecords": Call(OWNER, [{"id": "new", "data": {"name": "Old Oak Inn"}}]),
    "deleteRecords": Call(OWNER, {"records": [{"id": "a"}]}),
    "listClusters": Call(OWNER),
    "splitCluster": Call(OWNER, {"records": [{"id": "a"}], "others": [{"id": "b"}]}),
    "joinClusters": Call(OWNER, {"records": [{"id": "a"}, {"id": "c"}]}),
    "listMends": Call(OWNER),
    "undoMend": Call(OWNER),
}
#: These go to the owner's other project, which matches records.
MATCHING = {"addRecords", "deleteRecords", "listClusters", "splitCluster", "joinClusters"}


@cache
def operations():
    """The method and the path of each operation in the schema, by id."""
    return {
        operation["operationId"]: (method.upper(), path)
        for path, methods in build_schema()["paths"].items()
        for method, operation in methods.items()
    }


def build(owner):
    project = factories.project(owner, factories.ANIMALS, consent="Your answers are kept.")
    worker = members.enrol(project, "worker-1")
    consenting.decide(worker, 1, accepted=True)
    factories.work(worker, "Cat", hits=1)
    label = factories.label(project, "Whippet")
    [example] = label_edits.add_examples(project, owner, label, [photograph()])
    audits.draw(project, owner, 10)
    factories.submit(audits.next_hit(project, owner), "Cat")
    factories.add_questions(project, 2)
    audits.draw(project, owner, 1)
    factories.add_questions(project, [{"text": "A", "b": "B", "by_a": "x", "by_b": "y"}])
    compared = {"between": ["text", "b"], "systems": ["by_a", "by_b"], "required": False}
    field_edits.add(project, owner, {"key": "better", "kind": "preference"} | compared)
    taught = _teach(project, worker)
    project.refresh_from_db()
    earlier = {"question": "q0", "worker": "earlier", "label": "Cat"}
    Api.of(owner, project).post("answers/", [earlier], 201)
    refitting.refit(project.pk)
    tokens.issue(owner)
    webhook = webhooks.add(project, owner, receiver.standing().url)
    ids = taught | {
        "project_id": project.pk,
        "question_id": "q0",
        "field_key": "better",
        "label_id": label.pk,
        "example_id": example.pk,
        "import_id": imports.upload(project, owner, [Source.from_bytes("a.csv", b"text\na")]).pk,
        "table": "results",
        "extension": "csv",
        "worker_id": worker.pk,
        "invitation_id": members.invite(project, owner).pk,
        "payout_id": payouts.draw(project, owner, "first", {worker.pk: Decimal(1)}).pk,
        "hit_id": factories.next_hit(worker).pk,
        "key": "0123456789abcdef",
        "user_id": worker.user_id,
        "edit_id": _edit(project).pk,
        "webhook_id": webhook.pk,
        "delivery_id": webhooks.send_test(webhook).pk,
        "mend_id": project.mends.create(
            kind="split", records=[], others=[], changes=[], revision=0
        ).pk,
        "matching_id": matching.inns(owner).pk,
        "model_id": simulated_model(project).pk,
        "token_id": tokens.live(owner)[0].pk,
    }
    load(project, "text\nIn no HIT, so that its import can be undone\n")
    return SimpleNamespace(
        project=project, ids=ids, owner=Api.of(owner), worker=Api.of(worker.user)
    )


def _edit(project):
    """A bulk edit that changes nothing, since it overrules a question with no result."""
    return bulk_edits.start(project, project.owner, "overrule", [0], project.main_field, shown={})


def _teach(project, worker):
    """A practice question, a note, a decided review and a held one."""
    owner = project.owner
    factories.add_questions(project, 3)
    gold, skipped, held = Question.objects.of(project).order_by("-number")[:3]
    decisions.set_gold(project, owner, {gold.pk: factories.value(project, "Cat")})
    lessons.change(project, owner, gold, use="practice")
    reviews.skip(reviews.hold(project, owner, skipped, {}), owner)
    return {
        "practice_id": gold.pk,
        "note_id": notes.write(worker, owner, "Thank you.").pk,
        "review_id": reviews.hold(project, owner, held, {}).pk,
    }


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def ids_for(name, ids):
    return ids | {"project_id": ids["matching_id"]} if name in MATCHING else ids


def _holder(api):
    return tokens.user_of(f"Token {api.token}")


def send(api, name, ids):
    method, path = operations()[name]
    ids = ids_for(name, ids)
    if name == "undoImport":  # It takes a finished import, where the others take a waiting one.
        finished = Import.objects.get(project__imports=ids["import_id"], state="done")
        ids = ids | {"import_id": finished.pk}
    if name in ("linkWorker", "unlinkWorker"):
        ids = ids | {
            "worker_id": Worker.objects.get(project__imports=ids["import_id"], name="earlier").pk
        }
    if name == "correctAnswer" and ids["key"] == "0123456789abcdef":  # It takes a submitted HIT.
        sent = Hit.objects.filter(worker__hits=ids["hit_id"], state="submitted").first()
        ids = ids | ({"hit_id": sent.pk, "key": sent.keys[0]} if sent else {})
    if name == "renewHit" and Hit.objects.filter(pk=ids["hit_id"], worker__user=_holder(api)):
        # It takes an unpaid project.
        Project.objects.filter(pk=ids["project_id"]).update(paid=False)
    if name == "undoReview":
        ids = ids | {
            "review_id": Review.objects.get(project__reviews=ids["review_id"], state="skipped").pk
        }
    if name == "changeLesson" and ids["question_id"] == "q0":  # It takes gold.
        ids = ids | {"question_id": Question.objects.get(pk=ids["practice_id"]).name}
    route, body = path.format(**ids).removeprefix("/api/v1"), CALLS[name].body
    if name == "deleteProject":  # Its worker is owed money.
        route += "?owed_at_most=100"
    if name == "eraseSelf" and (user := _holder(api)):  # An owner or a last administrator may not.
        body, heir = body | {"username": user.username}, factories.user("heir", is_superuser=True)
        user.own_projects.update(owner=heir)
    if name == "writeNote":
        body = body | {"worker_id": ids["worker_id"]}
    body = body() if callable(body) else body
    if not isinstance(body, Form):
        return api.send(method, route, body)
    form = {k: SimpleUploadedFile(*v) if isinstance(v, tuple) else v for k, v in body.items()}
    return api.send(method, route, encode_multipart(BOUNDARY, form), content_type=MULTIPART_CONTENT)
