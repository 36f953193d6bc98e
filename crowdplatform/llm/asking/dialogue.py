"""All the calls about one question: its tries, and for a comparison its two orders."""

from crowdplatform.exchange.importing.staging.opinions import Opinion
from crowdplatform.llm.asking import dialects, reading, requests
from crowdplatform.llm.asking.requests import Briefing, Request
from crowdplatform.llm.asking.results import Completion, Failure, Result, Trouble
from crowdplatform.llm.models import Call, Outcome, Reply
from crowdplatform.projects.questions import content

#: A question gets no answer once this many of its calls have gone wrong.
TRIES = 4
_LONGEST_RAW = 20_000
_FINAL = {
    Trouble.TOO_LONG: Outcome.TOO_LONG,
    Trouble.FILTERED: Outcome.FILTERED,
    Trouble.UNSENDABLE: Outcome.UNSENDABLE,
    Trouble.REJECTED: Outcome.ERROR,
}


class Dialogue:
    """It makes each request for a waiting `Reply`, and notes each result there without saving."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        #: The options that this question's requests have been refused for.
        self.dialect: dialects.Dialect = frozenset()
        #: By `time.monotonic`, when its next call may be made.
        self.ready_at = 0.0
        self._correction = ""

    @property
    def is_over(self) -> bool:
        return self.reply.outcome != Outcome.WAITING

    @property
    def faults(self) -> int:
        return sum(call["outcome"] != Outcome.ANSWERED for call in self.reply.calls)

    @property
    def _is_swapped(self) -> bool:
        return self.reply.opinions is not None

    def request(self, briefing: Briefing) -> Request:
        """Return the next request, or raise `Unsendable`."""
        model = briefing.model
        item = requests.item_of(briefing, self.reply.question, self._is_swapped)
        was_cut_off = any(call["outcome"] == Outcome.CUT_OFF for call in self.reply.calls)
        allowance = model.reply_tokens * (2 if was_cut_off else 1)
        dialect = self.dialect | set(model.unsupported)
        return Request(
            briefing, item, self._correction, allowance, dialect, requests.files_of(item)
        )

    def tries_plainer(self, request: Request, failure: Failure, may_guess: bool) -> bool:
        """Change to a plainer dialect if that may cure the failure, and return whether so."""
        if failure.trouble not in (Trouble.REJECTED, Trouble.BROKEN):
            return False
        may_guess &= failure.trouble == Trouble.REJECTED
        if plainer := dialects.plainer(request.dialect, failure.raw, may_guess):
            self.dialect = plainer
        return plainer is not None

    def take(self, briefing: Briefing, result: Result, billed: tuple[int, int] = (0, 0)) -> None:
        swapped = self._is_swapped
        if isinstance(result, Failure):
            outcome, detail = _FINAL.get(result.trouble, Outcome.ERROR), result.detail
            raw, is_final = result.raw, result.trouble in _FINAL
        else:
            outcome, detail = self._read(briefing, result)
            raw, is_final = result.text, outcome == Outcome.FILTERED
        call = Call(
            outcome=outcome.value,
            detail=reading.storable(detail, 500),
            raw=reading.storable(raw, _LONGEST_RAW),
            swapped=swapped,
            input_tokens=billed[0],
            output_tokens=billed[1],
        )
        self.reply.calls.append(call)
        if is_final or self.faults >= TRIES:
            self.reply.outcome, self.reply.opinions, self.reply.reason = outcome, None, ""

    def _read(self, briefing: Briefing, completion: Completion) -> tuple[Outcome, str]:
        project, reply, swapped = briefing.project, self.reply, self._is_swapped
        shown = content.swapped(project, reply.question) if swapped else reply.question
        try:
            opinions, reason = reading.read(project, shown, completion)
        except reading.BadReply as fault:
            self._correction = fault.correction
            return fault.outcome, fault.detail
        self._correction = ""
        if swapped:
            first = {k: Opinion(*each) for k, each in reply.opinions.items() if k in project.fields}
            reply.opinions = reading.of_both_orders(project, first, opinions)
        else:
            reply.opinions, reply.reason = opinions, reason
        if swapped or not content.compared(project):
            reply.outcome = Outcome.ANSWERED
        return Outcome.ANSWERED, ""
