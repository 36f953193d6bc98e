"""The background job that works through a model's queue.

Threads make the calls, and only the job's own thread uses the database. It goes in steps, each
with one short transaction that stores the calls which have ended and holds tokens for the next.
So the caps cover every call before it is made, and a kill loses only the calls then under way.
"""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Protocol

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from crowdplatform import sql
from crowdplatform.background import leases
from crowdplatform.background.models import Lease
from crowdplatform.llm import pacing, queue
from crowdplatform.llm.asking import reading
from crowdplatform.llm.asking.dialogue import Dialogue
from crowdplatform.llm.asking.requests import Briefing, Request, Unsendable
from crowdplatform.llm.asking.results import Completion, Failure, Result, Trouble
from crowdplatform.llm.asking.simulated import Simulated
from crowdplatform.llm.endpoints import Endpoint
from crowdplatform.llm.models import ModelWorker, Outcome, Reply
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Question

logger = logging.getLogger(__name__)

#: A run begins no question after this long, so that other models get their turn.
RUN_SECONDS = 60
#: A model stops if this many questions have failed and it has not answered one.
HOPELESS = 25
#: Celery may deliver a run twice, so the calls need a lease that only one of them gets.
LEASE = "call_model"
#: Seconds between steps. The least leaves the lock to workers, and the most notices a pause.
_LEAST_GAP, _MOST_GAP = 0.01, 1.0
#: A run that is told to wait longer than this ends, and comes due again.
_LONGEST_WAIT = 3
#: Each publication makes a refit due, so a large project gets fewer.
_PUBLISH_SECONDS, _PUBLISH_SECONDS_A_QUESTION = 5, 1 / 10_000
_OF_REQUESTER = (
    *("state", "stopped", "concurrency", "reply_tokens"),
    *("token_cap", "cost_cap", "input_price", "output_price"),
)
_OF_RUN = (
    *("stopped", "problem", "retry_at", "unsupported", "pace", "refusals", "surplus"),
    *("calls", "input_tokens", "output_tokens", "unbilled_calls", "held"),
)


class Completer(Protocol):
    def complete(self, body: Mapping[str, Any]) -> Result: ...

    def close(self) -> None: ...


def due() -> QuerySet[ModelWorker]:
    own = Reply.objects.filter(model_worker=OuterRef("pk"))
    may_call = Q(stopped="") & ~Q(project__state=Project.State.PAUSED)
    is_running = Q(state=ModelWorker.State.RUNNING) & ~Q(worker__blocked=True)
    has_news = is_running & ~Q(done_at_revision=F("project__revision"))
    return ModelWorker.objects.filter(
        (may_call & (Exists(own.to_send()) | has_news)) | Exists(own.to_publish())
    ).exclude(retry_at__gt=timezone.now())


def run(model_id: int, seconds: float = RUN_SECONDS) -> None:
    if not (due().filter(pk=model_id).exists() and (lease := _take_lease(model_id))):
        return
    gone = ModelWorker.DoesNotExist, Project.DoesNotExist
    with suppress(leases.Lost, *gone), leases.running(LEASE, model_id, rests=False):
        model = ModelWorker.objects.select_related("project").get(pk=model_id)
        queue.publish(model)
        if _may_call(model.project, model):
            if model.state == ModelWorker.State.RUNNING and not _has_work_in_hand(model):
                queue.refill(model)
            if model.replies.to_send().exists():
                _Run(model, lease, seconds).to_the_end()
            queue.publish(model)


def _take_lease(model_id: int) -> Lease | None:
    return leases.take(LEASE, model_id, skip_rest=True)


def _may_call(project: Project, model: ModelWorker) -> bool:
    return not model.stopped and project.state != Project.State.PAUSED


def _has_work_in_hand(model: ModelWorker) -> bool:
    return model.replies.waiting().exists() or model.replies.to_publish().exists()


def _connect(endpoint: Endpoint) -> Completer:
    if endpoint.is_simulated:
        return Simulated()
    # The `openai` library is slow to import, and most processes never need it.
    from crowdplatform.llm.asking.provider import Provider

    return Provider(endpoint)


class _Call(NamedTuple):
    dialogue: Dialogue
    request: Request
    #: The most input and output tokens that it can cost.
    held: list[int]


