"""What an import overwrote is kept in the form that questions and answers now have."""

from django.db import migrations


def convert(apps, schema_editor):
    def rows(app, name):
        return apps.get_model(app, name)._base_manager.using(schema_editor.connection.alias)

    for footprint in rows("exchange", "Footprint").select_related("job").iterator(10):
        fields = rows("projects", "Field").filter(project=footprint.job.project_id)
        labels = rows("taxonomy", "Label").filter(taxonomy__field__in=fields)
        key_of = dict(labels.values_list("pk", "taxonomy__field__key")) if footprint.answers else {}
        footprint.answered_fields = list(fields.values_list("key", flat=True))
        for _, before, _ in footprint.known:
            role, reviewed = before["role"], before.pop("last_reviewed")
            made = {"gold": role == "gold", "after": reviewed or 0, "seen": reviewed is not None}
            before["decisions"] = before["known"] and dict.fromkeys(before["known"], made)
            before["is_open"] = role == "open"  # An undo works it out again.
        for _, *change in footprint.answers:
            for said in change:
                shares = said["distribution"] or []
                key = next((key_of[label] for label, _ in shares if label in key_of), None)
                said.update(confidences=None, distribution=key and {key: shares})
        footprint.save()


class Migration(migrations.Migration):
    dependencies = [("exchange", "0005_answered_fields"), ("projects", "0026_drop_last_reviewed")]

    operations = [migrations.RunPython(convert)]
