"""Making a whole taxonomy at once."""

from collections import defaultdict
from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from taxonomy import rules
from taxonomy.models import Label, Taxonomy
from taxonomy.names import NewLabel as NewLabel
from taxonomy.names import fold


@transaction.atomic
def create(labels: Sequence[NewLabel]) -> Taxonomy:
    children: dict[int, list[int]] = defaultdict(list)
    for index, label in enumerate(labels):
        children[label.parent].append(index)
    _check(labels, children)

    taxonomy = Taxonomy.objects.create()
    levels: dict[int, list[Label]] = defaultdict(list)

    def place(node: Label, index: int, level: int, left: int) -> int:
        """Give the subtree its MPTT bounds, and return its right one."""
        rules.check_depth(level)
        node.taxonomy, node.tree_id, node.level, node.lft = taxonomy, taxonomy.pk, level, left
        levels[level].append(node)
        for child in children[index]:
            new = labels[child]
            row = Label(
                parent=node,
                name=new.name.strip(),
                position=child,
                description=rules.clean_description(new.description),
                synonyms=rules.clean_synonyms(new.synonyms),
            )
            left = place(row, child, level + 1, left + 1)
        node.rght = left + 1
        return node.rght

    place(Label(name=""), -1, 0, 1)
    if sum(map(len, levels.values())) != len(labels) + 1:
        raise ValidationError("The labels have a cycle or a missing parent.")
    # Level by level, so that each parent has its id before its children are written.
    for nodes in levels.values():
        Label.objects.bulk_create(nodes, batch_size=1000)
    rules.check(taxonomy)
    return taxonomy


def _check(labels: Sequence[NewLabel], children: dict[int, list[int]]) -> None:
    if len(labels) < 2:
        raise ValidationError("Give at least two labels.")
    rules.check_size(len(labels))
    for siblings in children.values():
        seen = set()
        for name in (rules.clean_name(labels[index].name) for index in siblings):
            if fold(name) in seen:
                raise ValidationError(f"The label “{name}” is listed twice.")
            seen.add(fold(name))
