"""What workers are owed, the lists to pay from, and confirming or voiding each."""

import uuid
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize
from django.utils.http import content_disposition_header

from crowdplatform.console.parts.base import ProjectAction, ProjectPage
from crowdplatform.exchange.writers import FORMATS
from crowdplatform.exchange.writers.text import write_csv
from crowdplatform.projects.models import Payout, PayoutLine
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.money import payouts
from crowdplatform.projects.panels import participations, prolific

#: How many workers one payout covers at most, which keeps its form within the limit on fields.
MOST_LISTED = 2000
PAGE_SIZE = 50


class Payouts(ProjectPage):
    template_name = "console/payouts.html"
    title = "Payouts"
    tab = "payouts"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project = self.project
        unlisted = payouts.unlisted(project)
        workers = project.workers.filter(pk__in=list(unlisted)[:MOST_LISTED]).order_by("number")
        to_list = [(worker, unlisted[worker.pk]) for worker in workers.select_related("invitation")]
        every = project.payouts.select_related("actor").annotate(size=Count("lines"))
        history = every.exclude(state=Payout.State.LISTED).order_by("-pk")
        paid = project.payouts.filter(state=Payout.State.PAID).values_list("total", flat=True)
        return super().get_context_data(
            to_list=to_list,
            left_over=len(unlisted) - len(to_list),
            owed=payouts.total_owed(project),
            paid=sum(paid, Decimal(0)),
            rewards=participations.rewards_earned(project),
            awaiting=every.filter(state=Payout.State.LISTED).order_by("pk"),
            history=Paginator(history, 20).get_page(self.request.GET.get("page")),
            has_prolific=participations.of_project(project).filter(from_prolific=True).exists(),
            **context,
        )

    def post(self, request: HttpRequest) -> HttpResponse:
        try:
            amounts = self._ticked()
            if "prolific" in request.POST:
                lists = payouts.draw_for_each_study(self.project, self.user, amounts)
            else:
                lists = [payouts.draw(self.project, self.user, uuid.uuid4().hex, amounts)]
        except ValidationError as refusal:
            self.report(refusal)
            return self.go_to("payouts")
        if rest := sum(amounts.values(), Decimal(0)) - sum(payout.total for payout in lists):
            left_off = len(amounts) - sum(payout.lines.count() for payout in lists)
            who = f"{left_off:,} ticked worker{pluralize(left_off, ' is,s are')} left off, and "
            messages.warning(
                request,
                "Prolific pays only its own participants, and only whole cents. "
                f"So {who if left_off else ''}{format_money(rest)} stays owed.",
            )
        return self.go_to("payout", lists[0].pk) if len(lists) == 1 else self.go_to("payouts")

    def _ticked(self) -> payouts.Amounts:
        ticked = set(self.request.POST.getlist("worker"))
        if not ticked:
            raise ValidationError("Tick at least one worker.")
        if not ticked <= set(map(str, self.project.workers.values_list("pk", flat=True))):
            raise Http404("No such worker.")
        unlisted = payouts.unlisted(self.project)
        return {pk: unlisted.get(pk, Decimal(0)) for pk in map(int, ticked)}


class PayoutPage(ProjectPage):
    template_name = "console/payout.html"
    tab = "payouts"

    @property
    def payout(self) -> Payout:
        return get_object_or_404(self.project.payouts, pk=self.kwargs["payout_id"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        payout = self.payout
        lines = Paginator(_lines(payout), PAGE_SIZE).get_page(self.request.GET.get("page"))
        return super().get_context_data(title=str(payout), payout=payout, lines=lines, **context)


class Confirm(ProjectAction, PayoutPage):
    def act(self, **ids: Any) -> str:
        return f"{format_money(payouts.confirm(self.payout, self.user).total)} is marked as paid."


class Void(ProjectAction, PayoutPage):
    def act(self, **ids: Any) -> str:
        payout = payouts.void(self.payout, self.user)
        return f"{payout} is void. Its {format_money(payout.total)} can be listed again."


class Download(PayoutPage):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        payout = self.payout
        if payout.state == Payout.State.VOID:
            raise Http404("Nobody is to be paid from a void list.")
        name = f"payout-{payout.pk}{'-prolific' if payout.for_prolific else ''}.csv"
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return HttpResponse(_as_csv(payout), FORMATS["csv"].content_type, headers=headers)


def _lines(payout: Payout) -> QuerySet[PayoutLine]:
    return payout.lines.select_related("worker").order_by("worker__number")


def _as_csv(payout: Payout) -> Iterable[bytes]:
    rows = list(_lines(payout).values_list("worker__name", "worker__kind", "amount"))
    if payout.for_prolific:
        first, *rest = [prolific.bonus_row(name, amount) for name, _, amount in rows]
        return write_csv(first, rest)
    return write_csv(["worker", "kind", "amount"], rows)
