"""An audit's facts: what its sample was drawn from, and the labels that the requester gave it."""

from dataclasses import dataclass

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from assignment.quality.sampling import OUTSIDE
from crowdplatform.accounts.models import User
from crowdplatform.projects import feed, history
from crowdplatform.projects.fields import against_question, values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import AuditDesign, AuditLabel, Hit, Project, Question
from crowdplatform.projects.money import counters
from crowdplatform.projects.packing import pack, unpack

WAITING = Q(values__isnull=True, skipped=False)


@dataclass(frozen=True)
class Progress:
    drawn: int
    waiting: int
    labelled: int
    corrected: int

    @property
    def done(self) -> int:
        return self.drawn - self.waiting

    @property
    def skipped(self) -> int:
        return self.done - self.labelled


def progress(project: Project) -> Progress:
    counts = project.audit_labels.aggregate(
        drawn=Count("pk"),
        waiting=Count("pk", filter=WAITING),
        labelled=Count("pk", filter=Q(values__isnull=False)),
        corrections=Count("pk", filter=Q(corrected=True)),
    )
    return Progress(*counts.values())


def done(project: Project) -> QuerySet[AuditLabel]:
    """Return the sample's labelled or skipped questions.

    Showing any other would bias the auditor.
    """
    return project.audit_labels.exclude(WAITING).select_related("question").order_by("pk")


def strata(project: Project, key: str = "") -> NDArray:
    """Return each question's stratum, by number.

    For the field of this `key`, a question is outside if its value was known when it joined.

    A withdrawn question drops out unless it was drawn. Otherwise, withdrawing the sample's broken
    questions, and not those that nobody looked at, would flatter the figure.
    """
    found = np.full(project.question_count, OUTSIDE)
    if design := AuditDesign.objects.filter(project=project).first():
        arrays = unpack(design.strata)
        stored = np.where(arrays.get(f"known.{key}", False), OUTSIDE, arrays["strata"])[
            : len(found)
        ]
        found[: len(stored)] = stored
        withdrawn = Question.objects.visible(project).filter(role=Question.Role.WITHDRAWN)
        undrawn = withdrawn.exclude(pk__in=project.audit_labels.values("question"))
        found[list(undrawn.values_list("number", flat=True))] = OUTSIDE
        found[Question.objects.deleted_numbers(project)] = OUTSIDE
    return found


def can_draw(project: Project) -> bool:
    """Say whether any question is left to draw: an open one, or one that has joined a stratum."""
    is_drawn = Exists(AuditLabel.objects.filter(question=OuterRef("pk")))
    if Question.objects.of(project).filter(~is_drawn, is_open=True).exists():
        return True
    is_left = strata(project) != OUTSIDE
    is_left[list(project.audit_labels.values_list("question__number", flat=True))] = False
    return bool(is_left.any())


def store_design(project: Project, new: NDArray) -> None:
    """Store the strata of a draw, with the fields that are known of each question that joins."""
    joins = (strata(project) == OUTSIDE) & (new != OUTSIDE)
    design = AuditDesign.objects.filter(project=project).first() or AuditDesign(project=project)
    arrays = unpack(design.strata) if design.pk else {}
    arrays = {name: np.pad(old, (0, len(new) - len(old))) for name, old in arrays.items()}
    decided = Question.objects.visible(project).filter(known__isnull=False)
    for number, known in decided.values_list("number", "known").iterator():
        for key in known if known and joins[number] else ():
            if (name := f"known.{key}") not in arrays:
                arrays[name] = np.zeros(len(new), bool)
            arrays[name][number] = True
    design.strata = pack(arrays | {"strata": new.astype(np.int32)})
    design.save()


def correct(
    project: Project,
    actor: User,
    question: Question,
    stored: Values | None,
    *,
    replace: bool = False,
) -> None:
    """Change some values that were given in the audit, or `replace` them all.

    None means that the auditor cannot tell.
    """
    with locked(project.pk) as project:
        if not (row := done(project).filter(question=question).first()):
            raise ValidationError(f"“{question}” has not been audited.")
        if stored:
            values.recheck(project, stored)
            against_question.check(project, row.question, stored)
            stored = values.merged(project, row.values or {}, stored, replace=replace)
        if values.public(project, row.values or {}) == values.public(project, stored or {}):
            return
        was, now = (_in_words(project, each) for each in (row.values, stored))
        row.values, row.skipped = stored or None, not stored
        row.corrected, row.auditor = True, actor
        row.save()
        feed.follow_labels(project, Question.objects.filter(pk=question.pk))
        history.log(project, actor, f"Corrected the audit of “{question}” from {was} to {now}.")
        counters.save_revised(project)


def restart(project: Project, actor: User) -> None:
    """Discard the sample and its labels, so that the next draw begins a new audit."""
    with locked(project.pk) as project:
        if not (discarded := progress(project)).drawn:
            return
        labelled = list(done(project).values_list("question", flat=True))
        project.audit_labels.all().delete()
        feed.follow_labels(project, Question.objects.filter(pk__in=labelled))
        AuditDesign.objects.filter(project=project).delete()
        unfinished = Hit.objects.filter(project=project, kind=Hit.Kind.AUDIT, state=Hit.State.OPEN)
        unfinished.update(state=Hit.State.RETURNED, closed_at=timezone.now())
        counts = f"{discarded.labelled:,} of {discarded.drawn:,}"
        history.log(project, actor, f"Discarded the audit, with {counts} labelled.")
        counters.save_revised(project)


def _in_words(project: Project, stored: Values | None) -> str:
    return values.in_words(project, stored) if stored else "skipped"
