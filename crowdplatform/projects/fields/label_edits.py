"""The edits that a requester can make to a project's labels, each with its line in the log."""

from collections.abc import Sequence
from typing import IO

from django.core.exceptions import ValidationError

from crowdplatform.accounts.models import User
from crowdplatform.projects.fields.labels import editing_labels, field_of, is_used
from crowdplatform.projects.models import Field, Project
from taxonomy import editing, examples, merging
from taxonomy.models import Example, Label


def add(
    project: Project, actor: User, field: Field, names: Sequence[str], parent_id: int | None
) -> list[Label]:
    what = f"the label “{names[0]}”" if len(names) == 1 else f"{len(names):,} labels"
    with editing_labels(
        project, field, actor, f"Added {what} {_under(field, parent_id)}."
    ) as taxonomy:
        return editing.add(taxonomy, names, parent_id)


def describe(
    project: Project, actor: User, label: Label, name: str, description: str, synonyms: list[str]
) -> None:
    field = field_of(project, label)
    if (name, description, synonyms) == (label.name, label.description, label.synonyms):
        return
    shown = _quote(field, label.pk)
    message = f"Described {shown}." if name == label.name else f"Renamed {shown} to “{name}”."
    with editing_labels(project, field, actor, message) as taxonomy:
        editing.describe(taxonomy, label.pk, name, description, synonyms)


def move(project: Project, actor: User, label: Label, parent_id: int | None) -> None:
    field = field_of(project, label)
    message = f"Put {_quote(field, label.pk)} {_under(field, parent_id)}."
    with editing_labels(project, field, actor, message) as taxonomy:
        editing.move(taxonomy, label.pk, parent_id)


def put_before(project: Project, actor: User, label: Label, sibling_id: int) -> None:
    field = field_of(project, label)
    message = f"Listed {_quote(field, label.pk)} before {_quote(field, sibling_id)}."
    with editing_labels(project, field, actor, message) as taxonomy:
        editing.put_before(taxonomy, label.pk, sibling_id)


def merge(project: Project, actor: User, label: Label, target_id: int) -> None:
    field = field_of(project, label)
    message = f"Merged {_quote(field, label.pk)} into {_quote(field, target_id)}."
    with editing_labels(project, field, actor, message) as taxonomy:
        merging.merge(taxonomy, label.pk, target_id)


def retire(project: Project, actor: User, label: Label) -> None:
    field = field_of(project, label)
    with editing_labels(project, field, actor, f"Retired {_quote(field, label.pk)}.") as taxonomy:
        editing.retire(taxonomy, label.pk)


def restore(project: Project, actor: User, label: Label) -> None:
    field = field_of(project, label)
    with editing_labels(project, field, actor, f"Restored {_quote(field, label.pk)}.") as taxonomy:
        editing.restore(taxonomy, label.pk)


def delete(project: Project, actor: User, label: Label) -> None:
    field = field_of(project, label)
    with editing_labels(project, field, actor, f"Deleted {_quote(field, label.pk)}.") as taxonomy:
        if is_used(Project.objects.get(pk=project.pk), Label.objects.get(pk=label.pk)):
            raise ValidationError(
                f"“{label}” or a label under it is in use, so it cannot be deleted. "
                "Merge or retire it instead."
            )
        editing.delete(taxonomy, label.pk)


def add_examples(
    project: Project, actor: User, label: Label, uploads: Sequence[IO[bytes]]
) -> list[Example]:
    field = field_of(project, label)
    pictures = [examples.prepare(upload) for upload in uploads]
    message = f"Added to the examples of {_quote(field, label.pk)}."
    with editing_labels(project, field, actor, message) as taxonomy:
        return examples.attach(taxonomy, label.pk, pictures)


def remove_example(project: Project, actor: User, example: Example) -> None:
    field = field_of(project, example.label)
    message = f"Removed an example of {_quote(field, example.label_id)}."
    with editing_labels(project, field, actor, message):
        examples.discard(Example.objects.filter(pk=example.pk))


def _quote(field: Field, label_id: int) -> str:
    if label_id not in field.labels.number:
        raise ValidationError("The labels have just changed. Look at them again.")
    return f"“{field.labels.shown(label_id)}”"


def _under(field: Field, parent_id: int | None) -> str:
    return "at the top" if parent_id is None else f"under {_quote(field, parent_id)}"
