"""Refits and audits. Later HITs are then ranked on a snapshot, which soon falls behind."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from assignment.content.verdicts import NOBODY
from crowdplatform.projects.review import auditing
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits
from tests import factories
from tests.stateful.scene import Scene, choices, labels, pick


class Measuring(Scene):
    @rule()
    def refit(self):
        refitting.refit(self.project_id)
        self.read_results()

    @rule()
    def read_results(self):
        model, (decider, _) = self.model, Results(self.project).origins()
        for number in model.open_questions:
            is_labelled = model.audited.get(number) is not None
            assert (decider[number] != NOBODY) == bool(model.counted(number) or is_labelled)

    @rule(size=st.integers(1, 3), label=st.sampled_from(["yes", "no", None]))
    def audit(self, size, label):
        with suppress(ValidationError):  # No question may be left to draw.
            audits.draw(self.project, self.owner, size)
        if hit := audits.next_hit(self.project, self.owner):
            assert not self.model.audited.keys() & hit.questions
            factories.submit(hit, label)
            self.model.audited |= dict.fromkeys(hit.questions, label)

    @precondition(lambda self: self.model.audited)
    @rule(choice=choices, label=labels)
    def correct_an_audit_label(self, choice, label):
        number = pick(self.model.audited, choice)
        auditing.correct(
            self.project, self.owner, self.question(number), {"label": self.label_id(label)}
        )
        self.model.audited[number] = label

    @precondition(lambda self: self.model.audited)
    @rule()
    def restart_the_audit(self):
        auditing.restart(self.project, self.owner)
        self.model.audited.clear()
