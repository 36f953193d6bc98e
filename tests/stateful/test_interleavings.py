"""Every write, in random order, beside a plain model. The checks here run after each step.

To cover a new write, add a rule that calls it and makes the same change to `self.model`.
"""

import numpy as np
import pytest
from hypothesis.stateful import invariant

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Answer, Question
from crowdplatform.work.assigning import waiting
from tests.stateful.linking import Linking
from tests.stateful.managing import Managing
from tests.stateful.measuring import Measuring
from tests.stateful.paying import Paying
from tests.stateful.reviewing import Reviewing
from tests.stateful.runs import run
from tests.stateful.settling import Settling
from tests.stateful.working import Working


class Interleavings(Working, Managing, Linking, Measuring, Paying, Reviewing, Settling):
    def __init__(self):
        super().__init__()
        Interleavings.rng = np.random.Generator(np.random.PCG64(0))

    @invariant()
    def verify_finds_nothing(self):
        assert verifying.faults(self.project) == []

    @invariant()
    def the_answers_are_those_that_were_acknowledged(self):
        stored = Answer.objects.values_list("worker__name", "question__number", "price")
        assert {(worker, number): price for worker, number, price in stored} == self.model.answers

    @invariant()
    def the_counts_agree(self):
        model, project = self.model, self.project
        assert {name: getattr(project, name) for name in model.settings} == model.settings
        assert (project.spent, project.shortfall) == (model.spent, model.shortfall)
        questions = Question.objects.order_by("number")
        assert list(questions.values_list("role", "answer_count", "counted_answers")) == [
            (role, model.given(n), model.counted(n)) for n, role in enumerate(model.roles)
        ]

    @invariant()
    def the_books_agree(self):
        model = self.model
        for worker in self.project.workers.all():
            assert worker.work_count == model.work_count(worker.name)
            assert worker.earned == model.earned(worker.name)
            assert worker.paid == model.in_payouts(worker.name, "paid")
            assert model.in_payouts(worker.name, "listed", "paid") <= worker.earned

    @invariant()
    def the_audit_has_what_the_auditor_said(self):
        said = self.project.audit_labels.values_list("question__number", "values")
        names = {
            number: stored and self.project.labels.shown(stored["label"]) for number, stored in said
        }
        assert names == self.model.audited

    @invariant()
    def the_budget_covers_every_hold_or_else_r_min(self):
        model = self.model
        left = model.settings["budget"] - model.spent
        assert model.held_money() <= left
        assert model.may_lack_money or model.shortfall * model.settings["price"] <= left

    @invariant()
    def it_is_finished_when_it_is_done_and_says_why_it_is_not(self):
        project = self.project
        assert (project.state == "finished") == self.model.is_done
        assert self.model.is_done or waiting.waiting_for(project)


@pytest.mark.django_db
def test_the_invariants_the_books_and_the_counts_hold_after_every_write(monkeypatch):
    # Hypothesis seeds `random`, but not the generators that break ties and draw samples.
    new_rng = np.random.default_rng
    monkeypatch.setattr(
        np.random,
        "default_rng",
        lambda seed=None: new_rng(Interleavings.rng if seed is None else seed),
    )
    run(Interleavings, steps=40)
