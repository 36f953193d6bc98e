"""What the feed tells its readers. It is worked out when an event is written, and kept with it.

So renaming a label, adding a field or a late comment changes no event that someone may have read.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from assignment.content.verdicts import DECIDERS, REQUESTER
from crowdplatform import sql
from crowdplatform.projects.fields import collected
from crowdplatform.projects.fields.values import Values, ruled_out
from crowdplatform.projects.models import Project, Question, Settlement, Worker
from crowdplatform.projects.review import blind_labels

#: The part of a message that readers do not get: by field key, the id of each comment's worker.
WRITERS = "writers"
_DETAILS = ("confidence", "decided_by")


def compose(project: Project, events: Sequence[Settlement]) -> None:
    """Fill in the `message` of these new events, with today's fields, names and comments."""
    settling = [each.question_id or 0 for each in events if each.settles]
    main, comments = project.main_field.key, collected.of(project, settling)
    labels = blind_labels.by_number(project, Question.objects.filter(pk__in=settling))
    for event in events:
        own_labels = labels.get(event.question.number) if event.question else None
        values, details = told(project, event.results, own_labels)
        own = {key: by_question[event.question_id or 0] for key, by_question in comments.items()}
        texts = {key: [each.value for each in said] for key, said in own.items()}
        event.message = {
            "label": values.get(main),
            **details.get(main, dict.fromkeys(_DETAILS)),
            "values": {key: (values | texts)[key] for key in project.fields},
            "details": details,
            WRITERS: {key: [each.worker_id for each in said] for key, said in own.items()},
        }


def told(
    project: Project, results: Mapping[str, Any], labels: Values | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return each inferred field's value under today's names, or None, and its details.

    The question's `blind_labels`, if it has any, take the place of the frozen results.
    """
    if labels:
        certain = {"confidence": 1.0, "decided_by": DECIDERS[REQUESTER]}
        results = {**results} | {key: {"value": value} | certain for key, value in labels.items()}
        results = {key: results[key] for key in results.keys() - ruled_out(project, labels)}
    values = {
        field.key: field.type.public(results[field.key]["value"]) if field.key in results else None
        for field in project.inferred_fields
    }
    details = {key: {name: results.get(key, {}).get(name) for name in _DETAILS} for key in values}
    return values, details


def erase_comments(
    project: Project, questions: QuerySet[Question], writer: Worker | None = None
) -> None:
    """Erase from past events all comments on these questions, or one writer's.

    This is the only change that an event can see. What is deleted or withdrawn must be gone.
    """
    if not project.last_settlement:
        return
    past = Settlement.objects.filter(question__in=questions).only("message")
    events = [event for event in past if any(event.message[WRITERS].values())]
    for event in events:
        values, writers = event.message["values"], event.message[WRITERS]
        for key, ids in writers.items():
            kept = [at for at, pk in enumerate(ids) if writer and pk != writer.pk]
            values[key], writers[key] = [values[key][at] for at in kept], [ids[at] for at in kept]
    sql.update_all(events, "message")
