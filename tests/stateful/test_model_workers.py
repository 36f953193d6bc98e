"""A language model's writes, in random order with those that change its questions."""

import itertools
from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import adding, undoing
from crowdplatform.llm import managing, running
from crowdplatform.llm.models import ModelWorker
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import deleting
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions import correcting, decisions
from tests import factories
from tests.exchange.files import load
from tests.llm.scenes import answers, simulated_model, work
from tests.stateful.runs import run
from tests.stateful.scene import choices, pick

LABELS = ["sunny", "rainy"]
labels = st.sampled_from(LABELS)


class Models(RuleBasedStateMachine):
    """The simulated model gives the label that a question's text names."""

    def __init__(self):
        super().__init__()
        self.owner, _ = User.objects.get_or_create(username="owner", is_staff=True)
        project = factories.project(self.owner, LABELS, [{"text": x} for x in LABELS], r_min=0)
        self.pk, self.imports, self.serial = project.pk, [], itertools.count()
        self.model_id = simulated_model(project).pk

    def teardown(self):
        managing.change_limits(self.model, self.owner, token_cap=10**9)
        given = answers(work(managing.start(self.model, self.owner)))
        for question in Question.objects.of(self.project).undecided():
            assert given[question.name] == {"label": question.data["text"]}
        deleting.delete(self.project)

    @property
    def project(self):
        return Project.objects.get(pk=self.pk)

    @property
    def model(self):
        return ModelWorker.objects.get(pk=self.model_id)

    def question(self, choice):
        return pick(Question.objects.of(self.project).order_by("number"), choice)

    @rule(
        act=st.sampled_from([managing.try_out, managing.start, managing.pause, managing.ask_again])
    )
    def manage(self, act):
        act(self.model, self.owner)

    @rule(more=st.sampled_from([1, 2000, 10_000]))
    def set_the_cap(self, more):
        managing.change_limits(self.model, self.owner, token_cap=self.model.tokens + more)

    @rule()
    def run_the_job(self):
        running.run(self.model_id)

    @rule(label=labels)
    def import_a_question(self, label):
        self.imports.append(load(self.project, f"id,text\nnew{next(self.serial)},{label}\n"))

    @rule(choice=choices)
    def undo_an_import(self, choice):
        with suppress(ValidationError):
            if self.imports:
                undoing.undo(pick(self.imports, choice), self.owner)

    @rule(choice=choices, label=labels)
    def correct(self, choice, label):
        question = self.question(choice)
        correcting.correct(self.project, self.owner, question, {"text": label}, keep_answers=False)

    @rule(choice=choices, act=st.sampled_from([decisions.withdraw, decisions.reopen, None]))
    def withdraw_reopen_or_delete(self, choice, act):
        if (question := self.question(choice)).name == "q0":
            return
        if act:
            act(self.project, self.owner, question)
        else:
            correcting.delete(self.project, self.owner, [question.pk])

    @rule(choice=choices)
    def import_a_prediction_under_its_name(self, choice):
        question = self.question(choice)
        row = question.name, "simulated", factories.value(self.project, question.data["text"]), None
        if self.model.worker:
            adding.add_answers(self.project, self.owner, [row], from_models=True)

    @invariant()
    def the_books_hold(self):
        assert verifying.faults(self.project) == []
        assert self.model.tokens <= self.model.token_cap
        assert self.model.held == []


@pytest.mark.django_db
def test_a_model_ends_with_the_right_answer_to_every_question_within_its_cap():
    run(Models, share=0.2, steps=15)
