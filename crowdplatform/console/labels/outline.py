"""The part of a label tree that the editor shows. A page never carries all of a large one."""

from collections import defaultdict
from dataclasses import dataclass, field

from crowdplatform.projects.models import Field
from taxonomy import searching
from taxonomy.models import Taxonomy
from taxonomy.names import SEPARATOR, fold

#: Siblings shown at a time. A tree no larger than this is shown fully open.
WINDOW = 100
MAX_MATCHES = 50
TOP = -1


@dataclass
class Row:
    id: int
    name: str
    path: str
    above: str
    retired: bool
    child_count: int
    #: Set where the row is open.
    branch: "Branch | None" = None


@dataclass
class Branch:
    """A run of siblings, and the nearest of those left out on either side."""

    rows: list[Row] = field(default_factory=list)
    earlier: Row | None = None
    later: Row | None = None


class Outline:
    """A field's labels as the editor lists them. Labels go by their numbers in its `LabelSet`."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._labels = field.labels
        self._children: dict[int, list[int]] = defaultdict(list)
        for label, parent in enumerate(self._labels.names.parent):
            self._children[parent].append(label)

    def row(self, label: int) -> Row:
        names = self._labels.names
        return Row(
            id=self._labels.ids[label],
            name=names.names[label],
            path=names.paths[label],
            above=SEPARATOR.join(names.steps(names.parent[label])),
            retired=label in self._labels.retired,
            child_count=len(self._children[label]),
        )

    def trail(self, label: int) -> list[int]:
        """Return the labels from the top of the tree down to this one."""
        return [] if label == TOP else [*self.trail(self._labels.names.parent[label]), label]

    def siblings(self, label: int) -> list[int]:
        return self._children[self._labels.names.parent[label]]

    def under(self, parent: int, trail: list[int]) -> Branch:
        """Return the parent's children, opened along the trail."""
        children = self._children[parent]
        return self.around(next((step for step in trail if step in children), children[0]), trail)

    def around(self, label: int, trail: list[int]) -> Branch:
        """Return the window of siblings that holds the label."""
        siblings = self.siblings(label)
        start = siblings.index(label) // WINDOW * WINDOW
        branch = Branch()
        for sibling in siblings[start : start + WINDOW]:
            row = self.row(sibling)
            if row.child_count and (sibling in trail or len(self._labels) <= WINDOW):
                row.branch = self.under(sibling, trail)
            branch.rows.append(row)
        if start:
            branch.earlier = self.row(siblings[start - 1])
        if start + WINDOW < len(siblings):
            branch.later = self.row(siblings[start + WINDOW])
        return branch

    def search(self, text: str) -> tuple[list[Row], int]:
        """Return the best matches by name, synonym or path, and how many there are in all."""
        wanted, names = _searched(text), self._labels.names
        taxonomy = Taxonomy.objects.get(field=self._field)
        synonyms = dict(taxonomy.listed.exclude(synonyms=[]).values_list("pk", "synonyms"))
        ranked = []
        for label, label_id in enumerate(self._labels.ids):
            name = _searched(names.names[label])
            tests = [
                name == wanted,
                name.startswith(wanted),
                wanted in name,
                any(wanted in _searched(synonym) for synonym in synonyms.get(label_id, ())),
                ">" in wanted and wanted in _searched(names.paths[label]),
            ]
            if any(tests):
                ranked.append((tests.index(True), label))
        return [self.row(label) for _, label in sorted(ranked)[:MAX_MATCHES]], len(ranked)


def _searched(text: str) -> str:
    return searching.plain(fold(text))
