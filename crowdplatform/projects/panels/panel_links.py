"""A panel link's terms and codes."""

import secrets
from decimal import Decimal

from django.core.exceptions import ValidationError

from crowdplatform.projects.models import Invitation, Project
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.money import pay

_CODES = ("completion_code", "screened_out_code", "no_consent_code")
_ONLY_FOR_PANELS = ("quota", "reward", "screened_out_code", "no_consent_code")


def _new_code() -> str:
    return secrets.token_hex(4).upper()


def complete(link: Invitation) -> None:
    """Check a new link's terms, and make the codes that it lacks.

    A panel link always has all three, since a quiz or a consent text can be added later.
    """
    if not link.for_panel:
        if given := [name for name in _ONLY_FOR_PANELS if getattr(link, name)]:
            raise ValidationError(dict.fromkeys(given, "Only a panel link has this."))
        return
    for name in _CODES:
        setattr(link, name, getattr(link, name) or _new_code())
    seen = set()
    for name in _CODES:
        if (code := getattr(link, name).casefold()) in seen:
            raise ValidationError({name: "Each ending needs a code of its own."})
        seen.add(code)


def offer_reward(project: Project, reward: Decimal) -> None:
    """Refuse a reward that the locked project could not pay even its first participant."""
    pay.check_paid(project, "reward")
    spare = project.budget - project.spent - max(1, project.shortfall) * project.price
    if reward > spare:
        enough = format_money(project.budget + reward - spare)
        raise ValidationError(
            {
                "reward": "Rewards come out of the budget, which has no room for this beside the "
                f"answers. Even one participant needs a budget of {enough}."
            }
        )
    project.has_rewards = True
    project.save(update_fields=["has_rewards"])
