"""The default method, which is one model for flat labels and another for taxonomies."""

from assignment.inference.auto_tree import AutoTree
from assignment.inference.dawid_skene import DawidSkene
from assignment.inference.method import Method
from assignment.inference.one_coin import OneCoin
from assignment.task import Task


class Auto(Method):
    summary = "Recommended: learns who is reliable at what, and suits the labels and the metric."

    @classmethod
    def for_task(cls, task: Task) -> type[Method]:
        if task.tree.is_flat:
            return DawidSkene if task.tree.size <= 16 else OneCoin
        return AutoTree
