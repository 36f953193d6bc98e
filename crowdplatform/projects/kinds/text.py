from typing import Any

import numpy as np
from django import forms
from django.core.exceptions import ValidationError
from numpy.typing import NDArray

from assignment import Task, Tree
from assignment.kinds.choice.task import ChoiceTask
from crowdplatform.projects.kinds.kind import Kind, Stored

LONGEST = 10_000


class Text(Kind):
    """Stored as a string. The maths never sees a value, so no question gets a result."""

    title = "Text"
    summary = "The worker writes a comment or a reason. It is collected, and not inferred."
    is_inferred = False
    option_fields = {
        "max_length": forms.IntegerField(
            label="Most characters", initial=1000, min_value=1, max_value=LONGEST
        )
    }

    def task(self) -> ChoiceTask:
        return ChoiceTask(Task(Tree.flat(2)), "mv")

    def clean(self, public: Any) -> str:
        if not isinstance(public, str):
            raise ValidationError("Give text.")
        # A browser sends each line break as two characters, but counts it as one.
        text = public.replace("\r\n", "\n").encode(errors="replace").decode()
        return forms.CharField(max_length=self.field.options["max_length"]).clean(text)

    def numeric(self, stored: Stored) -> None:
        return None

    def result(self, row: Any) -> None:
        return None

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        return np.zeros(len(table), bool)
