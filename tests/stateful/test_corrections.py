"""Corrections and deletions in random order with the work that they cut across."""

from collections import Counter
from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import adding
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import deleting
from crowdplatform.projects.models import Answer, BulkEdit, Hit, Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.results import bulk_edits, starting
from crowdplatform.work import intake, own_answers, renewing
from crowdplatform.work.assigning import handout
from tests import factories
from tests.feed.scenes import judge
from tests.stateful.runs import run
from tests.stateful.scene import choices, labels, pick


class Corrections(RuleBasedStateMachine):
    """Each answer's note is the text that its worker saw."""

    def __init__(self):
        super().__init__()
        self.owner, _ = User.objects.get_or_create(username="owner", is_staff=True)
        limits = {"budget": 25, "r_max": 2, "settle_at": 0.9, "hit_size": 2, "paid": False}
        self.pk = factories.project(self.owner, questions=4, show_suggestions=True, **limits).pk
        self.workers = [members.enrol(self.project, f"w{self.pk}-{n}") for n in range(3)]
        self.pages, self.earned, self.texts = {}, Counter(), 0

    def teardown(self):
        deleting.delete(self.project, owed_at_most=self.project.budget)

    @property
    def project(self):
        return Project.objects.get(pk=self.pk)

    def question(self, choice):
        return pick(Question.objects.of(self.project).order_by("number"), choice)

    def new_text(self):
        self.texts += 1
        return {"text": f"Text {self.texts}"}

    @rule()
    def label_now(self):
        if (worker := starting.start_and_join(self.project, self.owner)) not in self.workers:
            self.workers.append(worker)
        assert self.project.workers.filter(user=self.owner).count() == 1

    @rule(choice=choices)
    def take(self, choice):
        if isinstance(hit := factories.next_hit(pick(self.workers, choice)), Hit):
            page = {key: question.data["text"] for key, question in handout.asked(hit).items()}
            assert page
            self.pages[hit] = page

    @rule(choice=choices, is_late=st.booleans())
    def submit(self, choice, is_late):
        if hit := pick(self.pages, choice):
            if is_late:
                factories.expire(hit)
            hit.refresh_from_db()
            page, yes = self.pages.pop(hit), factories.value(self.project, "yes")
            promised = len(page) if hit.is_held(timezone.now()) and not hit.released else 0
            sent = intake.submit(hit, {k: intake.Response(yes, note=t) for k, t in page.items()})
            assert sent.kept >= promised
            self.earned[hit.worker_id] += sent.earned
            judge(self.project)

    @rule(choice=choices)
    def start_afresh(self, choice):
        if question := self.question(choice):
            correcting.correct(
                self.project, self.owner, question, self.new_text(), keep_answers=False
            )

    @rule(choice=choices)
    def delete_and_add_its_id_again(self, choice):
        if question := self.question(choice):
            correcting.delete(self.project, self.owner, [question.pk])
            with suppress(ValidationError):  # The budget may not cover it.
                adding.add_questions(self.project, self.owner, [(question.name, self.new_text())])

    @rule(choice=choices, is_gold=st.booleans())
    def predict_or_make_gold(self, choice, is_gold):
        if question := self.question(choice):
            project, yes = self.project, factories.value(self.project, "yes")
            if is_gold:
                decisions.set_gold(project, self.owner, {question.pk: yes})
            else:
                row = (question.name, "model", yes, 0.7)
                adding.add_answers(project, self.owner, [row], from_models=True)

    @rule(choice=choices, label=labels)
    def correct_an_answer(self, choice, label):
        if answer := pick(Answer.objects.filter(batch=0).order_by("pk"), choice):
            given = factories.value(self.project, label)
            own_answers.correct(answer.hit, own_answers.key_of(answer), given)
            judge(self.project)

    @rule(choice=choices)
    def come_back_to_a_hit(self, choice):
        if hit := pick(self.pages, choice):
            renewing.renew(hit)

    @rule(choice=choices)
    def leave_a_hit(self, choice):
        if hit := pick(self.pages, choice):
            factories.expire(hit)

    @rule(action=st.sampled_from(BulkEdit.Action.values), first=st.integers(0, 3))
    def edit_many(self, action, first):
        project = self.project
        value = factories.value(project, "no")["label"] if action == "relabel" else None
        numbers = range(first, project.question_count, 2)
        bulk_edits.start(project, self.owner, action, numbers, project.main_field, value=value)

    @rule(choice=choices)
    def undo_an_edit(self, choice):
        if edit := pick(self.project.bulk_edits.order_by("pk"), choice):
            bulk_edits.undo(edit, self.owner)

    @invariant()
    def the_books_are_whole(self):
        assert verifying.faults(self.project) == []
        assert +Counter(dict(self.project.workers.values_list("pk", "earned"))) == +self.earned

    @invariant()
    def every_answer_is_to_the_text_that_its_question_has(self):
        given = Answer.objects.filter(batch=0).values_list("note", "question__data")
        assert all(note == data["text"] for note, data in given)


@pytest.mark.django_db
def test_corrections_keep_the_books_and_no_answer_to_old_content():
    run(Corrections, share=1 / 3)
