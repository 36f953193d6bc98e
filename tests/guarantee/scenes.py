"""A finished crowd whose mistakes are known, and a requester who labels truly."""

import csv
import io

import numpy as np

from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api


def seed_draws(monkeypatch):
    """A guarantee may fail by chance, so tests fix the draws that have no seed of their own."""
    unseeded = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=1: unseeded(seed))


def truth(number):
    return "yes" if number % 3 == 0 else "no"


def said(number, worker):
    """Every worker misses one "yes" in ten. Two of the three get another 10% of questions wrong."""
    is_wrong = number % 30 == 0 or (number % 10 == 1 and worker != number // 10 % 3)
    return {"yes": "no", "no": "yes"}[truth(number)] if is_wrong else truth(number)


class Crowded:
    """Three imported workers have answered every question, and 87% of the results are right."""

    def __init__(self, owner, questions=300, **settings):
        self.owner, settings = owner, {"budget": 1000, "hit_size": 40} | settings
        self.project = factories.project(owner, questions=questions, **settings)
        self.api = Api.of(owner, self.project)
        self.answer(range(questions))

    def answer(self, numbers):
        rows = [
            {"question": f"q{number}", "worker": f"w{worker}", "label": said(number, worker)}
            for number in numbers
            for worker in range(3)
        ]
        self.api.post("answers/", rows, 201)
        self.refresh()

    def refresh(self):
        refitting.refit(self.project.pk)
        settling.run(self.project.pk)
        self.project.refresh_from_db()

    def label(self, answer=truth, hits=1000):
        """Return the numbers of the questions that were served."""
        numbers = []
        for _ in range(hits):
            if not (hit := audits.next_hit(self.project, self.owner)):
                break
            factories.submit(hit, lambda question: answer(question.number))
            numbers += hit.questions
        return numbers

    def guaranteed(self, **wanted):
        self.api.post("guarantee/", wanted or {"accuracy": 0.9})
        numbers = self.label()
        assert self.api.get("guarantee/")["met"]
        return numbers

    def downloaded(self):
        """Return the download's rows by question number."""
        text = self.api.download("results.csv").decode("utf-8-sig")
        return {int(row["question"][1:]): row for row in csv.DictReader(io.StringIO(text))}

    def wrong(self):
        return {n for n, row in self.downloaded().items() if row["label"] != truth(n)}
