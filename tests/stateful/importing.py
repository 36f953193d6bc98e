"""Importing a file, and undoing that later."""

from decimal import Decimal

from django.core.exceptions import ValidationError
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from crowdplatform.exchange.importing import undoing
from crowdplatform.projects.models import Hit
from tests.exchange.files import attempt, load
from tests.stateful.scene import QUESTIONS, Scene, choices, pick


class Importing(Scene):
    def __init__(self):
        super().__init__()
        #: The imports that stand, each with its question's name and its worker's, if it has one.
        self.imported = []

    @precondition(lambda self: len(self.model.roles) < QUESTIONS + 3)
    @rule(count=st.integers(1, 2))
    def import_files_of_questions(self, count):
        for _ in range(count):
            name = self.new_name()
            job = attempt(self.project, f"id,text\n{name},Is it?\n")
            assert job.state == "done" or "budget" in job.error
            if job.state == "done":
                self.model.roles.append("open")
                self.imported.append((job, name, None))

    @rule(choice=choices)
    def import_a_file_of_answers(self, choice):
        question, worker = self.question(choice % len(self.model.roles)), self.new_name()
        table = f"question,worker,label\n{question.name},{worker},yes\n"
        self.imported.append((load(self.project, table, "answers"), question.name, worker))
        self.model.answers[worker, question.number] = Decimal(0)

    @precondition(lambda self: self.imported)
    @rule(choice=choices)
    def undo_an_import(self, choice):
        model, (job, name, worker) = self.model, pick(self.imported, choice)
        number = [self.question(n).name for n in range(len(model.roles))].index(name)
        try:
            undoing.undo(job, self.owner)
        except ValidationError as refusal:
            is_held = any(hit.state == "held" for hit in model.hits.values())
            reason = "budget" if worker else "answer" if model.given(number) or is_held else "none"
            reason = "linked" if worker in model.links else reason
            assert reason in str(refusal)  # noqa: PT017
            return
        self.imported.remove((job, name, worker))
        if worker:
            del model.answers[worker, number]
            model.blocked.discard(worker)
            model.left_out.discard(worker)
        else:
            assert not model.given(number)
            self._forget(number)

    def _forget(self, gone):
        def renumbered(pair):
            return pair[0], pair[1] - (pair[1] > gone)

        model = self.model
        del model.roles[gone]
        model.answers = {renumbered(pair): price for pair, price in model.answers.items()}
        model.in_quiz = set(map(renumbered, model.in_quiz))
        model.skips = {renumbered(pair) for pair in model.skips if pair[1] != gone}
        model.audited = {n - (n > gone): said for n, said in model.audited.items() if n != gone}
        for pk, hit in model.hits.items():
            has_lapsed = Hit.objects.get(pk=pk).state == "lapsed"
            assert hit.state != "held" or not has_lapsed
            assert hit.state == "closed" or has_lapsed or max(hit.asked, default=-1) < gone
            hit.state = "lapsed" if has_lapsed else hit.state
