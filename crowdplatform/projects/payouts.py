"""Marking what workers are owed as paid, exactly once."""

from collections.abc import Mapping
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db.models import F

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Payout, PayoutLine, Project, Worker
from crowdplatform.projects.models.money import format_money


def mark_paid(
    project: Project, actor: User, key: str, amounts: Mapping[int, Decimal] | None = None
) -> Payout:
    """Pay `amounts` by worker id, or else all that is owed. The same `key` again pays nothing."""
    with locked(project.pk) as project:
        if earlier := project.payouts.filter(key=key).first():
            return earlier
        owed = project.workers.filter(earned__gt=F("paid")).in_bulk()
        if amounts is None:
            amounts = {pk: worker.owed for pk, worker in owed.items()}
        if not amounts:
            raise ValidationError("Nothing is owed.")
        if any(pk not in owed or not 0 < amount <= owed[pk].owed for pk, amount in amounts.items()):
            raise ValidationError("Some of this is not owed any more. Look at the list again.")

        total = sum(amounts.values(), Decimal(0))
        payout = Payout.objects.create(project=project, actor=actor, key=key, total=total)
        for pk, amount in amounts.items():
            owed[pk].paid += amount
        Worker.objects.bulk_update([owed[pk] for pk in amounts], ["paid"], batch_size=500)
        PayoutLine.objects.bulk_create(
            PayoutLine(payout=payout, worker_id=pk, amount=amount) for pk, amount in amounts.items()
        )
        history.log(project, actor, f"Marked {format_money(total)} as paid.")
    return payout
