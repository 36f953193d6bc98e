"""The assignment policies. A new one is a file here and a line in `POLICIES`."""

from assignment.errors import InputError, unknown_name
from assignment.fitting import check_method
from assignment.policies import rivals, rounds
from assignment.policies.auto import Auto
from assignment.policies.policy import Policy
from assignment.policies.qasca import Qasca
from assignment.policies.uniform import Uniform
from assignment.task import Task

POLICIES: dict[str, Policy] = {
    "auto": Auto(),
    "qasca": Qasca(),
    "qf": rounds.QuadraticForm(),
    "s-weight": rounds.SpecificityWeight(),
    "c-weight": rounds.ConfidenceWeight(),
    "sc-weight": rounds.SpecificityConfidenceWeight(),
    "uniform": Uniform(),
    "random": rivals.Random(),
    "cdas": rivals.Cdas(),
    "askit": rivals.AskIt(),
    "maxmargin": rivals.MaxMargin(),
    "exploss": rivals.ExpectedLoss(),
}


def check(task: Task, policy: str, method: str, n_questions: int = 0) -> None:
    """Refuse an unknown name, an unfit pairing or too large a job, listing the choices."""
    if policy not in POLICIES:
        raise unknown_name("policy", policy, POLICIES)
    if reason := _objection(task, policy):
        able = ", ".join(name for name in POLICIES if not _objection(task, name))
        raise InputError(f"The policy {policy!r} cannot be used: {reason}. Choose from: {able}.")
    check_method(task, method, n_questions)


def _objection(task: Task, policy: str) -> str | None:
    try:
        POLICIES[policy].check(task)
    except InputError as error:
        return str(error)
    return None
