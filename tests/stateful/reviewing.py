"""What reviewers do: decide the queue's questions, undo that, and teach workers."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule

from crowdplatform.projects.models import Answer, Lesson, Question
from crowdplatform.projects.review import lessons, notes, reviews
from crowdplatform.results.review_queue import Queue
from crowdplatform.work.training import feedback, practice
from tests.stateful.scene import Scene, choices, labels, pick, workers

#: The role that each decision leaves its question with.
ROLES = {"decide": "overruled", "send_back": "open", "withdraw": "withdrawn", "skip": "open"}


class Reviewing(Scene):
    def __init__(self):
        super().__init__()
        #: The ids of the questions that a worker has been taught from.
        self.taught = set()

    @rule(decision=st.sampled_from([*ROLES, None]), label=labels)
    def review(self, decision, label):
        """With no decision the question stays held, while other rules change it."""
        held = reviews.held(self.project).first() or Queue(self.project, self.owner).take()
        if held and decision:
            given = [{"label": self.label_id(label)}] if decision == "decide" else []
            number = held.question.number
            try:
                getattr(reviews, decision)(held, self.owner, *given)
            except ValidationError:
                Queue(self.project, self.owner).take()
            else:
                assert self.model.roles[number] == "open"
                self.model.roles[number] = ROLES[decision]

    @rule(choice=choices)
    def undo_a_review(self, choice):
        if review := pick(reviews.decided(self.project).order_by("pk"), choice):
            with suppress(ValidationError):
                self.model.roles[reviews.undo(review, self.owner).question.number] = "open"
                self.model.may_lack_money |= review.state not in ("sent_back", "skipped")

    @rule(choice=choices, use=st.sampled_from(Lesson.Use.values))
    def change_the_use_of_gold(self, choice, use):
        if question := pick(lessons.gold(self.project).order_by("number"), choice):
            with suppress(ValidationError):
                lessons.change(self.project, self.owner, question, explanation="So.", use=use)

    @rule(choice=choices, is_taken_back=st.booleans())
    def write_a_note(self, choice, is_taken_back):
        if answer := pick(Answer.objects.order_by("pk"), choice):
            with suppress(ValidationError):
                note = notes.write(answer.worker, self.owner, "Look again.", answer.question)
                if is_taken_back:
                    notes.take_back(note, self.owner)

    @rule(name=workers, label=labels)
    def practise_and_read_feedback(self, name, label):
        worker = self.project.workers.get(name=name)
        if question := practice.untried(self.project, worker).first():
            self.taught.add(
                practice.attempt(worker, question.pk, {"label": self.label_id(label)}).pk
            )
        examples = [note.example for note in feedback.read_notes(worker) if note.example]
        self.taught |= {each.question.pk for each in examples + feedback.read_mistakes(worker)}

    @invariant()
    def what_has_taught_never_checks(self):
        assert not Question.objects.filter(lessons.CHECKS, pk__in=self.taught)
