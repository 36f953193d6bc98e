"""What workers are owed, marking it as paid, and the lists to pay from."""

import re
from collections.abc import Iterable
from decimal import ROUND_UP, Decimal
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count, F, Max, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from crowdplatform.console.base import ProjectAction, ProjectPage
from crowdplatform.exchange.writers import FORMATS
from crowdplatform.exchange.writers.text import write_csv
from crowdplatform.projects import payouts
from crowdplatform.projects.models import Project, Worker
from crowdplatform.projects.models.money import format_money

#: How many workers one payout covers at most, which keeps its form within the limit on fields.
MOST_LISTED = 2000
_CENT = Decimal("0.01")
_LINE = re.compile(r"(\d{1,18}):(\d{1,10}(?:\.\d{1,4})?)", re.ASCII)


def owed_workers(project: Project) -> QuerySet[Worker]:
    owed = project.workers.filter(earned__gt=F("paid"))
    return owed.select_related("invitation").order_by("number")


class Payouts(ProjectPage):
    template_name = "console/payouts.html"
    title = "Payouts"
    tab = "payouts"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        owed = list(owed_workers(self.project))
        total = sum((worker.owed for worker in owed), Decimal(0))
        history = self.project.payouts.select_related("actor").annotate(size=Count("lines"))
        return super().get_context_data(
            owed=owed[:MOST_LISTED],
            unlisted=max(len(owed) - MOST_LISTED, 0),
            total=total,
            paid=sum(self.project.payouts.values_list("total", flat=True), Decimal(0)),
            history=Paginator(history.order_by("-pk"), 20).get_page(self.request.GET.get("page")),
            has_panel=self.project.invitations.filter(for_panel=True).exists(),
            # Lists drawn between the same two payouts share a key, so only one of them can pay.
            key=f"after-payout-{self.project.payouts.aggregate(last=Max('pk', default=0))['last']}",
            **context,
        )


class MarkPaid(ProjectAction):
    """Pays the amounts that were on the screen, whatever has been earned since."""

    tab = "payouts"

    def act(self, **ids: Any) -> str:
        key = forms.CharField(max_length=64).clean(self.request.POST.get("key"))
        amounts = {worker.pk: amount for worker, amount in _ticked(self.project, self.request)}
        if self.project.payouts.filter(key=key).exists():
            raise ValidationError(
                "A payout was recorded since that list was drawn. Nothing is paid twice: "
                "this is what is still owed."
            )
        payout = payouts.mark_paid(self.project, self.user, key, amounts)
        return f"{format_money(payout.total)} is marked as paid."


class OwedList(ProjectPage):
    http_method_names = ["post"]

    def post(self, request: HttpRequest, kind: str) -> HttpResponse:
        try:
            return _download(kind, "owed", _ticked(self.project, request))
        except ValidationError as refusal:
            self.report(refusal)
            return self.go_to("payouts")


class PaidList(ProjectPage):
    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        payout = get_object_or_404(self.project.payouts, pk=kwargs["payout_id"])
        lines = payout.lines.select_related("worker__invitation").order_by("worker__number")
        try:
            rows = [(line.worker, line.amount) for line in lines]
            return _download(kwargs["kind"], f"payout-{payout.pk}", rows)
        except ValidationError as refusal:
            self.report(refusal)
            return self.go_to("payouts")


def _ticked(project: Project, request: HttpRequest) -> list[tuple[Worker, Decimal]]:
    """Each box carries `worker id:amount`."""
    workers = project.workers.select_related("invitation").in_bulk()
    amounts = {}
    for line in map(_LINE.fullmatch, request.POST.getlist("line")):
        if not line or int(line[1]) not in workers:
            raise Http404("No such worker.")
        amounts[workers[int(line[1])]] = Decimal(line[2])
    if not amounts:
        raise ValidationError("Tick at least one worker.")
    return list(amounts.items())


def _download(kind: str, stem: str, lines: list[tuple[Worker, Decimal]]) -> HttpResponse:
    if kind == "prolific":
        name, content = f"{stem}-prolific.csv", _bonus_list(lines)
    else:
        rows = [(worker.name, worker.kind, amount) for worker, amount in lines]
        name, content = f"{stem}.csv", write_csv(["worker", "kind", "amount"], rows)
    disposition = content_disposition_header(True, name)
    return HttpResponse(
        content, FORMATS["csv"].content_type, headers={"Content-Disposition": disposition}
    )


def _bonus_list(lines: list[tuple[Worker, Decimal]]) -> Iterable[bytes]:
    """Prolific takes no header and whole cents. Rounding goes the worker's way."""
    rows = [
        (worker.name, str(amount.quantize(_CENT, ROUND_UP)))
        for worker, amount in lines
        if worker.user_id and worker.invitation and worker.invitation.for_panel
    ]
    if not rows:
        raise ValidationError("None of these workers came through a panel link.")
    return write_csv(rows[0], rows[1:])
