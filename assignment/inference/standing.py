"""What the `auto` models can tell of each worker, for deciding who adds nothing."""

from typing import NamedTuple, Protocol, runtime_checkable

from assignment.answers import Answers
from assignment.arrays import Floats


class Standing(NamedTuple):
    """Information is in nats, between one of the worker's answers and the truth."""

    information: Floats  # (n_workers,) the best estimate
    at_best: Floats  # (n_workers,) were their skill `optimism` standard deviations higher
    # (answers,) log P(answer | the question's other answers and known label) / P(answer | none)
    support: Floats
    # A worker who may tell this much is kept, however much better the others are.
    enough: float = float("inf")


@runtime_checkable
class Judge(Protocol):
    def standing(self, answers: Answers, optimism: float) -> Standing: ...
