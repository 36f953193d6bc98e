"""Ranking the systems whose outputs a field compares."""

from django.core.exceptions import ValidationError
from numpy.typing import NDArray

from assignment.kinds.preference.leaderboard import Entry, ranking
from crowdplatform.projects.models import Field, Project, Question
from crowdplatform.results.refit.field_evidence import FieldEvidence


def fields_with_one(project: Project) -> list[Field]:
    return [field for field in project.fields.values() if field.options.get("systems")]


def ranked_field(project: Project, wanted: Field | None) -> Field:
    """Return `wanted`, or by default the first field that has a leaderboard."""
    ranked = fields_with_one(project)
    if not ranked or wanted not in (None, *ranked):
        raise ValidationError("It takes a `preference` field that has `systems`.")
    return wanted or ranked[0]


def compute(project: Project, evidence: FieldEvidence, among: NDArray | bool = True) -> list[Entry]:
    """Rank the systems, best first, on the questions that `among` marks and that are not
    withdrawn.
    """
    columns, counts = evidence.field.options["systems"], ~evidence.whole.is_withdrawn & among
    rows = Question.objects.numbered(project).order_by("number").values_list("data", flat=True)
    pairs = [[str(data.get(name, "")).strip() for name in columns] for data in rows.iterator(500)]
    pairs = [pair if counted else ["", ""] for pair, counted in zip(pairs, counts, strict=True)]
    return ranking(pairs, evidence.votes)
