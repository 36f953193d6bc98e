"""What a worker is told of a HIT that is over. An ordinary submit says nothing."""

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from crowdplatform.projects.models import Hit, Worker
from crowdplatform.work.assigning import eligibility

LAPSED = gettext_lazy(
    "That HIT is closed, and its answers were not kept. Only the latest HIT that ran out of time "
    "can still be sent."
)


def tell_outcome(request: HttpRequest, hit: Hit) -> None:
    if hit.state == Hit.State.RETURNED:
        messages.warning(request, _("That HIT had been returned, so its answers were not kept."))
    elif hit.state == Hit.State.LAPSED:
        messages.warning(request, LAPSED)
    elif unwanted := hit.outcomes.count(Hit.Outcome.NOT_NEEDED):
        given = hit.kept + unwanted
        kept = ngettext(
            "Kept: %(kept)s of your %(given)s answer. The rest could no longer be used.",
            "Kept: %(kept)s of your %(given)s answers. The rest could no longer be used.",
            given,
        ) % {"kept": hit.kept, "given": given}
        messages.warning(request, f"{_cause(hit)} {kept}")
    elif hit.kind == Hit.Kind.QUIZ:
        if Worker.objects.filter(hits=hit, passed_quiz=True).exists():
            messages.success(request, _("You passed the quiz. Welcome to the project."))
    elif hit.kept and _was_late(hit):
        messages.success(request, _("That HIT came in after its time, but every answer was kept."))
    elif hit.kept and hit.worker and hit.worker.blocked:
        messages.success(request, _("Every answer in that HIT was kept, and is credited to you."))


def tell_first_submit_stands(request: HttpRequest) -> None:
    messages.warning(
        request,
        _(
            "That HIT had already been submitted with other answers, from another tab or device. "
            "Only the first submit counts, so the ones that you just sent were not kept."
        ),
    )


def tell_too_late_to_return(request: HttpRequest) -> None:
    messages.warning(request, _("That HIT had already been submitted, so it was not returned."))


def tell_returned(request: HttpRequest, hit: Hit) -> None:
    if hit.kind == Hit.Kind.QUIZ:
        messages.info(request, _("You gave up the quiz, which was your one try."))
    else:
        messages.info(request, _("You returned the HIT. None of its answers was sent."))


def _was_late(hit: Hit) -> bool:
    return hit.closed_at is not None and hit.closed_at > hit.expires_at


def _cause(hit: Hit) -> str:
    """Return a sentence on why some of the HIT's answers were not needed."""
    if hit.worker is None:
        return _("The audit changed meanwhile.")
    outcomes = zip(hit.questions, hit.outcomes, strict=True)
    unwanted = [number for number, outcome in outcomes if outcome == Hit.Outcome.NOT_NEEDED]
    if set(unwanted) <= set(hit.outdated or ()) and not _was_late(hit):
        return _("The requester has removed or changed questions in this HIT.")
    if not eligibility.unmet_among(hit.worker, unwanted):
        return _("You had already answered or skipped the same questions in another HIT.")
    if not _was_late(hit):
        return _("The earlier HIT that you sent took up what was set aside for this one.")
    if hit.worker.blocked:
        return _("That HIT came in after its time, and the requester has ended your work here.")
    return _("That HIT came in after its time.")
