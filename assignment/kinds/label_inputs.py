"""The inputs of a widget in which workers pick labels. Each input holds a label's id."""

import re
from collections.abc import Iterable

import numpy as np

from assignment.kinds.field import Labels
from assignment.kinds.kind import Kind


def label_entries(labels: Labels, ids: Iterable[int]) -> list[str]:
    """Return the entries of some labels. A merged label has that of the one that it went into."""
    return list(dict.fromkeys(str(labels.ids[labels.number[pk]]) for pk in ids))


def entered_label(kind: Kind, entry: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", entry):
        raise kind.refusal(kind.gettext("Choose one of the labels."))
    if int(entry) not in kind.field.labels.number:
        raise kind.refusal(kind.gettext("That label has been removed. Choose another."))
    return int(entry)


def entries_under(labels: Labels, label_id: int) -> list[str]:
    """Return the entries of a label and of all the labels below it."""
    is_under = labels.tree.covers(labels.number[label_id], np.arange(len(labels.ids)))
    return [str(labels.ids[number]) for number in np.flatnonzero(is_under).tolist()]


def outline(labels: Labels) -> list[tuple[int, str]]:
    """Return each label's id and path, with parents before their children."""
    paths = labels.paths or labels.public
    return [(labels.ids[number], paths[number]) for number in labels.tree.preorder]
