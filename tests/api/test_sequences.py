"""A requester and workers who do honest things in any order."""

import csv
import io
import random
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from assignment import METHODS, METRICS, POLICIES
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Hit
from crowdplatform.results.refit import refitting
from crowdplatform.work.assigning import rounds
from tests import factories
from tests.api.client import Api
from tests.api.effort import THOROUGH

SETTINGS = {
    "policy": list(POLICIES),
    "method": list(METHODS),
    "metric": list(METRICS),
    "budget": [5, 20, 40.5, 200],
    "price": [0.3, 1, 2],
    "r_min": [0, 1, 2],
    "r_max": [None, 1, 2, 5],
    "hit_size": [1, 3, 20],
    "gold_rate": [0, 0.5],
    "quiz_size": [0, 1, 3],
    "worker_cap": [None, None, 4],
    "target_quality": [None, None, 0.8],
    "stop_when_no_gain": [False, False, True],
    "sigma": [0, 0.5, 1],
    "beta": [0, 0.8, 1],
    "f_alpha": [0, 0.5, 1],
}


class Play:
    """Each step may be refused with a reason, but nothing may break."""

    def __init__(self, owner, seed):
        self.random = random.Random(seed)
        labels = self.random.choice([("a", "b"), ("a", "b", "c", "d"), factories.ANIMALS])
        self.project = factories.project(owner, labels, questions=6)
        self.api = Api.of(owner, self.project)
        self.workers, self.hits, self.receipts = [], [], {}
        self.enrol()

    def attempt(self, method, route, body=None, api=None):
        reply = (api or self.api).send(method, route, body)
        assert reply.status_code < 300 or reply.status_code == 400, (route, body, reply.content)
        return reply.json() if reply.status_code < 300 and reply.content else None

    def label(self):
        self.project.refresh_from_db()
        labels = self.project.labels
        number = self.random.randrange(len(labels))
        return labels.ids[number], labels.names.paths[number]

    def question(self):
        self.project.refresh_from_db()
        return f"q{self.random.randrange(self.project.question_count)}"

    def enrol(self):
        worker = self.api.post("workers/", {"username": len(self.workers)}, 201)
        self.workers.append((worker["id"], Api(worker["token"])))

    def take(self):
        _, worker = self.random.choice(self.workers)
        if hit := worker.post(f"projects/{self.project.pk}/hits/")["hit"]:
            self.hits.append((worker, hit))
        return hit

    def work(self):
        if self.take():
            self.submit(self.hits[-1])

    def submit(self, taken=None):
        if not self.hits:
            return
        worker, hit = taken or self.random.choice(self.hits)
        labels = [None, *[self.label()[1]] * 6, self.label()[1]]
        answers = [
            {
                "key": question["key"],
                "label": self.random.choice(labels),
                "confidence": self.random.choice([None, 0, 0.7, 1]),
            }
            for question in hit["questions"]
            if self.random.random() < 0.9
        ]
        route = f"hits/{hit['id']}/answers/"
        if receipt := self.attempt("POST", route, {"answers": answers}, worker):
            assert self.receipts.setdefault(hit["id"], receipt) == receipt

    def give_back(self):
        for worker, hit in self.hits[-1:]:
            worker.post(f"hits/{hit['id']}/return/", status=204)

    def let_time_pass(self):
        Hit.objects.update(expires_at=timezone.now() - timedelta(seconds=1))

    def background(self):
        rounds.advance(self.project.pk)
        refitting.refit(self.project.pk)

    def change_settings(self):
        name = self.random.choice([*SETTINGS, "policy", "method", "metric", "budget"])
        change = {name: self.random.choice(SETTINGS[name]), "target_label": self.label()[1]}
        self.attempt("PATCH", "", change)

    def pause_or_start(self):
        self.attempt("POST", self.random.choice(["pause/", "start/", "start/", "start/"]))

    def edit_labels(self):
        (pk, _), (_, other), name = self.label(), self.label(), self.random.choice("abxy")
        edits = [
            ("POST", "labels/", {"name": name, "parent": self.random.choice([None, other])}),
            ("POST", f"labels/{pk}/merge/", {"into": other}),
            ("PATCH", f"labels/{pk}/", {"name": name}),
            ("PATCH", f"labels/{pk}/", {"parent": self.random.choice([None, other])}),
            ("PATCH", f"labels/{pk}/", {"before": other}),
            ("PATCH", f"labels/{pk}/", {"retired": self.random.random() < 0.7}),
            ("DELETE", f"labels/{pk}/"),
        ]
        self.attempt(*self.random.choice(edits))

    def settle(self):
        role = self.random.choice(["gold", "gold", "overruled", "withdrawn", "open"])
        body = {"role": role, "label": self.label()[1]}
        self.attempt("PATCH", f"questions/{self.question()}/", body)

    def change_worker(self):
        switch = self.random.choice(["blocked", "left_out", "always_serve"])
        route = f"workers/{self.random.choice(self.workers)[0]}/"
        self.attempt("PATCH", route, {switch: self.random.random() < 0.4})

    def add_rows(self):
        row = {"question": self.question(), "label": self.label()[1], "worker": "past"}
        question = {"id": f"q{self.project.question_count}", "data": {"text": "New"}}
        choices = [("questions/", [question]), ("answers/", [row]), ("predictions/", [row])]
        self.attempt("POST", *self.random.choice(choices))

    def audit(self):
        self.attempt("POST", "audit/", {"size": 2})
        if hit := self.api.post("audit/hits/")["hit"]:
            self.api.answer(hit, self.label()[1])

    def pay(self):
        self.attempt("POST", "payouts/", {"key": self.random.randrange(3)})

    def look(self):
        self.api.get(self.random.choice(["summary/", "workers/", "results/?max_confidence=0.9"]))

    def step(self):
        often = [self.work] * 6 + [self.change_settings] * 3 + [self.background] * 3
        often += [self.edit_labels, self.take, self.submit, self.look] * 2
        rarely = [self.enrol, self.give_back, self.let_time_pass, self.pause_or_start]
        rarely += [self.settle, self.change_worker, self.add_rows, self.audit, self.pay]
        self.random.choice(often + rarely)()


@pytest.mark.parametrize("seed", range(50 if THOROUGH else 1))
def test_the_books_stay_whole_whatever_the_order(requester, seed):
    play = Play(requester, seed)
    for _ in range(80):
        play.step()

    api, project = play.api, play.project
    project.refresh_from_db()
    assert verifying.faults(project, with_media=False) == []
    receipts = play.receipts.values()
    answers = list(csv.DictReader(io.StringIO(api.download("answers.csv").decode("utf-8-sig"))))
    given = [answer for answer in answers if answer["worker_kind"] == "person"]
    assert len(given) == sum(receipt["kept"] for receipt in receipts)
    assert project.spent == sum(Decimal(receipt["earned"]) for receipt in receipts)
    assert len(api.download("results.jsonl").splitlines()) == project.question_count
    api.delete(f"/projects/{api.post('clone/', status=201)['id']}/")
    api.delete("")
