import csv
import io

import numpy as np
import pytest

from crowdplatform.exchange.models import Import
from crowdplatform.learning.models import Encoding
from crowdplatform.projects.fields import field_edits, label_edits
from crowdplatform.projects.lifecycle import deleting
from crowdplatform.projects.models import Project
from crowdplatform.results.models import Delivered, DeliveredPage, Snapshot
from crowdplatform.results.refit import summary
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api, file
from tests.console.scenes import url
from tests.learning.scenes import FILLER, TOPICS, catch_up, learning, topic

LABELS, OLD = list(TOPICS), 120


def vague(count, first=0):
    """Headlines whose words only lean to their topic, so that many labels are near a toss-up."""
    rows = []
    for number in range(first, first + count):
        rng, words = np.random.default_rng(number), [each.split() for each in TOPICS.values()]
        chosen = [rng.choice(words[(number + (rng.random() < 0.2)) % 2]) for _ in range(4)]
        rows.append({"text": " ".join([*chosen, *rng.choice(FILLER.split(), 3)])})
    return rows


class Month:
    """A project whose people have answered half of its questions."""

    def __init__(self, owner, budget=60, **settings):
        project = catch_up(learning(owner, vague(OLD), budget=budget, r_min=0, **settings))
        self.api, self.pk = Api.of(owner, project), project.pk
        self.answer(range(60)) if budget != 60 else self._work(project)

    def _work(self, project):
        for name in "abc":
            factories.work(factories.worker(project, name), topic, hits=1)
        assert self.project.state == "finished"

    @property
    def project(self):
        return catch_up(Project.objects.get(pk=self.pk))

    def answer(self, numbers, route="answers/", shift=0, who="worker"):
        rows = [{"question": f"q{n}", "label": LABELS[(n + shift) % 2], who: "x"} for n in numbers]
        self.api.post(route, rows, 201)

    def next_month(self):
        factories.add_questions(self.project, vague(200, OLD))
        self.answer(range(OLD, OLD + 200))

    def results(self):
        assert self.project
        rows = csv.DictReader(io.StringIO(self.api.download("results.csv").decode()))
        return [(row["label"], row["confidence"], row["decided_by"]) for row in rows][:OLD]

    def labels(self):
        return [label for label, *_ in self.results()]


def changes(before, after):
    return [at for at, (one, other) in enumerate(zip(before, after, strict=True)) if one != other]


def test_next_months_work_changes_no_delivered_result_until_the_requester_asks(requester, client):
    month = Month(requester)
    before, key = month.results(), Encoding.objects.get().key
    month.next_month()
    listed = Api.of(requester, month.project).rows("results/")
    assert Encoding.objects.get().key != key
    assert [row["label"] for row in listed[:OLD]] == [label for label, *_ in before]
    assert month.results() == before

    outdated = month.api.get("delivered/")["outdated"]
    client.force_login(requester)
    for page in "results", "downloads":
        assert f"{outdated} of them would be" in client.get(url(page, month.project)).text
    client.post(url("update-results", month.project))
    assert month.api.get("delivered/") == {"delivered_at": None, "outdated": 0}
    assert len(changes([label for label, *_ in before], month.labels())) == outdated > 0


def test_a_new_required_field_changes_no_delivered_result_of_the_others(requester):
    month = Month(requester)
    before = [(label, float(confidence)) for label, confidence, _ in month.results()]
    month.next_month()
    field_edits.add(month.project, requester, {"key": "size", "kind": "rating"})
    rows = Api.of(requester, month.project).rows("results/")
    for row, (label, confidence) in zip(rows[:OLD], before, strict=True):
        assert (row["label"], row["confidence"]) == (label, pytest.approx(confidence, abs=1e-3))


def test_predictions_gold_a_new_label_and_a_lost_snapshot_change_no_other_result(requester):
    month = Month(requester)
    before = month.results()
    month.answer(range(OLD), "predictions/", shift=1, who="model")
    assert month.results() == before
    assert month.api.get("delivered/")["outdated"] > 2
    month.api.post("gold/", [{"question": "q0", "label": LABELS[1]}])
    month.api.post("labels/", {"name": "arts"}, 201)
    first, new = (factories.label(month.project, name) for name in (LABELS[0], "arts"))
    label_edits.put_before(month.project, requester, new, first.pk)
    Snapshot.objects.all().delete()
    assert changes(before, month.results()) == [0]