class _Run:
    def __init__(self, model: ModelWorker, lease: Lease, seconds: float) -> None:
        self.model, self.project, self._lease = model, model.project, lease
        self._deadline = time.monotonic() + seconds
        self._briefing = Briefing(self.project, model)
        #: By reply's id, the questions in hand, and the calls that are under way for them.
        self._dialogues: dict[int, Dialogue] = {}
        self._calls: dict[int, _Call] = {}
        self._ended: SimpleQueue[tuple[_Call, Result]] = SimpleQueue()
        #: The replies that have changed since the last transaction, and why to stop, if at all.
        self._unsaved: list[Reply] = []
        self._problem = ""
        #: Whether the endpoint has ever replied to this model, and so takes its dialect.
        self._has_replied = model.replies.filter(outcome=Outcome.ANSWERED).exists()
        self._has_answered = self._has_replied
        self._failures_in_a_row = self._failed_questions = 0

    def to_the_end(self) -> None:
        with self._transaction():
            # A run was killed with these under way. Their bills are unknown.
            while self.model.held:
                self._bill(self.model.held.pop(), is_known=False)
            if not (endpoint := self.model.destination):
                self._problem = f"This site no longer has the endpoint “{self.model.endpoint}”."
                return
        with closing(_connect(endpoint)) as completer:
            published_at = time.monotonic()
            spacing = _PUBLISH_SECONDS + self.project.question_count * _PUBLISH_SECONDS_A_QUESTION
            while self._step(completer):
                if time.monotonic() > published_at + spacing:
                    queue.publish(self.model)
                    published_at = time.monotonic()
                for call, result in self._wait():
                    self._take(call, result)

    def _step(self, completer: Completer) -> bool:
        """Store what has ended, and make what calls may be made. Return whether to go on."""
        has_more = self._take_up_questions()
        wanted = self._next_calls()
        with self._transaction():
            made = self._hold(wanted)
        for call in made:
            self._calls[call.dialogue.reply.pk] = call
            threading.Thread(target=self._make, args=[completer, call], daemon=True).start()
        is_waiting_long = pacing.seconds_left(self.model) > _LONGEST_WAIT
        has_work = has_more or bool(self._dialogues)
        return bool(self._calls) or (has_work and self._may_call() and not is_waiting_long)

    def _may_call(self) -> bool:
        is_in_time = time.monotonic() < self._deadline
        return is_in_time and _may_call(self.project, self.model) and not self._problem

    def _take_up_questions(self) -> bool:
        """Fill the free places from the queue, and return whether it had any for them."""
        free = pacing.at_once(self.model) - len(self._dialogues)
        if free <= 0 or not self._may_call():
            return False
        in_hand = [*self._dialogues, *(reply.pk for reply in self._unsaved)]
        waiting = self.model.replies.to_send().exclude(pk__in=in_hand)
        ids = list(waiting.order_by("-is_trial", "pk").values_list("pk", flat=True)[:free])
        for reply in Reply.objects.filter(pk__in=ids).select_related("question").order_by("pk"):
            self._dialogues[reply.pk] = Dialogue(reply)
        return bool(ids)

    def _next_calls(self) -> list[_Call]:
        if not self._may_call() or pacing.seconds_left(self.model):
            return []
        idle = [each for pk, each in self._dialogues.items() if pk not in self._calls]
        ready = [each for each in idle if each.ready_at <= time.monotonic()]
        calls = []
        for dialogue in ready[: max(pacing.at_once(self.model) - len(self._calls), 0)]:
            try:
                request = dialogue.request(self._briefing)
            except Unsendable as fault:
                dialogue.take(self._briefing, Failure(Trouble.UNSENDABLE, str(fault)))
                self._note(dialogue)
                continue
            held = [request.most_input + self.model.surplus, request.reply_tokens]
            calls.append(_Call(dialogue, request, held))
        # Only a bill tells what a picture costs here, so the first one goes alone.
        if not self.model.calls and any(call.request.picture_count for call in calls):
            return [] if self._calls else calls[:1]
        return calls

    def _hold(self, wanted: list[_Call]) -> list[_Call]:
        """Hold tokens for those calls that are still wanted and that the caps allow."""
        model, made = self.model, []
        # A column may just have been hidden, and then the requests are made anew.
        if not (wanted and self._may_call() and wanted[0].request.briefing is self._briefing):
            return []
        rows = Reply.objects.filter(pk__in=[call.dialogue.reply.pk for call in wanted]).to_send()
        still_wanted = set()
        for pk, role, number in rows.values_list("pk", "question__role", "question__number"):
            if role != Question.Role.WITHDRAWN and number < self.project.question_count:
                still_wanted.add(pk)
            else:
                Reply.objects.filter(pk=pk).delete()
        for call in wanted:
            if call.dialogue.reply.pk not in still_wanted:
                del self._dialogues[call.dialogue.reply.pk]
            elif model.can_afford(*call.held):
                model.held.append(call.held)
                made.append(call)
        if still_wanted and not model.held:
            self._stop(ModelWorker.Stop.CAP, "Another call could pass its cap.")
        return made

    def _make(self, completer: Completer, call: _Call) -> None:
        result: Result
        try:
            result = completer.complete(call.request.body())
        except Unsendable as fault:
            result = Failure(Trouble.UNSENDABLE, str(fault))
        except Exception as error:  # Its text is not logged, in case it quotes the request.
            logger.error("A call of model %s failed with %s.", self.model.pk, type(error).__name__)
            result = Failure(Trouble.LOST, f"The call failed with {type(error).__name__}.")
        self._ended.put((call, result))

    def _wait(self) -> list[tuple[_Call, Result]]:
        """Wait until a call ends or another may begin, and return the calls that have ended."""
        now = time.monotonic()
        waits = [each.ready_at - now for each in self._dialogues.values()]
        waits = [wait for wait in (*waits, pacing.seconds_left(self.model)) if wait > 0]
        longest = min([*waits, _MOST_GAP]) if waits or self._calls else 0
        ended = []
        with suppress(Empty):
            ended.append(self._ended.get(timeout=longest))
        time.sleep(max(now + _LEAST_GAP - time.monotonic(), 0))
        return ended + [self._ended.get() for _ in range(self._ended.qsize())]

    def _take(self, call: _Call, result: Result) -> None:
        del self._calls[call.dialogue.reply.pk]
        self.model.held.remove(call.held)
        if isinstance(result, Completion):
            self._take_completion(call, result)
        elif result.trouble == Trouble.LOCKED_OUT:
            self._problem = result.detail
        elif result.trouble in (Trouble.BUSY, Trouble.UNREACHABLE):
            self.model.problem = reading.storable(result.detail, 500)
            pacing.back_off(self.model, result.wait)
        elif not self._may_be_dialect(call, result):
            self._take_failure(call, result)

    def _may_be_dialect(self, call: _Call, failure: Failure) -> bool:
        """Whether to ask again in another dialect, and count nothing against the question."""
        is_outdated = not call.request.dialect >= set(self.model.unsupported)
        if is_outdated and failure.trouble == Trouble.REJECTED:
            return True
        return call.dialogue.tries_plainer(call.request, failure, not self._has_replied)

    def _take_completion(self, call: _Call, completion: Completion) -> None:
        model = self.model
        written = min(len(completion.text.encode(errors="replace")), call.held[1])
        billed = completion.usage or (call.held[0], written)
        self._bill(billed, is_known=completion.usage is not None)
        model.surplus = max(model.surplus, sum(billed) - call.request.most_input - call.held[1])
        model.unsupported = sorted(call.request.dialect | set(model.unsupported))
        pacing.speed_up(model)
        model.problem = model.problem if model.stopped or pacing.seconds_left(model) else ""
        self._has_replied, self._failures_in_a_row = True, 0
        call.dialogue.take(self._briefing, completion, billed)
        self._note(call.dialogue)

    def _take_failure(self, call: _Call, failure: Failure) -> None:
        dialogue, billed = call.dialogue, (0, 0)
        if failure.trouble == Trouble.LOST:
            billed = call.held[0], call.held[1]
            self._bill(billed, is_known=False)
        # In an outage every question fails, and the waits grow so that few use up their tries.
        rounds = self._failures_in_a_row // self.model.concurrency
        wait = pacing.wait_after(dialogue.faults + rounds, failure.wait)
        dialogue.ready_at = time.monotonic() + wait
        self._failures_in_a_row += failure.trouble in (Trouble.BROKEN, Trouble.LOST)
        dialogue.take(self._briefing, failure, billed)
        self._note(dialogue)

    def _bill(self, tokens: tuple[int, int] | list[int], is_known: bool) -> None:
        model = self.model
        model.calls, model.unbilled_calls = model.calls + 1, model.unbilled_calls + (not is_known)
        model.input_tokens += tokens[0]
        model.output_tokens += tokens[1]

    def _note(self, dialogue: Dialogue) -> None:
        reply = dialogue.reply
        self._unsaved.append(reply)
        if not dialogue.is_over:
            return
        del self._dialogues[reply.pk]
        self._has_answered |= reply.outcome == Outcome.ANSWERED
        self._failed_questions += not self._has_answered
        if self._failed_questions >= HOPELESS and not self._has_answered:
            self._problem = f"{HOPELESS} questions have failed, and none was answered."
            self._problem += queue.LAST_FAILURE + reply.detail

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """Take in what requesters have changed, and afterwards store what the run has."""
        with locked(self.project.pk) as project:
            leases.keep(self._lease)
            stored = ModelWorker.objects.values(*_OF_REQUESTER).get(pk=self.model.pk)
            vars(self.model).update(stored)
            if project.fields_version != self.project.fields_version or (
                project.columns != self.project.columns
            ):
                self._briefing = Briefing(project, self.model)
            self.project = project
            sql.update_all(self._unsaved, "outcome", "calls", "opinions", "reason")
            self._unsaved = []
            yield
            if self._problem:
                self._stop(ModelWorker.Stop.PROBLEM, self._problem)
                self._problem = ""
            sql.update(self.model, *_OF_RUN)

    def _stop(self, why: ModelWorker.Stop, problem: str) -> None:
        if not self.model.stopped:
            self.model.stopped, self.model.problem = why, reading.storable(problem, 1000)
            # The problem is left out, since it may quote a question that is later deleted.
            cause = "at its cap" if why == ModelWorker.Stop.CAP else "with a problem"
            history.log(self.project, None, f"The model “{self.model}” stopped {cause}.")
