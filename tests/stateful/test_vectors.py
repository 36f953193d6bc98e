"""Encoding and uploads, in random order with the writes that move or change questions."""

import itertools
from contextlib import suppress

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import undoing
from crowdplatform.learning import encoding, inputs, own_vectors, vectors
from crowdplatform.learning.encoders import BUILT_IN, OWN_VECTORS
from crowdplatform.learning.encoders.builtin import BuiltIn
from crowdplatform.learning.models import Encoding
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import deleting, setup
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.packing import unpack
from crowdplatform.projects.questions import correcting
from crowdplatform.results.refit import refitting
from tests import factories
from tests.exchange.files import load
from tests.stateful.runs import run
from tests.stateful.scene import choices, pick

WORDS = ["red", "green", "blue", "cat", "dog", "fox"]


class Vectors(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.owner, _ = User.objects.get_or_create(username="owner", is_staff=True)
        self.pk = factories.project(self.owner, questions=3, learn=True, budget=1000).pk
        self.imports, self.serial, self.rng = [], itertools.count(), np.random.default_rng(0)
        #: The requester's own vectors, by the question's primary key.
        self.uploaded = {}

    @initialize(is_own=st.booleans())
    def start_with_vectors(self, is_own):
        for count in (2, 1, 3):
            self.import_questions(count)
        if is_own:
            self.upload(skipped=0)
        self.encode_a_batch()

    def teardown(self):
        deleting.delete(self.project, owed_at_most=self.project.budget)

    @property
    def project(self):
        return Project.objects.get(pk=self.pk)

    def questions(self):
        return list(Question.objects.of(self.project).order_by("number"))

    def new_text(self):
        return " ".join(self.rng.choice(WORDS, 4))

    @rule(count=st.integers(1, 3))
    def import_questions(self, count):
        rows = [f"new-{next(self.serial)},{self.new_text()}\n" for _ in range(count)]
        self.imports.append(load(self.project, "".join(["id,text\n", *rows])))

    @precondition(lambda self: self.imports)
    @rule(choice=choices)
    def undo_an_import(self, choice):
        job = self.imports.pop(choice % len(self.imports))
        with suppress(ValidationError):
            undoing.undo(job, self.owner)

    @rule(choice=choices, keeps=st.booleans())
    def correct(self, choice, keeps):
        if question := pick(self.questions(), choice):
            text = {"text": f"{self.new_text()} {next(self.serial)}"}
            correcting.correct(self.project, self.owner, question, text, keep_answers=keeps)
            if not keeps:
                self.uploaded.pop(question.pk, None)

    @rule(choice=choices)
    def delete(self, choice):
        if question := pick(self.questions(), choice):
            correcting.delete(self.project, self.owner, [question.pk])

    @rule(skipped=st.integers(0, 2))
    def upload(self, skipped):
        if len(questions := self.questions()[skipped:]) > 1:
            given = self.rng.normal(size=(len(questions), 4))
            own_vectors.add(self.project, self.owner, [q.name for q in questions], given)
            self.uploaded |= dict(zip((q.pk for q in questions), given, strict=True))

    @rule(learn=st.booleans())
    def choose_the_built_in_encoder(self, learn):
        setup.update(self.project, self.owner, learn=learn, encoder=BUILT_IN)
        self.uploaded.clear()

    @rule()
    def encode_a_batch(self):
        encoding.run(self.pk, seconds=0)

    @rule()
    def refit(self):
        refitting.refit(self.pk)

    @invariant()
    def verify_finds_nothing(self):
        assert verifying.faults(self.project) == []

    @invariant()
    def every_vector_is_of_its_question_as_it_is_now(self):
        project, questions = self.project, self.questions()
        if (matrix := vectors.load(project)) is None or not questions:
            return
        stored = Encoding.objects.get()
        parameters = unpack(stored.parameters)
        if stored.encoder == OWN_VECTORS:
            centre = parameters["centre"]
            given = np.array([self.uploaded.get(q.pk, centre) for q in questions])
            right = (given - centre) / parameters["spread"]
        else:
            right = BuiltIn.from_arrays(parameters).encode(inputs.texts(questions, stored.inputs))
            is_due = [q.number >= stored.question_count or q.pk in stored.stale for q in questions]
            right[is_due] = 0
        assert matrix[[q.number for q in questions]] == pytest.approx(right, abs=0.01)
        assert not matrix[Question.objects.deleted_numbers(project)].any()


@pytest.mark.django_db
def test_a_vector_stays_with_its_question():
    run(Vectors, share=1 / 2, steps=15)
