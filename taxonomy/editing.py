"""Edits that keep the tree sound and lose no answer. Each happens whole or not at all.

Retiring reaches down and restoring reaches up, so whatever is offered has an offered parent.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db.models import F, Max, Q, QuerySet

from taxonomy import examples, rules
from taxonomy.labelset import LabelSet
from taxonomy.locking import locked, read, read_parent
from taxonomy.models import Example, Label, Taxonomy
from taxonomy.names import fold


def add(taxonomy: Taxonomy, names: Sequence[str], parent_id: int | None = None) -> list[Label]:
    """Add labels side by side, after the parent's other children."""
    names = [rules.clean_name(name) for name in names]
    with locked(taxonomy):
        parent = read_parent(taxonomy, parent_id)
        _check_offered(parent)
        _check_free(parent, names)
        last = taxonomy.labels.aggregate(last=Max("position"))["last"]
        # One gap for them all: django-mptt would rewrite the tree for each.
        edge, width = parent.rght, 2 * len(names)
        taxonomy.labels.filter(lft__gt=edge).update(lft=F("lft") + width)
        taxonomy.labels.filter(rght__gte=edge).update(rght=F("rght") + width)
        added = Label.objects.bulk_create(
            Label(
                taxonomy=taxonomy,
                parent=parent,
                name=name,
                position=last + 1 + index,
                tree_id=parent.tree_id,
                level=parent.level + 1,
                lft=edge + 2 * index,
                rght=edge + 2 * index + 1,
            )
            for index, name in enumerate(names)
        )
        rules.check(taxonomy)
    return added


def describe(
    taxonomy: Taxonomy,
    label_id: int,
    name: str,
    description: str = "",
    synonyms: Iterable[str] = (),
) -> None:
    """Set a label's words. Under a new name it keeps its answers."""
    name = rules.clean_name(name)
    with locked(taxonomy), keeping_former_names(taxonomy):
        label = read(taxonomy, label_id)
        _check_free(taxonomy.labels.get(children=label), [name], but=label)
        taxonomy.labels.filter(pk=label.pk).update(
            name=name,
            description=rules.clean_description(description),
            synonyms=rules.clean_synonyms(synonyms),
        )
        rules.check(taxonomy)


def move(taxonomy: Taxonomy, label_id: int, parent_id: int | None) -> None:
    """Move a label, with all under it, to another parent; None is the top."""
    with locked(taxonomy), keeping_former_names(taxonomy):
        label, parent = read(taxonomy, label_id), read_parent(taxonomy, parent_id)
        if parent.is_descendant_of(label, include_self=True):
            raise ValidationError("A label cannot move under itself.")
        _check_offered(parent)
        _check_free(parent, [label.name], but=label)
        label.move_to(parent, "last-child")
        rules.check(taxonomy)


def put_before(taxonomy: Taxonomy, label_id: int, sibling_id: int) -> None:
    """Change the order in which siblings are listed."""
    with locked(taxonomy):
        label, sibling = read(taxonomy, label_id), read(taxonomy, sibling_id)
        if label.parent_id != sibling.parent_id:
            raise ValidationError("Only labels with the same parent can change places.")
        taxonomy.labels.filter(position__gte=sibling.position).update(position=F("position") + 1)
        taxonomy.labels.filter(pk=label.pk).update(position=sibling.position)


def retire(taxonomy: Taxonomy, label_id: int) -> None:
    """Stop offering a label and all under it. Their answers still count."""
    with locked(taxonomy):
        read(taxonomy, label_id).get_descendants(include_self=True).update(retired=True)
        rules.check(taxonomy)


def restore(taxonomy: Taxonomy, label_id: int) -> None:
    """Offer a label again, with all above and under it."""
    with locked(taxonomy):
        read(taxonomy, label_id).get_family().update(retired=False)


def delete(taxonomy: Taxonomy, label_id: int) -> None:
    """Delete a label and all under it. The caller makes sure that none of them is in use."""
    with locked(taxonomy):
        label = read(taxonomy, label_id)
        doomed = with_aliases(label)
        examples.discard(Example.objects.filter(label__in=doomed))
        aliases = doomed.exclude(lft__range=(label.lft, label.rght))
        for node_id in [*aliases.values_list("pk", flat=True), label.pk]:
            taxonomy.labels.get(pk=node_id).delete()
        rules.check(taxonomy)


def with_aliases(label: Label) -> QuerySet[Label]:
    """Return the label, those under it, and the aliases of these."""
    labels = Label.objects.filter(taxonomy=label.taxonomy_id)
    inside = Q(lft__range=(label.lft, label.rght))
    # Not a join, which PostgreSQL makes quadratic until its statistics have seen a new tree.
    return labels.filter(inside | Q(merged_into__in=labels.filter(inside)))


def _check_offered(parent: Label) -> None:
    if parent.retired:
        raise ValidationError(f"“{parent}” is retired. Restore it first.")


def _check_free(parent: Label, names: Sequence[str], but: Label | None = None) -> None:
    siblings = parent.children.filter(merged_into=None).exclude(pk=but.pk if but else None)
    taken = set(map(fold, siblings.values_list("name", flat=True)))
    for name in names:
        if fold(name) in taken:
            place = f"under “{parent}”" if parent.name else "at the top"
            raise ValidationError(f"There is already a label “{name}” {place}.")
        taken.add(fold(name))


@contextmanager
def keeping_former_names(taxonomy: Taxonomy) -> Iterator[None]:
    """Record the names and paths that an edit takes away, so that earlier files still import."""
    before = LabelSet.load(taxonomy.pk)
    yield
    after = LabelSet.load(taxonomy.pk)
    lost = {}
    for pk, *names in zip(before.ids, before.names.shown, before.names.paths, strict=True):
        now = after.shown(pk), after.names.paths[after.number[pk]]
        if former := [name for name in names if name not in now]:
            lost[pk] = former
    labels = list(taxonomy.labels.only("former_names").in_bulk(lost).values())
    for label in labels:
        label.former_names = list(dict.fromkeys([*label.former_names, *lost[label.pk]]))
    Label.objects.bulk_update(labels, ["former_names"], batch_size=200)
