"""Refits and audits. Later HITs are then ranked on a snapshot, which soon falls behind."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from assignment.content.verdicts import NOBODY, REQUESTER
from assignment.quality.guarantee import Promise
from crowdplatform.projects.review import auditing
from crowdplatform.results.delivered import recording
from crowdplatform.results.quality import guarantees
from crowdplatform.results.reading import Results
from crowdplatform.work import audits
from tests import factories
from tests.results import warm
from tests.stateful.scene import Scene, choices, labels, pick


class Measuring(Scene):
    @rule()
    def refit(self):
        warm.refit(self.project_id)
        self.read_results()

    @rule()
    def read_results(self):
        model, (decider, _) = self.model, Results(self.project).origins()
        guaranteed = self.project.guarantee_labels.values_list("question__number", flat=True)
        for number in model.open_questions:
            is_labelled = model.audited.get(number) is not None or number in guaranteed
            assert (decider[number] != NOBODY) == bool(model.counted(number) or is_labelled)

    @rule(is_kept=st.booleans())
    def keep_or_update_the_results(self, is_kept):
        with suppress(ValidationError):
            (recording.keep if is_kept else recording.update)(self.project, self.project.owner)
        self.read_results()

    @rule(size=st.integers(1, 3), label=st.sampled_from(["yes", "no", None]))
    def audit(self, size, label):
        with suppress(ValidationError):  # No question may be left to draw.
            audits.draw(self.project, self.owner, size)
        if auditing.progress(self.project).waiting:
            hit = audits.next_hit(self.project, self.owner)
            assert not self.model.audited.keys() & hit.questions
            factories.submit(hit, label)
            self.model.audited |= dict.fromkeys(hit.questions, label)

    @rule(label=st.sampled_from(["yes", "no", None]), is_dropped=st.booleans())
    def guarantee_every_result(self, label, is_dropped):
        field = self.project.main_field
        with suppress(ValidationError):  # There may be no result yet.
            guarantees.ask(self.project, self.owner, field, Promise(accuracy=1))
        if auditing.progress(self.project).waiting:
            return
        while hit := audits.next_hit(self.project, self.owner):
            factories.submit(hit, label)
        status = guarantees.status(self.project, field)
        assert not (status and label) or status.standing.is_met
        if is_dropped:
            guarantees.cancel(self.project, self.owner, field)

    @invariant()
    def a_guarantee_of_every_result_is_met_only_if_the_requester_gave_them_all(self):
        project = self.project
        status = guarantees.status(project, project.main_field, may_refit=False)
        if status and status.standing.is_met:
            deciders = Results(project).origins()[0][list(self.model.open_questions)]
            assert {*deciders.tolist()} <= {NOBODY, REQUESTER}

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
