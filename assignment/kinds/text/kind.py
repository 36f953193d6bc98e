"""Free text, which is collected and not inferred."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.field import Option
from assignment.kinds.kind import Kind, Stored
from assignment.task import Task
from assignment.tree import Tree

LONGEST = 10_000


class Text(Kind):
    """A value is stored as a string. The maths never sees a value, so no question gets a result."""

    title = "Text"
    summary = "The worker writes a comment or a reason. It is collected, and not inferred."
    is_inferred = False
    options = {"max_length": Option("Most characters", "integer", 1000, least=1, most=LONGEST)}

    def task(self) -> ChoiceTask:
        return ChoiceTask(Task(Tree.flat(2)), "mv")

    def clean(self, public: Any) -> str:
        if not (isinstance(public, str) and public.strip()) or "\0" in public:
            raise self.refusal("Give text.")
        # A browser sends each line break as two characters, but counts it as one.
        text = public.replace("\r\n", "\n").encode(errors="replace").decode().strip()
        if len(text) > (most := self.field.options["max_length"]):
            message = self.gettext("Shorten this to %(number)s characters.")
            raise self.refusal(message % {"number": most})
        return text

    def numeric(self, stored: Stored) -> None:
        return None

    def wanted(self) -> str:
        return f"Text of at most {self.field.options['max_length']} characters."

    def result(self, row: Any) -> None:
        return None

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        return np.zeros(len(table), bool)
