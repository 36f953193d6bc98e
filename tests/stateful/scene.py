"""What every rule starts from: a small running project, its workers, and the model of it."""

import itertools
from decimal import Decimal

from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from tests import factories
from tests.stateful.model import Model

WORKERS = ("worker-0", "worker-1", "worker-2")
IMPORTED = ("imported-0", "imported-1")
QUESTIONS, GOLD = 7, 2

workers = st.sampled_from(WORKERS)
labels = st.sampled_from(["yes", "no"])
#: For `pick`. What there is to choose from is only known when the rule runs.
choices = st.integers(0, 11)
#: Small, so that the limits are met within a few steps.
SETTINGS = {
    "price": st.sampled_from([Decimal(1), Decimal(2), Decimal("0.3333")]),
    "r_min": st.sampled_from([1, 0, 2]),
    "r_max": st.sampled_from([2, 1, 3, None]),
    "hit_size": st.sampled_from([3, 1, 5]),
    "worker_cap": st.sampled_from([None, None, 2, 4]),
    "gold_rate": st.sampled_from([0, 0.3]),
    "quiz_size": st.sampled_from([0, 0, GOLD]),
    "settle_at": st.sampled_from([None, 0.5, None, 0.9]),
}


def pick(options, choice):
    options = list(options)
    return options[choice % len(options)] if options else None


class Scene(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self._serial = itertools.count()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    @initialize(settings=st.fixed_dictionaries(SETTINGS), spare=st.sampled_from([1, 4, 40]))
    def start(self, settings, spare):
        r_min = min(settings["r_min"], settings["r_max"] or 9)
        budget = ((QUESTIONS - GOLD) * r_min + spare) * settings["price"]
        settings = settings | {"r_min": r_min, "budget": budget}
        self.owner = factories.user("requester", is_staff=True)
        project = factories.project(
            self.owner, questions=QUESTIONS, start=False, decline_workers=False, **settings
        )
        self.project_id = project.pk
        gold = {self.question(number).pk: {"label": self.label_id("yes")} for number in range(GOLD)}
        decisions.set_gold(project, self.owner, gold)
        setup.start(project, self.owner)
        for name in WORKERS:
            members.enrol(project, name)
        self.model = Model(settings, ["gold"] * GOLD + ["open"] * (QUESTIONS - GOLD))

    @property
    def project(self):
        return Project.objects.get(pk=self.project_id)

    def new_name(self):
        return f"new-{next(self._serial)}"

    def question(self, number):
        return Question.objects.get(project=self.project_id, number=number)

    def label_id(self, name):
        return name and self.project.labels.find_id(name)
