"""A project with fields, a condition and settling goes through every write, in a seeded order.

After each write, what the feed, the downloads, the dashboard and the report say is compared with
the plain model. To cover a new write, add it to `form_writes`.
"""

import json
import random
from collections import Counter

import numpy as np
import pytest

from crowdplatform.ops.integrity import verifying
from crowdplatform.results.feed import settling
from tests.api.client import Api
from tests.console.scenes import url, words
from tests.results import warm
from tests.stateful.form_model import TAKEN_BACK
from tests.stateful.form_writes import WRITES, FormWrites
from tests.stateful.runs import RUNS


class Figures(FormWrites):
    def __init__(self, owner, random, client):
        super().__init__(owner, random)
        self.client, self.api = client, Api.of(owner, self.project)
        client.force_login(owner)

    def step(self, write):
        counted = {name: self._who_counts(name) for name in self.model.questions}
        write(self)
        self.read_the_feed(counted)
        warm.refit(self.pk)
        if self.random.random() < 0.8:
            settling.run(self.pk)
            self.check_what_has_settled(self.read_the_feed())
        assert verifying.faults(self.project) == []
        results = self.check_the_results()
        self.check_the_other_downloads(results)
        self.check_the_dashboard(results)
        self.check_the_report(results)

    def download(self, table):
        return [json.loads(line) for line in self.api.download(f"{table}.jsonl").splitlines()]

    def _who_counts(self, question):
        model = self.model
        return {who for who, name in model.readable if name == question} - model.left_out

    def read_the_feed(self, counted_before=None):
        """Return the new events. No result stays settled that rested on a lost answer."""
        model, events = self.model, self.api.get("settled/?limit=1000")["results"]
        assert events[: len(model.events)] == model.events
        new, model.events = events[len(model.events) :], events
        for name, event in model.settled.items():
            assert name in model.questions
            assert name not in model.withdrawn
            if counted_before and model.is_open(name):
                assert counted_before[name] <= self._who_counts(name)
            if event["reason"] == "confidence":
                assert None not in [
                    event["values"].get(key) for key in model.asked(event["values"])
                ]
        assert all(event["label"] is None for event in new if event["reason"] in TAKEN_BACK)
        return new

    def check_what_has_settled(self, events):
        model = self.model
        for event in events:
            name, count = event["question"], len(model.counted(event["question"]))
            assert model.allows(name, event["values"]), event
            assert event["values"]["why"] == model.said(name, "why")
            assert event["answers"] == sum(question == name for _, question in model.readable)
            figures = [each["confidence"] for each in event["details"].values()]
            if event["reason"] == "confidence":
                assert min(filter(None, figures)) >= 0.6
                assert count >= model.r_min
            else:
                assert count >= model.r_max if model.is_open(name) else name in model.known
        for name in set(model.questions) - model.withdrawn:
            is_due = not model.is_open(name) or len(model.counted(name)) >= model.r_max
            assert name in model.settled or not is_due

    def check_the_results(self):
        model, rows = self.model, {row["question"]: row for row in self.download("results")}
        assert list(rows) == model.questions
        for name, row in rows.items():
            assert (row["role"], row["settled"]) == (model.role(name), name in model.settled)
            assert row["answers"] == sum(question == name for _, question in model.readable)
            assert row["why"] == model.said(name, "why")
            if event := model.settled.get(name):
                assert [row[k] for k in model.labels] == [
                    event["values"].get(k) for k in model.labels
                ]
            else:
                assert model.allows(name, row), row
            known = model.known.get(name, {})
            assert all(row[key] == known[key] for key in model.asked(row) if key in known)
        return rows

    def check_the_other_downloads(self, results):
        model, keys = self.model, [*self.model.labels, "why"]
        answers = {
            (row["worker"], row["question"]): {k: row[k] for k in keys if row[k] is not None}
            for row in self.download("answers")
        }
        assert answers == model.readable
        earned = Counter({row["worker"]: float(row["earned"]) for row in self.download("workers")})
        assert +earned == +model.paid

        audit = {row["question"]: row for row in self.download("audit")}
        assert {name: row["label"] for name, row in audit.items()} == {
            name: said["verdict"] for name, said in model.audited.items()
        }
        for name, row in audit.items():
            assert row["mistake"] == (row["result"] not in (None, row["label"]))
            if name in model.decided_before_the_audit:
                assert row["result"] is None
            elif "verdict" in model.known.get(name, {}):
                assert row["result"] in (None, *model.said(name, "verdict"))
            elif name not in model.withdrawn:
                # The audit measures the crowd's result, and the download has the auditor's.
                assert row["result"] in model.majorities(name, "verdict")
                assert results[name]["verdict"] == row["label"]

        counts = self.client.get(url("downloads", self.project)).context["counts"]
        assert (counts["results"], counts["answers"]) == (len(results), len(answers))
        assert counts["audit"] == len(audit)

    def check_the_dashboard(self, results):
        model, key = self.model, self.random.choice(["verdict", "cause"])
        page = self.client.get(url("dashboard", self.project, field=key))
        text, summary = words(page), page.context["summary"]
        people, reasons = self._people(), Counter(each["reason"] for each in model.settled.values())
        assert f"Settled {len(model.settled)} of {len(model.questions)} question" in text
        assert dict(self.project.settled_by_reason) == reasons
        for reason, said in (("confidence", "sure enough"), ("r_max", "unsure at r_max")):
            assert (f"{reasons[reason]} {said}" in text) == bool(reasons[reason])
        assert f"Spent {model.spent}.00 of {model.budget}.00" in text
        assert (
            f"Answers {people.total()} {f'from {len(people)} worker' if people else 'None'}" in text
        )
        assert summary.krippendorff_alpha == pytest.approx(model.alpha(key))

        bars = {bar.label: bar.value for bar, _ in page.context["label_bars"]}
        assert bars == Counter(row[key] for row in results.values() if row[key])
        sizes = [len(model.counted(name)) for name in model.questions if model.is_open(name)]
        assert summary.answers_per_question == np.bincount(sizes).tolist()
        if model.spent == model.budget:
            assert "Finished. The budget is spent." in text
            assert ("fewer than r_min" in text) == bool(model.short)
        elif model.short:
            assert f"{model.short.total()} more answer" in text

    def check_the_report(self, results):
        model, people = self.model, self._people()
        page = self.client.get(url("report", self.project))
        text, gold = words(page), len({name for name, _ in model.gold})
        assert (
            f"Questions {len(model.questions)} Answers {people.total()} "
            f"Workers {len(people)} Cost {model.spent}.00"
        ) in text
        assert page.context["crowd"].imported_answers == people["earlier"]
        assert page.context["summary"].withdrawn == len(model.withdrawn)
        assert (f"{gold} question" if gold else "No question is gold") in text
        for each in page.context["measured"]:
            key = each["field"].key
            decided = sum(count for count, _ in each["decided"])
            assert decided == sum(row[key] is not None for row in results.values())
            if key != "tags":
                assert each["agreement"].overall.alpha == pytest.approx(model.alpha(key))

    def _people(self):
        return Counter(worker for worker, _ in self.model.readable)


@pytest.mark.parametrize("seed", range(max(RUNS // 15, 1)))
def test_every_figure_equals_the_plain_models_after_every_write(seed, requester, client):
    figures = Figures(requester, random.Random(seed), client)
    writes = list(Counter(WRITES).elements())
    figures.random.shuffle(writes)
    for write in [FormWrites.work] * 2 + writes:
        print(write.__name__)  # A failure then shows the steps that led to it.
        figures.step(write)
