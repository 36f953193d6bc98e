"""Making one label an alias of another. No answer is rewritten."""

from django.core.exceptions import ValidationError
from django.db.models import F, Q

from taxonomy import rules
from taxonomy.editing import keeping_former_names
from taxonomy.locking import locked, read
from taxonomy.models import Label, Taxonomy
from taxonomy.names import fold


def merge(taxonomy: Taxonomy, label_id: int, target_id: int) -> None:
    """Merge a label into another.

    The label's answers count for the target, which also gets its children and examples. Where both
    have a child of the same name, those two are merged in turn.
    """
    with locked(taxonomy), keeping_former_names(taxonomy):
        label, target = read(taxonomy, label_id), read(taxonomy, target_id)
        if target.is_descendant_of(label, include_self=True):
            raise ValidationError("A label cannot be merged into itself or a label under it.")
        if target.retired:
            raise ValidationError(f"“{target}” is retired. Restore it first.")
        _merge(taxonomy, label, target)
        rules.check(taxonomy)


def _merge(taxonomy: Taxonomy, label: Label, target: Label) -> None:
    labels = taxonomy.labels
    # Earlier aliases too, so that each points straight at a listed label.
    labels.filter(Q(pk=label.pk) | Q(merged_into=label)).update(merged_into=target)
    label.examples.update(label=target)
    # Workers who search for the old name find the target.
    words = {fold(word): word for word in [*target.synonyms, label.name, *label.synonyms]}
    words.pop(fold(target.name), None)
    labels.filter(pk=target.pk).update(
        synonyms=list(words.values())[: rules.MAX_SYNONYMS],
        description=target.description or label.description,
        retired=target.retired and label.retired,
    )
    if label.is_leaf_node():
        return
    twins = {fold(name): pk for pk, name in _children(taxonomy, target)}
    for child_id, name in _children(taxonomy, label):
        if twin_id := twins.get(fold(name)):
            _merge(taxonomy, read(taxonomy, child_id), read(taxonomy, twin_id))
    _hand_over_children(taxonomy, label.pk, target.pk)


def _children(taxonomy: Taxonomy, parent: Label) -> list[tuple[int, str]]:
    return list(taxonomy.listed.filter(parent=parent).values_list("pk", "name"))


def _hand_over_children(taxonomy: Taxonomy, label_id: int, target_id: int) -> None:
    """Give a label's children to the target.

    Each move rewrites much of the tree, so the children are not moved one by one. The label carries
    them to the target, steps out from above them, and goes back.
    """
    labels = taxonomy.labels
    label = labels.get(pk=label_id)
    home_id = label.parent_id
    label.move_to(labels.get(pk=target_id), "last-child")

    label = labels.get(pk=label_id)
    label.get_descendants().update(lft=F("lft") + 1, rght=F("rght") + 1, level=F("level") - 1)
    labels.filter(parent=label).update(parent=target_id)
    labels.filter(pk=label_id).update(rght=label.lft + 1)

    labels.get(pk=label_id).move_to(labels.get(pk=home_id), "last-child")
