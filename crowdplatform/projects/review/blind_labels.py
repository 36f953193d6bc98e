"""The labels that requesters give blind, for an audit or a guarantee.

They replace the results wherever those are told, and nowhere else. The model, the hand-outs and
the settling never see them. So the crowd treats the audit's sample like every other question, and
a guarantee's labelling changes none of the results that it vouches for.
"""

from django.db.models import Q, QuerySet

from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import GuaranteeLabel, Project, Question


def by_number(project: Project, questions: QuerySet[Question] | None = None) -> dict[int, Values]:
    """Return all of the requester's values for each question that has such a label.

    Gold and overrules come before the audit's label, and that before a guarantee's. The values
    may include some that the others rule out. An arm has none, since its results are what the
    audit measures.
    """
    if project.arm:
        return {}
    among = Q(question__number__lt=project.question_count, values__isnull=False)
    if questions is not None:
        among &= Q(question__in=questions)
    found: dict[int, Values] = {}
    for table in (project.guarantee_labels, project.audit_labels):
        rows = table.filter(among).values_list("question__number", "values", "question__known")
        for number, given, known in rows:
            found[number] = found.get(number, {}) | (given or {}) | (known or {})
    return found


def decides(project: Project, given: Values, key: str) -> bool:
    """Return whether these values settle a field, by giving its value or by ruling it out."""
    return key in given or key in values.ruled_out(project, given)


def take_for_guarantees(project: Project, question: Question, given: Values | None) -> bool:
    """Store a label, or a skip, in a locked project. Return whether any guarantee lacked it."""
    row = Question.objects.filter(pk=question.pk)
    before = by_number(project, row).get(question.number, {})
    lacking = [
        guarantee
        for guarantee in project.guarantees.select_related("field").defer("design", "verdicts")
        if not decides(project, before, guarantee.field.key)
    ]
    for guarantee in lacking:
        if not decides(project, given or {}, guarantee.field.key):
            guarantee.skipped.append(question.number)
            guarantee.save(update_fields=["skipped"])
    if lacking and given:
        GuaranteeLabel.objects.update_or_create(
            project=project, question=question, defaults={"values": given}
        )
    return bool(lacking)
