"""Which arms a project has, and the project as each of them sees it.

An arm's view is a copy of the project in which `arm` and `policy` name the arm, the budget is its
share, and the counters are its own. The ledger, the ranking, the rounds, the refit and the readers
of results all take a view as they take a project. So an arm runs the very code that its policy runs
alone. A view is never saved.
"""

import copy
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from assignment import POLICIES
from crowdplatform.prepared import Prepared
from crowdplatform.projects.models import Arm, Project

FEWEST, MOST = 2, 6
#: These act on what all the answers say together, so one arm's answers would steer the others.
_POOLING = {
    "settle_at": "settle its results",
    "target_quality": "stop at a target quality",
    "stop_when_no_gain": "stop when answers no longer help",
}


@Prepared
def arms(project_id: int) -> QuerySet[Arm]:
    return Arm.objects.filter(project=project_id)


def view(project: Project, arm: Arm, rewards: Decimal = Decimal(0)) -> Project:
    """Return the project as the arm sees it. The arms bear a panel's `rewards` equally."""
    seen = copy.copy(project)
    seen.arm = seen.policy = arm.policy
    seen.budget = (
        (project.budget - rewards) / len(project.compare) if project.compare else arm.spent
    )
    seen.spent, seen.shortfall = arm.spent, arm.shortfall
    seen.last_answer, seen.round_number = arm.bought, arm.round_number
    return seen


def views(project: Project) -> list[Project]:
    """Return a view for each arm, also of a comparison that has ended."""
    return [view(project, arm) for arm in arms(project.pk)]


def view_of(project: Project, policy: str | None) -> Project:
    """Return the view of the arm that a user names, or the project itself if they name none."""
    if not policy:
        return project
    by_policy = {each.arm: each for each in views(project)}
    if policy not in by_policy:
        hint = f"Choose from {', '.join(by_policy)}." if by_policy else "It compares no policies."
        raise ValidationError({"arm": f"This project has no arm “{policy}”. {hint}"})
    return by_policy[policy]


def objections(project: Project) -> dict[str, str]:
    """Return why the project cannot compare its policies, by the setting that is at fault."""
    if not (policies := project.compare):
        return {}
    if unknown := [name for name in policies if name not in POLICIES]:
        return {"compare": f"There is no policy “{unknown[0]}”. Choose from {', '.join(POLICIES)}."}
    if not FEWEST <= len(set(policies)) == len(policies) <= MOST:
        return {"compare": f"Compare {FEWEST} to {MOST} policies, and name each once."}
    return {
        name: f"A project that compares policies cannot {words}, because one arm's answers would "
        "then decide what the others may buy."
        for name, words in _POOLING.items()
        if getattr(project, name) is not None and getattr(project, name) is not False
    }


def follow_settings(project: Project) -> None:
    """Give the locked project the arms that its changed `compare` names, or end its comparison."""
    if project.state == Project.State.DRAFT:
        project.arms.all().delete()
        Arm.objects.bulk_create(Arm(project=project, policy=name) for name in project.compare)
    elif project.compare:
        reason = (
            "The policies to compare are chosen before a project starts, so that none has a head "
            "start. Clone the project to compare others."
        )
        raise ValidationError({"compare": reason})
