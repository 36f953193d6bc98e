"""From a model's beliefs to what the requester is told, audit included."""

from dataclasses import replace

import numpy as np

from assignment import Answers, Beliefs, Fit
from assignment.audit import Audit, Calibration, calibrate, measure
from crowdplatform.projects.models import Project
from crowdplatform.results.evidence import Evidence, label_numbers

#: The result of a question that has no answer and no known label.
NO_RESULT = -1


def reported(beliefs: Beliefs, answers: Answers, calibration: Calibration | None) -> Beliefs:
    settled = answers.known >= 0
    silent = ~settled & (np.bincount(answers.question, minlength=answers.n_questions) == 0)
    confidence = calibration(beliefs.confidence) if calibration else beliefs.confidence
    return replace(
        beliefs,
        result=np.where(silent, NO_RESULT, beliefs.result),
        confidence=np.select([silent, settled], [0.0, 1.0], confidence),
    )


def audited(project: Project, fit: Fit, evidence: Evidence) -> tuple[Audit, Calibration] | None:
    answers = evidence.everything
    labelled = project.audit_labels.filter(
        label__isnull=False, question__number__lt=answers.n_questions
    )
    rows = np.array(labelled.values_list("question__number", "label"), int).reshape(-1, 2)
    if not len(rows):
        return None
    sample, truth = rows[:, 0], label_numbers(project, rows[:, 1])

    # A requester who has seen the audit may overrule just its misses. Measure what the crowd said.
    beliefs = fit.beliefs
    if len(settled := sample[answers.known[sample] >= 0]):
        beliefs = beliefs.select(np.arange(len(beliefs)))
        said = answers.take(~evidence.is_left_out).select(settled)
        blind = said.replace(known=np.full(len(settled), -1))
        beliefs.overwrite(settled, fit.infer(blind))
    return measure(fit.task, beliefs, sample, truth), calibrate(fit.task, beliefs, sample, truth)
