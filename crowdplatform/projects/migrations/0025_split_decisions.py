"""Decisions and distributions go by field, and gold that lacks a required field is open again."""

import json

from django.db import migrations
from django.db.models import F, Func, JSONField, Sum
from django.db.models.functions import JSONObject


def split(apps, schema_editor):
    def rows(name, app="projects"):
        return apps.get_model(app, name)._base_manager.using(schema_editor.connection.alias)

    rows("Question").exclude(role="open").update(is_open=False)
    for project in rows("Project"):
        fields = list(rows("Field").filter(project=project).order_by("position"))
        labels = rows("Label", "taxonomy").filter(taxonomy__field__project=project)
        _split_decisions(rows, project, Form(fields, labels))
        _key_distributions(rows, project, fields, labels, schema_editor.connection.vendor)


class Form:
    """The rules for conditions, as release 1.1.0 had them."""

    def __init__(self, fields, labels):
        self.fields = {field.key: field for field in fields}
        self.parent = dict(labels.values_list("pk", "parent"))
        self.merged = dict(labels.exclude(merged_into=None).values_list("pk", "merged_into"))

    def ruled_out(self, known):
        keys = set()
        for key, field in self.fields.items():
            parent = field.shown_if and field.shown_if["field"]
            if parent in keys or (parent in known and not self.is_asked(field, known)):
                keys.add(key)
        return keys

    def needs_crowd(self, known):
        return any(
            field.required and field.kind != "text" and key not in known
            for key, field in self.fields.items()
            if self.is_asked(field, known)
        )

    def is_asked(self, field, known):
        if not field.shown_if:
            return True
        parent, wanted = self.fields[field.shown_if["field"]], field.shown_if["value"]
        if (value := known.get(parent.key)) is None:
            return False
        if parent.kind == "choice":
            label, wanted = self.merged.get(value, value), self.merged.get(wanted, wanted)
            while label not in (None, wanted):
                label = self.parent.get(label)
            return label == wanted
        if parent.kind == "multi":
            ticked, needed = ({self.merged.get(pk, pk) for pk in tags} for tags in (value, wanted))
            return needed <= ticked if needed else not ticked
        if parent.kind == "rating":
            low, high = parent.options["min"], parent.options["max"]
            is_whole = high - low >= 2 and low % 1 == high % 1 == 0
            step = parent.options["step"] or (1 if is_whole else (high - low) / 100)
            return wanted - step / 2 <= value < wanted + step / 2
        return value[0] == wanted[0]


def _split_decisions(rows, project, form):
    questions = rows("Question").filter(project=project)
    decided = questions.filter(known__isnull=False)
    alike, reopened = {}, 0
    for pk, name, role, known, reviewed in decided.values_list(
        "pk", "name", "role", "known", "last_reviewed"
    ).iterator():
        if dropped := {key: known.pop(key) for key in sorted(form.ruled_out(known) & set(known))}:
            message = f"Dropped {json.dumps(dropped)} from “{name}”, of which that is not asked."
            rows("Event").create(project=project, message=message)
        is_open = form.needs_crowd(known)
        reopened += is_open and role != "open"
        decision = {"gold": role == "gold", "after": reviewed or 0, "seen": reviewed is not None}
        facts = {
            "role": "gold" if role == "gold" else "open" if is_open else "overruled",
            "is_open": is_open,
            "known": known,
            "decisions": dict.fromkeys(known, decision),
        }
        alike.setdefault(json.dumps(facts), []).append(pk)
    for facts, ids in alike.items():
        for start in range(0, len(ids), 5000):
            rows("Question").filter(pk__in=ids[start : start + 5000]).update(**json.loads(facts))

    short = questions.filter(
        number__lt=project.question_count,
        is_open=True,
        settlement=None,
        counted_answers__lt=project.r_min,
    )
    if alike:
        project.shortfall = short.aggregate(n=Sum(project.r_min - F("counted_answers")))["n"] or 0
        project.revision += 1
        project.save(update_fields=["shortfall", "revision"])
    if reopened:
        count = f"{reopened:,} question{'s' * (reopened > 1)}"
        message = f"A required field is unknown, so {count} went back to the crowd."
        rows("Event").create(project=project, message=message)


def _key_distributions(rows, project, fields, labels, vendor):
    """A list belongs to the field that has its first label, or else to the first choice."""
    lists = rows("Answer").filter(project=project, distribution__0__isnull=False)
    stored = Func(
        "distribution", function="json" if vendor == "sqlite" else "", output_field=JSONField()
    )
    choices = [field for field in fields if field.kind == "choice"]
    for field in choices[1:]:
        ids = list(labels.filter(taxonomy=field.taxonomy_id).values_list("pk", flat=True))
        for start in range(0, len(ids), 500):
            own = lists.filter(distribution__0__0__in=ids[start : start + 500])
            own.update(distribution=JSONObject(**{field.key: stored}))
    if choices:
        lists.update(distribution=JSONObject(**{choices[0].key: stored}))


class Migration(migrations.Migration):
    dependencies = [("projects", "0024_decisions_by_field"), ("taxonomy", "0002_former_names")]

    operations = [migrations.RunPython(split)]
