"""Making pairs of records into questions."""

import json
from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from crowdplatform import sql
from crowdplatform.projects.models import Pair, Project, Question, Record
from crowdplatform.projects.records import columns

_JOINT = " | "
_LONGEST_NAME = 500
_encode = json.JSONEncoder(ensure_ascii=False).encode


def append(project: Project, left: Sequence[int], right: Sequence[int]) -> None:
    """Add a question for each pair of record numbers. The caller saves the locked project.

    A pair whose record has been deleted still takes up its number, as a deleted question does.
    """
    stored = Record.objects.filter(project=project, number__in={*left, *right}, is_deleted=False)
    records = {row.number: row for row in stored.values_list("number", "name", "data", named=True)}
    blanks = [dict.fromkeys(columns.of_side(project, side), "") for side in columns.SIDES]
    numbers = range(project.question_count, project.question_count + len(left))
    pairs = list(zip(numbers, left, right, strict=True))
    asked, gone = [], []
    for number, one, other in pairs:
        if (a := records.get(one)) and (b := records.get(other)):
            data = columns.of_question(blanks[0] | a.data, blanks[1] | b.data)
            asked.append((number, _name(number, a, b), _encode(data)))
        else:
            gone.append((number, f" deleted pair {number}"))
    sql.insert_copies(Pair(project=project), ("number", "left", "right"), pairs)
    sql.insert_copies(Question(project=project), ("number", "name", "data"), asked)
    if gone:
        facts = {"role": Question.Role.WITHDRAWN, "is_open": False, "deleted_at": timezone.now()}
        sql.insert_copies(Question(project=project, **facts), ("number", "name"), gone)
    project.question_count += len(pairs)
    project.deleted_count += len(gone)
    project.shortfall += project.r_min * len(asked)


def _name(number: int, left: Any, right: Any) -> str:
    """Return the question's id, which is the records' ids unless that could name another pair."""
    name = f"{left.name}{_JOINT}{right.name}"
    return name if name.count("|") == 1 and len(name) <= _LONGEST_NAME else f"pair {number}"
