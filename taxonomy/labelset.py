"""A taxonomy read into memory, numbered the way that `assignment` wants it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from assignment import InputError, Tree
from taxonomy.models import Label
from taxonomy.names import LabelNames


@dataclass(frozen=True)
class LabelSet:
    """A taxonomy's labels, numbered 0 to n - 1 in listed order.

    The nameless root and the merged labels are left out.
    """

    ids: list[int]
    #: From a label's id to its number. A merged label has its target's.
    number: dict[int, int]
    names: LabelNames
    retired: frozenset[int]
    tree: Tree

    @classmethod
    def load(cls, taxonomy_id: int) -> Self:
        rows = list(
            Label.objects.filter(taxonomy_id=taxonomy_id, parent__isnull=False)
            .order_by("position", "id")
            .values_list(
                "id", "parent_id", "name", "retired", "merged_into_id", "former_names", named=True
            )
        )
        labels = [row for row in rows if row.merged_into_id is None]
        merged = [row for row in rows if row.merged_into_id is not None]
        number = {row.id: index for index, row in enumerate(labels)}
        number |= {row.id: number[row.merged_into_id] for row in merged}
        parent = [number.get(row.parent_id, -1) for row in labels]
        aliases = [(row.name, number.get(row.parent_id, -1), number[row.id]) for row in merged]
        renamed = [(name, number[row.id]) for row in rows for name in row.former_names]
        names = LabelNames([row.name for row in labels], parent, aliases, renamed)
        return cls(
            ids=[row.id for row in labels],
            number=number,
            names=names,
            retired=frozenset(number[row.id] for row in labels if row.retired),
            tree=Tree(parent, names.shown),
        )

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def shape(self) -> str:
        """A digest that changes when the labels' numbers or parents do, but not with a renaming."""
        facts = sorted(self.number.items()), self.names.parent
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    @property
    def public(self) -> list[str]:
        return self.names.shown

    @property
    def paths(self) -> list[str]:
        return self.names.paths

    def find_id(self, name: object) -> int:
        if isinstance(name, bool) or not isinstance(name, str | int | float):
            raise InputError("Give a label's name.")
        if isinstance(name, float) and name.is_integer() and not self.names.knows(str(name)):
            name = int(name)  # A data frame with a gap in a column of whole numbers has 1 as 1.0.
        return self.ids[self.names.find(str(name))]

    def shown(self, label_id: int) -> str:
        return self.names.shown[self.number[label_id]]
