"""The values of fields that are collected and not inferred, such as comments."""

from collections import defaultdict
from typing import NamedTuple

from assignment.kinds.kind import Stored
from crowdplatform.projects.fields import sides
from crowdplatform.projects.models import Answer, Project


class Collected(NamedTuple):
    worker: str
    value: Stored
    worker_id: int


def of(project: Project, question_ids: list[int]) -> dict[str, dict[int, list[Collected]]]:
    """Return the comments by field key and question id, oldest first, without left-out workers'."""
    keys = [key for key, field in project.fields.items() if not field.type.is_inferred]
    found: dict[str, dict[int, list[Collected]]] = {key: defaultdict(list) for key in keys}
    if keys:
        answers = Answer.objects.to(project, question_ids)
        answers = answers.filter(values__has_any_keys=keys, worker__left_out=False)
        rows = answers.order_by("pk").values_list(
            "question", "worker", "worker__name", "values", *sides.SHOWING
        )
        for question_id, worker_id, worker, stored, *showing in rows:
            values = sides.as_read(project, stored, sides.order_of(project, *showing))
            for key in found.keys() & values.keys():
                found[key][question_id].append(Collected(worker, values[key], worker_id))
    return found
