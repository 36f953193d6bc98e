"""News of a locked project for its webhooks. It commits with the change that it tells of."""

from decimal import Decimal
from typing import Any

from crowdplatform import background
from crowdplatform.projects.models import Notice, Project

#: The budget is low once no more than this share of it is left.
LOW_SHARE = Decimal("0.1")


def post(project: Project, type: Notice.Type, **data: Any) -> None:
    if project.has_webhooks:
        Notice.objects.create(project=project, type=type, data=data)
        background.wake()


def is_budget_low(project: Project) -> bool:
    return project.budget - project.spent <= LOW_SHARE * project.budget


def post_if_budget_fell(project: Project, was_low: bool) -> None:
    """Tell the webhooks if the budget has just become low. Raising it lets that happen again."""
    if is_budget_low(project) and not was_low:
        money = {"budget": f"{project.budget:.4f}", "spent": f"{project.spent:.4f}"}
        post(project, Notice.Type.BUDGET_LOW, **money)
