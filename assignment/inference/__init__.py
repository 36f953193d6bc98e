"""The inference methods. A new one is a file here and a line in `METHODS`."""

from assignment.errors import InputError, unknown_name
from assignment.inference.auto import Auto
from assignment.inference.dawid_skene import DawidSkene
from assignment.inference.glad import Glad
from assignment.inference.method import Method
from assignment.inference.minimax_entropy import MinimaxEntropy
from assignment.inference.mwk import KnowledgeVote, KnowledgeVotePlus, WeightedVote
from assignment.inference.one_coin import OneCoin
from assignment.inference.profull import ProFull
from assignment.inference.seek import Seek
from assignment.inference.voting import ConfidenceVote, MajorityVote
from assignment.task import Task

METHODS: dict[str, type[Method]] = {
    "auto": Auto,  # type: ignore[type-abstract]
    "mv": MajorityVote,
    "mww": WeightedVote,
    "mwk": KnowledgeVote,
    "mwk-plus": KnowledgeVotePlus,
    "mwc": ConfidenceVote,
    "profull": ProFull,
    "seek": Seek,
    "one-coin": OneCoin,
    "dawid-skene": DawidSkene,
    "glad": Glad,
    "minimax-entropy": MinimaxEntropy,
}


def check_method(task: Task, method: str, n_questions: int) -> None:
    """Refuse an unknown method, or one that cannot take this task or size, listing the choices."""
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    if reason := _objection(task, method, n_questions):
        able = ", ".join(name for name in METHODS if not _objection(task, name, n_questions))
        raise InputError(f"The method {method!r} cannot be used: {reason}. Choose from: {able}.")


def _objection(task: Task, method: str, n_questions: int) -> str | None:
    try:
        METHODS[method].for_task(task).check(task, n_questions)
    except InputError as error:
        return str(error)
    return None
