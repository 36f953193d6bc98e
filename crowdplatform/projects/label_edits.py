"""The edits that a requester can make to a project's labels, each with its line in the log."""

from collections.abc import Sequence
from typing import IO

from django.core.exceptions import ValidationError

from crowdplatform.accounts.models import User
from crowdplatform.projects.labels import editing_labels
from crowdplatform.projects.models import Project
from taxonomy import editing, examples, merging
from taxonomy.models import Example, Label


def add(project: Project, actor: User, names: Sequence[str], parent_id: int | None) -> list[Label]:
    what = f"the label “{names[0]}”" if len(names) == 1 else f"{len(names):,} labels"
    with editing_labels(project, actor, f"Added {what} {_under(project, parent_id)}.") as taxonomy:
        return editing.add(taxonomy, names, parent_id)


def describe(
    project: Project, actor: User, label: Label, name: str, description: str, synonyms: list[str]
) -> None:
    if (name, description, synonyms) == (label.name, label.description, label.synonyms):
        return
    shown = _quote(project, label.pk)
    message = f"Described {shown}." if name == label.name else f"Renamed {shown} to “{name}”."
    with editing_labels(project, actor, message) as taxonomy:
        editing.describe(taxonomy, label.pk, name, description, synonyms)


def move(project: Project, actor: User, label: Label, parent_id: int | None) -> None:
    message = f"Put {_quote(project, label.pk)} {_under(project, parent_id)}."
    with editing_labels(project, actor, message) as taxonomy:
        editing.move(taxonomy, label.pk, parent_id)


def put_before(project: Project, actor: User, label: Label, sibling_id: int) -> None:
    message = f"Listed {_quote(project, label.pk)} before {_quote(project, sibling_id)}."
    with editing_labels(project, actor, message) as taxonomy:
        editing.put_before(taxonomy, label.pk, sibling_id)


def merge(project: Project, actor: User, label: Label, target_id: int) -> None:
    message = f"Merged {_quote(project, label.pk)} into {_quote(project, target_id)}."
    with editing_labels(project, actor, message) as taxonomy:
        merging.merge(taxonomy, label.pk, target_id)


def retire(project: Project, actor: User, label: Label) -> None:
    with editing_labels(project, actor, f"Retired {_quote(project, label.pk)}.") as taxonomy:
        editing.retire(taxonomy, label.pk)


def restore(project: Project, actor: User, label: Label) -> None:
    with editing_labels(project, actor, f"Restored {_quote(project, label.pk)}.") as taxonomy:
        editing.restore(taxonomy, label.pk)


def delete(project: Project, actor: User, label: Label) -> None:
    with editing_labels(project, actor, f"Deleted {_quote(project, label.pk)}.") as taxonomy:
        editing.delete(taxonomy, label.pk)


def add_examples(
    project: Project, actor: User, label: Label, uploads: Sequence[IO[bytes]]
) -> list[Example]:
    pictures = [examples.prepare(upload) for upload in uploads]
    message = f"Added to the examples of {_quote(project, label.pk)}."
    with editing_labels(project, actor, message) as taxonomy:
        return examples.attach(taxonomy, label.pk, pictures)


def remove_example(project: Project, actor: User, example: Example) -> None:
    message = f"Removed an example of {_quote(project, example.label_id)}."
    with editing_labels(project, actor, message):
        examples.discard(Example.objects.filter(pk=example.pk))


def _quote(project: Project, label_id: int) -> str:
    if label_id not in project.labels.number:
        raise ValidationError("The labels have just changed. Look at them again.")
    return f"“{project.labels.shown(label_id)}”"


def _under(project: Project, parent_id: int | None) -> str:
    return "at the top" if parent_id is None else f"under {_quote(project, parent_id)}"
