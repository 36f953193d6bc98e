"""A comparison's work in random order with all that cuts across it, and its ending."""

from collections import Counter
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from crowdplatform.exchange.importing import adding
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Hit, Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.results.arms import fitting, standings
from crowdplatform.work import intake
from crowdplatform.work.assigning import rounds
from tests import factories
from tests.arms.scenes import audit, bought, crowd
from tests.stateful.runs import run
from tests.stateful.scene import SETTINGS, choices, pick

LINEUPS = [["uniform", "random"], ["auto", "qf", "askit"], ["qasca", "cdas", "exploss", "qf"]]
OWN = {name: SETTINGS[name] for name in ("price", "r_min", "r_max", "hit_size", "gold_rate")}
changes = st.one_of(*(st.fixed_dictionaries({name: values}) for name, values in OWN.items()))


class Arms(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.hits, self.earned = [], Counter()
        Arms.rng = np.random.Generator(np.random.PCG64(0))

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    @initialize(policies=st.sampled_from(LINEUPS), own=st.fixed_dictionaries(OWN), spare=choices)
    def start(self, policies, own, spare):
        r_min = min(own["r_min"], own["r_max"] or 9)
        budget = (6 * r_min + spare + 1) * own["price"] * len(policies)
        self.owner = factories.user("owner", is_staff=True)
        settings = own | {"r_min": r_min, "budget": budget, "compare": policies}
        self.pk = factories.project(self.owner, questions=6, **settings).pk
        self.workers = crowd(self.project, 3)

    @property
    def project(self):
        return Project.objects.get(pk=self.pk)

    def question(self, choice):
        return pick(Question.objects.of(self.project).order_by("number"), choice)

    @rule(choice=choices, then=st.sampled_from(["submit", "submit", "hold", "overrun"]))
    def take(self, choice, then):
        project, before = self.project, bought(self.project)
        hit = factories.next_hit(worker := pick(self.workers, choice))
        for arm, answers in bought(project).items():
            for name, number in answers[len(before[arm]) :]:  # These were stored ones.
                assert name == worker.name
                assert self.counted(answers, number) <= (project.r_max or 99)
        if isinstance(hit, Hit):
            assert not worker.answers.filter(question__number__in=hit.asked.values()).exists()
            self.hits += [hit] * (hit not in self.hits)
            if then == "submit":
                self.submit(self.hits.index(hit), "yes")
            elif then == "overrun":
                factories.expire(hit)

    def counted(self, answers, number):
        left_out = {worker.name for worker in self.project.workers.filter(left_out=True)}
        return sum(n == number and name not in left_out for name, n in answers)

    @precondition(lambda self: self.hits)
    @rule(choice=choices, said=st.sampled_from(["yes", "no", "no", None, "return"]))
    def submit(self, choice, said):
        self.hits.remove(hit := pick(self.hits, choice))
        hit.refresh_from_db()
        if said == "return":
            return intake.give_back(hit)
        is_held = hit.is_held(timezone.now())
        sent = factories.submit(hit, said)
        assert not (said and is_held) or sent.kept >= len(hit.asked)
        self.earned[hit.worker_id] += sent.earned
        return None

    @rule()
    def run_the_background_jobs(self):
        fitting.refit(self.pk)
        rounds.advance(self.pk)

    @rule(change=changes, more_money=st.sampled_from([0, 10, -2]))
    def change_settings(self, change, more_money):
        with suppress(ValidationError):
            setup.update(
                self.project, self.owner, budget=self.project.budget + more_money, **change
            )

    @rule(choice=choices, is_left_out=st.booleans())
    def leave_out_or_take_back(self, choice, is_left_out):
        change = {"left_out": True} if is_left_out else {"blocked": False}
        members.change(pick(self.workers, choice), self.owner, **change)

    @rule(choice=choices, act=st.sampled_from(["gold", "reopen", "afresh", "delete", "import"]))
    def change_a_question(self, choice, act):
        project, owner, question = self.project, self.owner, self.question(choice)
        yes = factories.value(project, "yes")
        if act == "gold":
            decisions.set_gold(project, owner, {question.pk: yes})
        elif act == "reopen":
            decisions.reopen(project, owner, question)
        elif act == "afresh":
            text = {"text": f"{question.data['text']}!"}
            correcting.correct(project, owner, question, text, keep_answers=False)
        elif act == "import":
            adding.add_answers(project, owner, [(question.name, "imported", yes, None)])
        elif project.question_total > 2:
            correcting.delete(project, owner, [question.pk])
            with suppress(ValidationError):  # The shares may not cover it.
                adding.add_questions(project, owner, [(question.name, {"text": "New"})])

    @precondition(lambda self: self.earned)
    @rule(ends=st.sampled_from([False, False, True]))
    def audit_and_perhaps_end(self, ends):
        with suppress(ValidationError):  # No question may be left to draw.
            audit(self.project, 2)
        for arm in standings.read(self.project, self.project.main_field):
            assert arm.value is None or 0 <= arm.low <= arm.value <= arm.high <= 1
        if ends:
            setup.update(self.project, self.owner, compare=[], policy="uniform")

    @invariant()
    def the_books_are_whole(self):
        project = self.project
        assert verifying.faults(project) == []
        assert +Counter(dict(project.workers.values_list("pk", "earned"))) == +self.earned
        assert project.spent == sum(self.earned.values(), Decimal(0))

    @invariant()
    def it_is_finished_when_no_arm_can_buy_more(self):
        project = self.project
        numbers = Question.objects.of(project).undecided().values_list("number", flat=True)
        free = list(Answer.objects.filter(hit=None).values_list("worker__name", "question__number"))
        can_buy = [
            (arm.spent + project.price) * len(project.compare) <= project.budget
            and (
                project.r_max is None
                or any(self.counted(answers + free, n) < project.r_max for n in numbers)
            )
            for arm, answers in zip(project.arms.all(), bought(project).values(), strict=True)
        ]
        assert not project.compare or (project.state == "finished") != any(can_buy)


@pytest.mark.django_db
def test_each_arm_keeps_to_its_share_and_its_limits_after_every_write(monkeypatch):
    new_rng = np.random.default_rng
    monkeypatch.setattr(
        np.random, "default_rng", lambda seed=None: new_rng(Arms.rng if seed is None else seed)
    )
    run(Arms, share=1 / 3)
