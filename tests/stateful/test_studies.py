"""Consent, panel links and rewards in random order, beside what the panel would pay."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Hit, Participation
from crowdplatform.projects.panels import participations
from crowdplatform.projects.people import members
from crowdplatform.work import consenting
from crowdplatform.work.views import study_page
from tests import factories
from tests.stateful.runs import run
from tests.stateful.scene import Scene, choices, labels, pick

participants = st.sampled_from(["p0", "p1", "p2"])


class Studies(Scene):
    def __init__(self):
        super().__init__()
        self.links, self.version, self.is_asked = [], 0, False
        #: Each participant's latest (version, accepted).
        self.decided = {}
        #: The reward for each participation that was shown the completion code.
        self.paid = {}
        self.answer_money = Decimal(0)
        #: The versions under which answers stay, the last that each accepted, and their answers.
        self.keeping, self.agreed, self.given = set(), {}, Counter()

    @rule(quota=st.sampled_from([2, 4, None]), reward=st.sampled_from([1, 3, 0]))
    def make_a_link(self, quota, reward):
        terms = {"quota": quota, "reward": Decimal(reward)}
        setup.update(self.project, self.owner, budget=self.project.budget + reward + 2)
        self.links.append(members.invite(self.project, self.owner, for_panel=True, **terms))

    @rule(text=st.booleans(), keeps=st.booleans())
    def change_the_text(self, text, keeps):
        self.version, self.is_asked = self.version + text, text
        words = self.new_name() if text else ""
        setup.update(self.project, self.owner, consent=words, keep_withdrawn_answers=keeps)
        if text and keeps:
            self.keeping.add(self.version)

    @rule(is_paused=st.sampled_from([False, False, True]))
    def pause_or_go_on(self, is_paused):
        (setup.pause if is_paused else setup.start)(self.project, self.owner)

    @precondition(lambda self: self.links)
    @rule(name=participants, choice=choices, session=st.sampled_from(["s1", "s2", ""]))
    def enter(self, name, choice, session):
        link = pick(self.links, choice)
        participations.begin(link, members.admit_participant(link, name), session_id=session)
        self.decided.setdefault(name, (0, False))
        self._visit(name)

    @precondition(lambda self: self.decided and self.version)
    @rule(choice=choices, accepted=st.sampled_from([True, True, False]), is_stale=st.booleans())
    def decide(self, choice, accepted, is_stale):
        name, version = pick(self.decided, choice), max(1, self.version - is_stale)
        worker = self.project.workers.get(name=name)
        if accepted and version < self.version:
            with pytest.raises(ValidationError, match="has changed"):
                consenting.decide(worker, version, accepted=True)
            version = self.version
        consenting.decide(worker, version, accepted=accepted)
        self.decided[name] = (version, accepted)
        if accepted:
            self.agreed[name] = version

    @precondition(lambda self: self.decided)
    @rule(choice=choices, label=labels, hits=st.sampled_from([1, 3]))
    def work(self, choice, label, hits):
        name = pick(self.decided, choice)
        for _ in range(hits):
            if hit := self._visit(name):
                self._submit(hit, label)

    @precondition(lambda self: self.decided)
    @rule(choice=choices)
    def submit_an_earlier_hit(self, choice):
        if hit := pick(Hit.objects.filter(state__in=["open", "expired"]).order_by("pk"), choice):
            self._submit(hit, "yes")

    @precondition(lambda self: self.decided)
    @rule()
    def let_hours_pass(self):
        past = timezone.now() - timedelta(seconds=1)
        Hit.objects.update(expires_at=past)
        Participation.objects.holding(past).update(reward_held_until=past)

    def _submit(self, hit, label):
        version, accepted = self.decided[hit.worker.name]
        assert accepted or not version, "a HIT outlived its worker's consent"
        kept = factories.submit(hit, label).kept
        self.answer_money += hit.price * kept
        self.given[hit.worker.name] += kept

    def _visit(self, name):
        worker = self.project.workers.get(name=name)
        held = list(Hit.objects.holding(self.project, timezone.now()))
        outcome = factories.next_hit(worker)
        worker.refresh_from_db()
        go = participations.current(worker)
        if not isinstance(outcome, Hit):
            shown = study_page.without_a_hit(worker, outcome).get("participation")
            assert not (shown and outcome.is_temporary)
            if shown and outcome != "consent_needed" and go.code == go.invitation.completion_code:
                self.paid[go.pk] = go.invitation.reward
            return None
        if outcome not in held:
            assert not self.is_asked or self.decided[name] == (self.version, True)
            assert not (go.is_finished and go.invitation.has_terms)
            assert go.holds_reward(timezone.now()) == bool(go.invitation.reward)
            if outcome.kind == "work" and go.invitation.quota:
                assert participations.progress(go) + len(outcome.asked) <= go.invitation.quota
        return outcome

    @invariant()
    def the_budget_has_paid_for_every_code_once(self):
        assert self.project.spent == self.answer_money + sum(self.paid.values())
        assert verifying.faults(self.project) == []

    @invariant()
    def answers_leave_with_consent_unless_it_said_that_they_stay(self):
        staying = [
            name
            for name, (version, accepted) in self.decided.items()
            if accepted or not version or self.agreed.get(name) in self.keeping
        ]
        answers = Answer.objects.of(self.project)
        expected = sum(self.given[name] for name in staying)
        assert answers.consented().count() == expected
        assert answers.filter(worker__left_out=False).count() == expected

    @invariant()
    def nobody_holds_two_rewards(self):
        holders = Participation.objects.holding(timezone.now()).values_list("worker", flat=True)
        assert set(Counter(holders).values()) <= {1}


@pytest.mark.django_db
def test_no_hit_goes_without_consent_and_no_code_without_its_reward():
    run(Studies)
