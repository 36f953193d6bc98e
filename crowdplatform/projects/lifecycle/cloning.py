"""A new draft with another project's settings, fields and labels."""

from pathlib import PurePath
from typing import Any
from uuid import uuid4

from django.db import transaction

from crowdplatform.accounts.models import User
from crowdplatform.projects.fields import field_edits, field_specs
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Field, Project
from taxonomy.building import NewLabel
from taxonomy.models import Example, Label


def copy_labels(field: Field) -> list[NewLabel]:
    labels = field.labels
    rows = Label.objects.filter(taxonomy_id=field.taxonomy_id).in_bulk()
    return [
        NewLabel(rows[pk].name, parent, rows[pk].description, rows[pk].synonyms)
        for pk, parent in zip(labels.ids, labels.names.parent, strict=True)
    ]


@transaction.atomic
def clone(project: Project, actor: User) -> Project:
    settings = setup.settings_of(project)
    settings["name"] = f"Copy of {project.name}"[:200]
    copy = setup.create(actor, [_spec(project, f) for f in project.fields.values()], **settings)
    for original, copied in zip(project.fields.values(), copy.fields.values(), strict=True):
        if original.type.has_labels:
            _copy_extras(original, copied)
    field_edits.refresh(copy)
    copy.save()
    return copy


def _spec(project: Project, field: Field) -> dict[str, Any]:
    labels = {"labels": copy_labels(field)} if field.type.has_labels else {}
    return field_specs.spec_of(project, field) | labels


def _copy_extras(original: Field, copy: Field) -> None:
    """Copy which labels are retired, and the labels' example pictures."""
    labels, new_ids = original.labels, copy.labels.ids
    Label.objects.filter(pk__in=[new_ids[number] for number in labels.retired]).update(retired=True)
    for example in Example.objects.filter(label__taxonomy__field=original):
        name = PurePath(example.file.name or "")
        label_id = new_ids[labels.number[example.label_id]]
        with example.file.open() as picture:
            Example(label_id=label_id, content_type=example.content_type).file.save(
                str(name.with_stem(uuid4().hex)), picture
            )
