"""Payouts: a list is drawn and stored, paid outside the site, and then confirmed or voided.

A list never changes, so what is recorded as paid is what was listed. Money on a list that awaits
payment goes on no other list.
"""

from collections.abc import Mapping
from decimal import Decimal
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Payout, PayoutLine, Project, Worker
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.money import pay
from crowdplatform.projects.panels import prolific

#: By worker id.
Amounts = Mapping[int, Decimal]


def owed_workers(project: Project) -> QuerySet[Worker]:
    owed = project.workers.filter(earned__gt=F("paid")).order_by("number")
    return owed if project.paid else owed.none()


def total_owed(project: Project) -> Decimal:
    return sum(_owed(project).values(), Decimal(0))


def _owed(project: Project) -> dict[int, Decimal]:
    books = owed_workers(project).values_list("pk", "earned", "paid")
    return {pk: earned - paid for pk, earned, paid in books}


def unlisted(project: Project) -> Amounts:
    """Return what each worker is owed that is on no list awaiting payment."""
    amounts = _owed(project)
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
    study: str = "",
) -> Payout:
    """Store a list of `amounts`, or else of all that is unlisted. A `key` draws one list only.

    A list for Prolific has the bonuses of one study: `study`, or else the oldest that is owed any.
    """
    with locked(project.pk) as project:
        if earlier := project.payouts.filter(key=key).first():
            return earlier
        amounts = _checked(project, amounts)
        if for_prolific or study:
            bonuses = _bonuses(project, amounts)
            study = study or next(iter(bonuses))
            if study not in bonuses:
                raise ValidationError({"study": f"Bonuses are owed only in {', '.join(bonuses)}."})
            amounts = bonuses[study]
        total = sum(amounts.values(), Decimal(0))
        payout = project.payouts.create(
            actor=actor, key=key, total=total, for_prolific=bool(study), study=study
        )
        PayoutLine.objects.bulk_create(
            PayoutLine(payout=payout, worker_id=pk, amount=amount) for pk, amount in amounts.items()
        )
        history.log(project, actor, f"Listed {format_money(total)} as payout {payout.pk}.")
    return payout


def draw_for_each_study(project: Project, actor: User, amounts: Amounts) -> list[Payout]:
    """Store a list of Prolific's bonuses for every study in which some of `amounts` is owed."""
    with locked(project.pk) as project:
        return [
            draw(project, actor, uuid4().hex, bonuses, study=study)
            for study, bonuses in _bonuses(project, _checked(project, amounts)).items()
        ]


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


def _checked(project: Project, amounts: Amounts | None) -> Amounts:
    pay.check_paid(project)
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


def _bonuses(project: Project, amounts: Amounts) -> Mapping[str, Amounts]:
    if bonuses := prolific.bonuses_by_study(project, amounts):
        return bonuses
    raise ValidationError("None of these workers came from Prolific and is owed a whole cent.")


def _add_to_paid(payout: Payout, sign: int) -> None:
    lines = list(payout.lines.select_related("worker"))
    for line in lines:
        line.worker.paid += sign * line.amount
    Worker.objects.bulk_update([line.worker for line in lines], ["paid"], batch_size=500)
