import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from assignment import InputError, Task
from assignment.kinds.choice.task import ChoiceTask
from crowdplatform.projects.kinds.kind import Kind, Stored
from taxonomy.labelset import LabelSet
from taxonomy.names import NoSuchLabel


class Choice(Kind):
    """Stored as a label's id."""

    title = "One label"
    summary = "The worker picks one label from a list or a taxonomy."
    has_labels = has_metric = True

    def task(self) -> ChoiceTask:
        field, labels = self.field, self.field.labels
        task = Task(
            labels.tree,
            metric=field.metric,
            target=labels.number.get(field.target_label_id or 0),
            f_alpha=field.f_alpha,
            sigma=field.sigma,
            beta=field.beta,
        )
        return ChoiceTask(task, field.method)

    def clean(self, public: Any) -> int:
        return find_label(self.field.labels, public)

    def recheck(self, stored: Stored) -> None:
        check_labels(self.field.labels, [stored])

    def public(self, stored: Stored) -> str:
        return self.field.labels.shown(stored)

    def numeric(self, stored: Stored) -> int | None:
        return self.field.labels.number.get(stored)

    def label_ids(self, stored: Stored) -> Iterable[int]:
        return [stored]

    def entries(self, stored: Stored) -> list[str]:
        return label_entries(self.field.labels, [stored])

    def from_entries(self, entries: list[str]) -> int:
        return entered_label(self.field.labels, entries[-1])

    def condition(self, wanted: Stored) -> dict[str, Any]:
        return {"one_of_each": [entries_under(self.field.labels, wanted)]}

    def result(self, row: Any) -> int:
        return self.field.labels.ids[row]

    def filters(self) -> list[tuple[Stored, str]]:
        return outline(self.field.labels)

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        labels = self.field.labels
        return (table >= 0) & labels.tree.covers(labels.number[wanted], table)

    def result_columns(self) -> Mapping[str, Callable[[Any, NDArray[Any]], list[Any]]]:
        paths = self.field.labels.names.paths
        if self.field.labels.tree.is_flat:
            return {}
        return {"path": lambda _, results: [paths[number] for number in results.tolist()]}

    def label_names(self) -> Sequence[str]:
        return self.field.labels.names.shown


def find_label(labels: LabelSet, name: Any) -> int:
    if isinstance(name, bool) or not isinstance(name, str | int | float):
        raise ValidationError("Give a label's name.")
    try:
        return labels.find_id(str(name))
    except NoSuchLabel as error:
        raise ValidationError(_(error.template) % error.values) from None
    except InputError as error:
        raise ValidationError(str(error)) from None


def check_labels(labels: LabelSet, ids: Iterable[int]) -> None:
    if not all(pk in labels.number for pk in ids):
        raise ValidationError(_("That is not one of this project's labels."))


def label_entries(labels: LabelSet, ids: Iterable[int]) -> list[str]:
    """A merged label is shown as the one that it went into."""
    return list(dict.fromkeys(str(labels.ids[labels.number[pk]]) for pk in ids))


def entered_label(labels: LabelSet, entry: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", entry):
        raise ValidationError(_("Choose one of the labels."))
    if int(entry) not in labels.number:
        raise ValidationError(_("That label has been removed. Choose another."))
    return int(entry)


def entries_under(labels: LabelSet, label_id: int) -> list[str]:
    """Of the label and all that are more specific."""
    is_under = labels.tree.covers(labels.number[label_id], np.arange(len(labels)))
    return [str(labels.ids[number]) for number in np.flatnonzero(is_under)]


def outline(labels: LabelSet) -> list[tuple[Stored, str]]:
    """Each label's id and path, with parents before their children."""
    return [(labels.ids[number], labels.names.paths[number]) for number in labels.tree.preorder]
