"""Editing a field's labels while its project runs."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db.models import TextField
from django.db.models.fields.json import KeyTransform
from django.db.models.functions import Cast

from crowdplatform import sql
from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.fields import field_edits, retelling
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Field, Project
from crowdplatform.projects.money import counters
from taxonomy import editing
from taxonomy.labelset import LabelSet
from taxonomy.models import Label, Taxonomy

#: How many of a project's answers are read to count those that give a label.
MOST_COUNTED = 30_000


@contextmanager
def editing_labels(project: Project, field: Field, actor: User, message: str) -> Iterator[Taxonomy]:
    """Wrap an edit of a field's labels, and undo it if the project cannot work after it."""
    with locked(project.pk) as current:
        before = current.fields[field.key].labels
        yield Taxonomy.objects.get(field=field)
        field_edits.refresh(current)
        labels = current.fields[field.key].labels
        if len(labels) - len(labels.retired) < 2:
            raise ValidationError("Workers need at least two labels to choose from.")
        history.log(current, actor, message)
        if not _read_alike(before, labels):
            field_edits.follow(current, among=retelling.put_off(current))
        counters.save_revised(current)
    project.fields_version, project.revision = current.fields_version, current.revision


def _read_alike(before: LabelSet, after: LabelSet) -> bool:
    """Whether the labels that both have keep their names, their places and their order."""
    kept = before.number.keys() & after.number.keys()

    def read(labels: LabelSet) -> list[tuple[int, str, str]]:
        in_order = sorted(kept, key=lambda pk: (labels.number[pk], pk))
        return [(pk, labels.shown(pk), labels.names.paths[labels.number[pk]]) for pk in in_order]

    return read(before) == read(after)


def field_of(project: Project, label: Label) -> Field:
    """Return the field that has this label. Another project's raises `Label.DoesNotExist`."""
    for field in project.fields.values():
        if field.taxonomy_id == label.taxonomy_id:
            return field
    raise Label.DoesNotExist


def labelled_fields(project: Project) -> list[Field]:
    return [field for field in project.fields.values() if field.type.has_labels]


def taxonomy_ids(project: Project) -> list[int]:
    return [field.taxonomy_id for field in project.fields.values() if field.taxonomy_id]


def is_used(project: Project, label: Label) -> bool:
    """Whether anything refers to the label, to one under it, or to an alias of these."""
    field, ids = (
        field_of(project, label),
        set(editing.with_aliases(label).values_list("pk", flat=True)),
    )
    stored = field_edits.values_in_use(project, field)
    return field.target_label_id in ids or any(
        ids.intersection(field.type.label_ids(v)) for v in stored
    )


def answer_count(project: Project, label: Label) -> tuple[int, bool]:
    """Count the answers that give this very label, or one that was merged into it.

    Also return whether the count stopped at the latest `MOST_COUNTED` answers.
    """
    field, ids = field_of(project, label), {label.pk, *label.aliases.values_list("pk", flat=True)}
    value = Cast(KeyTransform(field.key, "values"), TextField())
    latest = Answer.objects.of(project).order_by("-pk").values_list(value)[:MOST_COUNTED]
    tally = Counter(text for chunk in sql.chunks(latest, MOST_COUNTED) for (text,) in chunk)
    count = sum(
        count
        for text, count in tally.items()
        if text and ids.intersection(field.type.label_ids(json.loads(text)))
    )
    return count, tally.total() == MOST_COUNTED
