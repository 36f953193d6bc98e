"""Keeps with each event of the feed what the API gave for it until now, and counts the reasons."""

from collections import Counter, defaultdict

from django.db import migrations
from django.db.models import F

from taxonomy.names import LabelNames

DETAILS = ("confidence", "decided_by")


def label_names(rows_of, field):
    """By label id, the place and the shown name of the label that it stands for."""
    labels = rows_of("taxonomy.Label")
    rows = labels.filter(taxonomy=field.taxonomy_id, parent__isnull=False).order_by(
        "position", "id"
    )
    listed = [row for row in rows if row.merged_into_id is None]
    place = {row.id: index for index, row in enumerate(listed)}
    place |= {row.id: place[row.merged_into_id] for row in rows if row.merged_into_id}
    names = LabelNames(
        [row.name for row in listed], [place.get(row.parent_id, -1) for row in listed]
    )
    return {pk: (index, names.shown[index]) for pk, index in place.items()}


def public(field, names, stored):
    if field.kind == "choice":
        return names[stored][1]
    if field.kind == "multi":
        return [name for _, name in sorted({names[pk] for pk in stored})]
    return stored[0] if field.kind == "preference" else stored


def write_messages(rows_of, project, events, fields, names):
    comments = defaultdict(list)
    if any(field.kind == "text" for field in fields):
        answers = rows_of("projects.Answer").filter(
            question__in=[event.question_id for event in events if event.question_id],
            batch__lte=project.last_batch,
            worker__left_out=False,
        )
        for question, *said in answers.order_by("pk").values_list("question", "worker", "values"):
            comments[question].append(said)
    for event in events:
        settles = event.reason in ("confidence", "r_max", "requester")
        values, details, writers = {}, {}, {}
        for field in fields:
            key, result = field.key, event.results.get(field.key, {})
            if field.kind == "text":
                said = comments[event.question_id] if settles else []
                values[key] = [given[key] for _, given in said if key in given]
                writers[key] = [worker for worker, given in said if key in given]
            else:
                values[key] = public(field, names.get(key), result["value"]) if result else None
                details[key] = {name: result.get(name) for name in DETAILS}
        main = next(iter(details), None)
        event.message = {
            "label": values.get(main),
            **details.get(main, dict.fromkeys(DETAILS)),
            "values": values,
            "details": details,
            "writers": writers,
        }


def forwards(apps, schema_editor):
    def rows_of(model):
        return apps.get_model(model).objects.using(schema_editor.connection.alias)

    for project in rows_of("projects.Project").filter(last_settlement__gt=0):
        own = rows_of("projects.Field").filter(project=project)
        fields = list(own.order_by("position"))
        names = {field.key: label_names(rows_of, field) for field in fields if field.taxonomy_id}
        feed = rows_of("projects.Settlement").filter(project=project)
        for first in range(1, project.last_settlement + 1, 500):
            events = list(feed.filter(number__range=(first, first + 499)))
            write_messages(rows_of, project, events, fields, names)
            rows_of("projects.Settlement").bulk_update(events, ["message"])
        in_force = feed.filter(question__settlement=F("number"))
        project.settled_by_reason = dict(Counter(in_force.values_list("reason", flat=True)))
        project.save(update_fields=["settled_by_reason"])


class Migration(migrations.Migration):
    dependencies = [("projects", "0028_feed_messages"), ("taxonomy", "0002_former_names")]

    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
