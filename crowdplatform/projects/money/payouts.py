"""Payouts: a list is drawn and stored, paid outside the site, and then confirmed or voided.

A list never changes, so what is recorded as paid is what was listed. Money on a list that awaits
payment goes on no other list.
"""

from collections.abc import Mapping
from decimal import ROUND_DOWN, Decimal

from django.core.exceptions import ValidationError
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Payout, PayoutLine, Project, Worker
from crowdplatform.projects.models.money import format_money

#: By worker id.
Amounts = Mapping[int, Decimal]

_CENT = Decimal("0.01")
#: A deleted account takes the participant's id with it, so the panel could not pay them.
_FROM_PANEL = Q(invitation__for_panel=True, user__isnull=False)


def owed_workers(project: Project) -> QuerySet[Worker]:
    return project.workers.filter(earned__gt=F("paid")).order_by("number")


def total_owed(project: Project) -> Decimal:
    return sum((worker.owed for worker in owed_workers(project)), Decimal(0))


def unlisted(project: Project) -> Amounts:
    """What is owed and is on no list that awaits payment."""
    amounts = {worker.pk: worker.owed for worker in owed_workers(project)}
    listed = PayoutLine.objects.filter(payout__project=project, payout__state=Payout.State.LISTED)
    for worker_id, amount in listed.values_list("worker", "amount"):
        amounts[worker_id] = amounts.get(worker_id, Decimal(0)) - amount
    return {worker_id: amount for worker_id, amount in amounts.items() if amount > 0}


def draw(
    project: Project,
    actor: User,
    key: str,
    amounts: Amounts | None = None,
    *,
    for_prolific: bool = False,
) -> Payout:
    """Store a list of `amounts`, or else of all that is unlisted. A `key` draws one list only."""
    with locked(project.pk) as project:
        if earlier := project.payouts.filter(key=key).first():
            return earlier
        amounts = _checked(project, amounts)
        if for_prolific:
            amounts = _as_bonuses(project, amounts)
        total = sum(amounts.values(), Decimal(0))
        payout = project.payouts.create(
            actor=actor, key=key, total=total, for_prolific=for_prolific
        )
        PayoutLine.objects.bulk_create(
            PayoutLine(payout=payout, worker_id=pk, amount=amount) for pk, amount in amounts.items()
        )
        history.log(project, actor, f"Listed {format_money(total)} as payout {payout.pk}.")
    return payout


def confirm(payout: Payout, actor: User) -> Payout:
    """Record that the list has been paid. Confirming it again changes nothing."""
    with locked(payout.project_id) as project:
        payout = project.payouts.get(pk=payout.pk)
        if payout.state == Payout.State.VOID:
            raise ValidationError(f"{payout} was voided, so it cannot be marked as paid.")
        if payout.state == Payout.State.LISTED:
            _add_to_paid(payout, sign=1)
            payout.state, payout.paid_at = Payout.State.PAID, timezone.now()
            payout.save(update_fields=["state", "paid_at"])
            total = format_money(payout.total)
            history.log(project, actor, f"Marked {total} as paid, in payout {payout.pk}.")
    return payout


def void(payout: Payout, actor: User) -> Payout:
    """Record that the list was not paid after all, so that its money can be listed again."""
    with locked(payout.project_id) as project:
        payout = project.payouts.get(pk=payout.pk)
        if payout.state == Payout.State.PAID:
            _add_to_paid(payout, sign=-1)
        if payout.state != Payout.State.VOID:
            payout.state, payout.paid_at = Payout.State.VOID, None
            payout.save(update_fields=["state", "paid_at"])
            total = format_money(payout.total)
            history.log(project, actor, f"Voided payout {payout.pk}, of {total}.")
    return payout


def mark_paid(project: Project, actor: User, key: str, amounts: Amounts | None = None) -> Payout:
    """Draw a list and confirm it, in one transaction. The same `key` again pays nothing."""
    with locked(project.pk):
        return confirm(draw(project, actor, key, amounts), actor)


def _checked(project: Project, amounts: Amounts | None) -> Amounts:
    available = unlisted(project)
    if amounts is None:
        amounts = available
    if not amounts:
        raise ValidationError("Nothing is owed that is not on a list already.")
    if any(not 0 < amount <= available.get(pk, 0) for pk, amount in amounts.items()):
        raise ValidationError(
            "Some of this is not owed any more, or is on another list. Look at the payouts again."
        )
    return amounts


def _as_bonuses(project: Project, amounts: Amounts) -> Amounts:
    """Prolific pays only its participants, and only whole cents. The rest stays owed."""
    participants = set(project.workers.filter(_FROM_PANEL).values_list("pk", flat=True))
    bonuses = {
        pk: amount.quantize(_CENT, ROUND_DOWN)
        for pk, amount in amounts.items()
        if pk in participants and amount >= _CENT
    }
    if not bonuses:
        raise ValidationError(
            "None of these workers came through a panel link and is owed a whole cent."
        )
    return bonuses


def _add_to_paid(payout: Payout, sign: int) -> None:
    lines = list(payout.lines.select_related("worker"))
    for line in lines:
        line.worker.paid += sign * line.amount
    Worker.objects.bulk_update([line.worker for line in lines], ["paid"], batch_size=500)
