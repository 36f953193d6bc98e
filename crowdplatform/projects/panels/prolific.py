"""What is particular to Prolific: its link's parameters, its return address and its bonuses.

The site never calls Prolific. Participants carry ids in and a code out, and a requester pastes a
list of bonuses into its form.
"""

from collections import defaultdict
from collections.abc import Mapping
from decimal import ROUND_DOWN, Decimal
from urllib.parse import urlencode

from crowdplatform.projects.models import Participation, Project

PARTICIPANT, STUDY, SESSION = "PROLIFIC_PID", "STUDY_ID", "SESSION_ID"
#: This ends a panel link. Prolific fills in the placeholders for each participant.
LINK_QUERY = "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in (PARTICIPANT, STUDY, SESSION))
COMPLETION_URL = "https://app.prolific.com/submissions/complete"

_CENT = Decimal("0.01")


def return_url(code: str) -> str:
    """Return the address at which a participant hands in their code."""
    return f"{COMPLETION_URL}?{urlencode({'cc': code})}"


def bonuses_by_study(
    project: Project, owed: Mapping[int, Decimal]
) -> dict[str, dict[int, Decimal]]:
    """Split what is owed, by worker id, into the lists that Prolific will pay, oldest study first.

    Prolific pays only whole cents, and refuses a list with anyone who was not in the study.
    Someone who was in several studies is paid through the latest.
    """
    # Deleting an account removes the participant's id, without which Prolific cannot pay them.
    payable = Participation.objects.filter(
        invitation__project=project, from_prolific=True, worker__user__isnull=False
    )
    latest = {each.worker_id: each for each in payable.order_by("pk")}
    lists: dict[str, dict[int, Decimal]] = defaultdict(dict)
    for worker_id, participation in latest.items():
        if bonus := owed.get(worker_id, Decimal(0)).quantize(_CENT, ROUND_DOWN):
            # Where Prolific sent no study id, the link stands for the study.
            study = participation.study_id or f"link-{participation.invitation_id}"
            lists[study][worker_id] = bonus
    return dict(lists)


def bonus_row(participant: str, amount: Decimal) -> tuple[str, str]:
    """Return one line for Prolific's bulk bonus form, which takes no header."""
    return participant, f"{amount:.2f}"