def test_new_corrected_and_left_out_answers_change_their_own_questions_results(requester):
    month = Month(requester)
    before = month.results()
    one, other, *_ = [at for at, (*_, who) in enumerate(before) if who == "content"]
    month.answer([one], shift=1)
    month.api.patch(f"questions/q{other}/", {"data": {"text": "loan"}, "keep_answers": True})
    assert changes(before, month.results()) == [one, other]
    before = month.results()
    month.answer([one], "answers/?replace=true")
    assert changes(before, month.results()) == [one]
    again = file("again.csv", f"question,worker,label\nq{one},x,{LABELS[(one + 1) % 2]}\n")
    job = month.api.import_files(again, kind="answers", replace=True)
    before = month.results()
    month.api.send("POST", f"imports/{job['id']}/undo/")
    assert changes(before, month.results()) == [one]
    before = month.results()

    worker = month.project.workers.get(name="a")
    month.api.patch(f"workers/{worker.pk}/", {"blocked": True, "left_out": True})
    theirs = worker.answers.values_list("question__number", flat=True)
    assert changes(before, month.results()) == sorted(theirs)


def test_another_method_is_a_request_for_other_results(requester):
    month = Month(requester)
    before = month.results()
    month.api.patch("", {"method": "mv"})
    assert len(changes(before, month.results())) > 30


def test_an_audit_measures_the_delivered_results_and_corrects_their_confidence(requester):
    month = Month(requester)
    before = month.results()
    month.answer(range(OLD), "predictions/", shift=1, who="model")
    audits.draw(month.project, requester, OLD)
    while hit := audits.next_hit(month.project, requester):
        factories.submit(hit, topic)
    right = np.mean([label == LABELS[n % 2] for n, (label, *_) in enumerate(before)])
    assert summary.read(month.project).audit.value == pytest.approx(right)

    month = Month(requester, name="Second")
    before = month.results()
    audits.draw(month.project, requester, 20)
    while hit := audits.next_hit(month.project, requester):
        factories.submit(hit, LABELS[0])
    pairs = [(a, b) for a, b in zip(before, month.results(), strict=True) if b[2] != "requester"]
    assert all(a[0] == b[0] for a, b in pairs)
    assert sum(float(b[1]) < float(a[1]) for a, b in pairs) > 90


def test_results_that_nobody_took_are_not_held(requester):
    month = Month(requester)
    month.next_month()
    assert month.api.get("delivered/")["delivered_at"] is None


def test_a_download_from_a_running_project_holds_only_if_questions_come_next(requester):
    month = Month(requester, budget=1000)
    early = month.results()
    month.answer(range(60, 80))
    assert not month.project.delivered.exists()
    before = month.results()
    assert set(changes(early, before)) - set(range(60, 80))
    month.next_month()
    assert month.results() == before


def test_a_running_projects_results_can_be_kept_and_updated(requester):
    month = Month(requester, budget=1000)
    assert month.api.post("delivered/")["delivered_at"]
    before = month.results()
    month.answer(range(60, 80))
    assert changes(before, month.results()) == list(range(60, 80))
    assert Delivered.objects.count() <= 2
    month.api.post("results/update/", status=204)
    assert len(changes(before, month.results())) > 60


def test_undoing_next_months_import_keeps_them_and_damage_or_deletion_does_no_harm(requester):
    month = Month(requester)
    before = month.results()
    month.api.import_files(
        file("more.csv", "text\n" + "\n".join(r["text"] for r in vague(200, OLD)))
    )
    assert month.results() == before
    month.api.send("POST", f"imports/{Import.objects.get().pk}/undo/")
    assert (month.results(), month.project.question_count) == (before, OLD)
    DeliveredPage.objects.update(results=b"damaged")
    Snapshot.objects.all().delete()
    assert all(month.labels())
    deleting.delete(month.project, owed_at_most=100)
    assert not DeliveredPage.objects.exists()


def test_every_kind_of_value_is_held(requester):
    specs = [
        {"key": "tags", "kind": "multi", "labels": ["a", "b", "c"]},
        {"key": "stars", "kind": "rating"},
        {"key": "names", "kind": "spans", "labels": ["n", "m"], "column": "text"},
    ]
    api = Api.of(requester, project := factories.project(requester, questions=30, specs=specs))

    def answer(numbers, *workers):
        def said(n, who):
            rng = np.random.default_rng([n, who])
            span = {"start": 0, "end": int(rng.choice([8, 10])), "label": "n"}
            tags = [tag for tag in "abc" if rng.random() < 0.5]
            return {"tags": tags, "stars": int(rng.integers(1, 6)), "names": [span]}

        rows = [
            {"question": f"q{n}", "worker": w, "values": said(n, w)}
            for n in numbers
            for w in workers
        ]
        api.post("answers/", rows, 201)

    def results():
        rows = api.rows("results/")[:30]
        return [
            (row["values"], [each["confidence"] for each in row["details"].values()])
            for row in rows
        ]

    answer(range(30), 1, 2)
    api.post("pause/")
    before = results()
    factories.add_questions(project, 60)
    answer(range(30, 90), 1, 2, 3)
    assert results() == before
    api.post("results/update/", status=204)
    assert results() != before
