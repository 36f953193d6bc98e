"""Listing what is owed, and confirming or voiding the list some steps later."""

from uuid import uuid4

import pytest
from django.core.exceptions import ValidationError
from hypothesis.stateful import precondition, rule

from crowdplatform.projects.money import payouts
from tests import factories
from tests.stateful.scene import WORKERS, Scene, choices, pick


class Paying(Scene):
    @precondition(lambda self: self.model.spent)
    @rule()
    def list_a_payout(self):
        self._draw(payouts.draw, "listed")

    @precondition(lambda self: self.model.spent)
    @rule()
    def pay_at_once(self):
        self._draw(factories.pay, "paid")

    @precondition(lambda self: self.model.payouts)
    @rule(choice=choices)
    def confirm_a_payout(self, choice):
        unvoided = [pk for pk, (state, _) in self.model.payouts.items() if state != "void"]
        self._move(pick(unvoided, choice), payouts.confirm, "paid")

    @precondition(lambda self: self.model.payouts)
    @rule(choice=choices)
    def void_a_payout(self, choice):
        self._move(pick(self.model.payouts, choice), payouts.void, "void")

    def _draw(self, draw, state):
        model, key = self.model, uuid4().hex
        owed = {w: model.earned(w) - model.in_payouts(w, "listed", "paid") for w in WORKERS}
        if not any(owed.values()):
            with pytest.raises(ValidationError, match="Nothing is owed"):
                draw(self.project, self.owner, key)
            return
        payout = draw(self.project, self.owner, key)
        assert payout.total == sum(owed.values())
        assert draw(self.project, self.owner, key) == payout
        model.payouts[payout.pk] = (state, owed)

    def _move(self, payout_id, write, state):
        if payout_id:
            write(self.project.payouts.get(pk=payout_id), self.owner)
            self.model.payouts[payout_id] = (state, self.model.payouts[payout_id][1])
