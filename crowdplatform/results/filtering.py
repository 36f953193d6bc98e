"""Which results a filter selects, for the gallery and the API alike."""

import numpy as np
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Concat
from numpy.typing import NDArray

from assignment.content import DECIDERS
from assignment.content.verdicts import NOBODY
from assignment.kinds.kind import Stored
from crowdplatform import sql
from crowdplatform.projects.models import Project, Question, Skip
from crowdplatform.results.reading import Results
from crowdplatform.search import finding


def of_questions(
    project: Project,
    *,
    question: str | None = None,
    role: str | None = None,
    settled: bool | None = None,
    flagged: bool | None = None,
    q: str = "",
) -> NDArray:
    """Return, by question number, whether it is not deleted and passes every filter given.

    Each filter reads an index alone, and where it can, the part that has few questions.
    """
    every = Question.objects.visible(project)
    matches = np.ones(project.question_count, bool)
    matches[Question.objects.deleted_numbers(project)] = False
    decided = every.filter(role__in=set(Question.Role.values) - {Question.Role.OPEN})
    if question is not None:
        matches &= among(project, every.filter(name=question))
    if role == Question.Role.OPEN:
        matches &= ~among(project, decided)
    elif role:
        matches &= among(project, every.filter(role=role))
    if settled is not None:
        is_unsettled = np.ones_like(matches)
        if project.settled_count:
            is_unsettled = among(project, every.undecided())
            is_unsettled |= among(project, decided.filter(settlement=None))
        matches &= is_unsettled != settled
    if flagged is not None:
        flags = Skip.objects.filter(worker__project=project, flagged=True).values("question")
        matches &= among(project, Question.objects.filter(pk__in=flags)) == flagged
    return matches & finding.matching(project, q) if q else matches


def among(project: Project, questions: QuerySet[Question]) -> NDArray:
    """Return, by question number, whether it is one of these.

    The numbers come as one text, which is several times faster than a row for each.
    """
    spaced = Concat("number", Value(" "), output_field=TextField())
    text = questions.aggregate(all=sql.Joined(spaced))["all"]
    numbers = np.fromstring(text or "", int, sep=" ")
    is_among = np.zeros(project.question_count, bool)
    is_among[numbers[numbers < len(is_among)]] = True
    return is_among


def matching(
    results: Results,
    *,
    value: Stored | None = None,
    min_confidence: float = 0,
    max_confidence: float = np.inf,
    decided_by: str | None = None,
    disputed: bool | None = None,
) -> NDArray:
    """Return, by question number, whether it has a result that passes every filter given.

    `value` is as `Kind.matches` takes it: a label, for one, takes in those below it.
    """
    (result, confidence), (decider, is_disputed) = results.overview(), results.origins()
    matches = decider != NOBODY
    matches &= (min_confidence <= confidence) & (confidence <= max_confidence)
    if value is not None:
        matches &= results.field.type.matches(result, value)
    if decided_by is not None:
        matches &= decider == DECIDERS.index(decided_by)
    if disputed is not None:
        matches &= is_disputed == disputed
    return matches
