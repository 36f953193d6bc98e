"""A new draft with another project's settings and labels."""

from pathlib import PurePath
from uuid import uuid4

from django.db import transaction

from crowdplatform.accounts.models import User
from crowdplatform.projects import setup
from crowdplatform.projects.models import Project
from taxonomy.building import NewLabel
from taxonomy.models import Example, Label


def copy_labels(project: Project) -> list[NewLabel]:
    labels = project.labels
    rows = Label.objects.filter(taxonomy_id=project.taxonomy_id).in_bulk()
    return [
        NewLabel(rows[pk].name, parent, rows[pk].description, rows[pk].synonyms)
        for pk, parent in zip(labels.ids, labels.names.parent, strict=True)
    ]


@transaction.atomic
def clone(project: Project, actor: User) -> Project:
    labels = project.labels
    settings = {name: getattr(project, name) for name in setup.SETTINGS}
    settings["name"] = f"Copy of {project.name}"[:200]
    settings["target_label"] = project.target_label_id and labels.shown(project.target_label_id)
    copy = setup.create(actor, copy_labels(project), **settings)

    new_ids = copy.labels.ids
    Label.objects.filter(pk__in=[new_ids[number] for number in labels.retired]).update(retired=True)
    for example in Example.objects.filter(label__taxonomy_id=project.taxonomy_id):
        original = PurePath(example.file.name or "")
        label_id = new_ids[labels.number[example.label_id]]
        with example.file.open() as picture:
            Example(label_id=label_id, content_type=example.content_type).file.save(
                str(original.with_stem(uuid4().hex)), picture
            )
    # Last, since the copy's labels were cached above, before any was retired.
    copy.labels_version = uuid4()
    copy.save(update_fields=["labels_version"])
    return copy
