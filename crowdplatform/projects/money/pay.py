"""Whether a project pays its workers.

An unpaid project keeps the same books at a price of 1, so its budget is a number of answers.
Nobody is shown earnings there, and nobody is owed anything.
"""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError

from crowdplatform.projects.models import Hit, Payout, Project


def follow_settings(project: Project, given: Mapping[str, Any], was_paid: bool) -> None:
    """Make `paid`, the price and `show_earnings` agree, after the `given` settings were set.

    Where `paid` is not given, showing earnings or naming a price other than 1 says that people are
    paid. Hiding earnings says that nobody is, but only until someone has earned anything.
    """
    if "paid" not in given:
        if given.get("show_earnings") or project.price != 1:
            project.paid = True
        elif "show_earnings" in given and not (project.spent or _has_dealt_in_money(project)):
            project.paid = False
    elif project.paid and not was_paid:
        project.show_earnings = given.get("show_earnings", True)
    if project.paid:
        return
    if given.get("price", 1) != 1:
        raise ValidationError({"price": "An unpaid project has no price."})
    if was_paid and _has_dealt_in_money(project):
        reason = "This project has already dealt in money, so it stays paid. Clone it instead."
        raise ValidationError({"paid": reason})
    project.price, project.show_earnings = Decimal(1), False


def check_paid(project: Project, setting: str = "__all__") -> None:
    if not project.paid:
        reason = "Nobody is paid in this project. To pay people, change its settings first."
        raise ValidationError({setting: reason})


def _has_dealt_in_money(project: Project) -> bool:
    """Whether the books hold an amount that is not simply a count of answers."""
    if project.pk is None:
        return False
    priced = Hit.objects.filter(project=project, kind=Hit.Kind.WORK).exclude(price=1)
    payouts = project.payouts.exclude(state=Payout.State.VOID)
    return project.has_rewards or payouts.exists() or priced.exists()
