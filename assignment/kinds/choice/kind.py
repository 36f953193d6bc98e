"""One label from a list or a taxonomy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.field import numbered
from assignment.kinds.kind import Kind, Stored
from assignment.kinds.label_inputs import entered_label, entries_under, label_entries, outline
from assignment.kinds.schemas import Schema, label_of, listed
from assignment.metrics import METRIC_TYPES
from assignment.task import Task, score


class Choice(Kind):
    """A value is stored as a label's id."""

    title = "One label"
    summary = "The worker picks one label from a list or a taxonomy."
    has_labels = is_named = has_metric = True

    def task(self) -> ChoiceTask:
        field, labels = self.field, self.field.labels
        task = Task(
            labels.tree,
            metric=field.metric,
            target=labels.number.get(field.target_label_id),
            f_alpha=field.f_alpha,
            sigma=field.sigma,
            beta=field.beta,
        )
        return ChoiceTask(task, field.method)

    @classmethod
    def relabel(cls, public: Any, rename: Callable[[Any], Any]) -> Any:
        return rename(public)

    def clean(self, public: Any) -> int:
        return self.find_label(public)

    def recheck(self, stored: Stored) -> None:
        self.check_labels([stored])

    def public(self, stored: Stored) -> Any:
        labels = self.field.labels
        return labels.public[labels.number[stored]]

    def numeric(self, stored: Stored) -> int | None:
        return self.field.labels.number.get(stored)

    def label_ids(self, stored: Stored) -> Iterable[int]:
        return [stored]

    def entries(self, stored: Stored) -> list[str]:
        return label_entries(self.field.labels, [stored])

    def from_entries(self, entries: list[str]) -> int:
        return entered_label(self, entries[-1])

    def condition(self, wanted: Stored) -> dict[str, Any]:
        return {"one_of_each": [entries_under(self.field.labels, wanted)]}

    def schema(self) -> Schema:
        return label_of(self.field.labels)

    def wanted(self) -> str:
        return f"Exactly one of these labels: {listed(self.field.labels)}."

    def result(self, row: Any) -> int:
        return self.field.labels.ids[row]

    def filters(self) -> list[tuple[Stored, str]]:
        return outline(self.field.labels)

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        labels = self.field.labels
        return (table >= 0) & labels.tree.covers(labels.number[wanted], table)

    def result_columns(self) -> Mapping[str, Callable[[Any, NDArray[Any]], list[Any]]]:
        paths = self.field.labels.paths
        if paths is None or self.field.labels.tree.is_flat:
            return {}
        return {"path": lambda _, results: [paths[number] for number in results.tolist()]}

    @property
    def measure(self) -> str:
        return self.field.metric

    def measures(self) -> list[str]:
        """Return the metrics that apply.

        Those with a target come last, as in the commands' columns.
        """
        return [
            name
            for name, metric in sorted(METRIC_TYPES.items(), key=lambda item: item[1].needs_target)
            if not (metric.credits_ancestors and self.field.labels.tree.is_flat)
            and not (metric.needs_target and self.field.target_label_id is None)
        ]

    def score(self, beliefs: Any, truth: Sequence[Any], measure: str) -> float | None:
        """Return the metric.

        A truth that is not among the labels is one that no result can match.
        """
        number = numbered(self.label_names())
        true = [number.get(name, len(number)) for name in truth]
        return score(replace(self.task().task, metric=measure), beliefs.result, true)
