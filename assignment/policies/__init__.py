"""The assignment policies. A new one is a file here and a line in `POLICIES`."""

from assignment.errors import InputError, unknown_name
from assignment.field_task import FieldTask
from assignment.kinds.choice.task import as_field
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


def check(task: Task | FieldTask, policy: str, method: str = "auto", n_questions: int = 0) -> None:
    """Refuse an unknown name, an unfit pairing or too large a job, listing the choices."""
    field = as_field(task, method)
    if policy not in POLICIES:
        raise unknown_name("policy", policy, POLICIES)
    if reason := _objection(field, policy):
        able = ", ".join(name for name in POLICIES if not _objection(field, name))
        raise InputError(f"The policy {policy!r} cannot be used: {reason}. Choose from: {able}.")
    field.check(n_questions)


def _objection(field: FieldTask, name: str) -> str | None:
    policy = POLICIES[name]
    try:
        if not (policy.weighs_fields or policy.is_blind):
            policy.check(field.label_task)
    except InputError as error:
        return str(error)
    return None
