"""Reading a model's reply. Only each field's own key is read, and nothing is guessed."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing.staging.opinions import Opinion, Opinions
from crowdplatform.llm.asking import probabilities, prompts
from crowdplatform.llm.asking.results import Completion
from crowdplatform.llm.models import Outcome
from crowdplatform.projects.fields import against_question, sides, values
from crowdplatform.projects.models import Field, Project, Question

_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_PUNCTUATION = re.compile(r"[\s,:]*")
_LONGEST_REASON = 2000


class BadReply(Exception):
    def __init__(self, outcome: Outcome, detail: str, correction: str = "") -> None:
        self.outcome, self.detail = outcome, detail
        #: What the model is told at its next try. It repeats nothing of the reply, which a
        #: question's text could have steered.
        self.correction = correction


class Reading(NamedTuple):
    opinions: Opinions
    reason: str


def read(project: Project, shown: Question, completion: Completion) -> Reading:
    """Return what a reply says of the question as it was shown, or raise `BadReply`."""
    if completion.finish == "content_filter":
        raise BadReply(Outcome.FILTERED, "The model or its provider refused the question.")
    if completion.finish == "length":
        raise BadReply(Outcome.CUT_OFF, "The reply reached its limit of tokens.", "Be brief.")
    text = _THINKING.sub("", completion.text).strip()
    text = fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) else text
    given, places = _parsed(text)
    stored = _values(project, shown, given)
    opinions = {
        key: _opinion(project.fields[key], value, completion.tokens, text, places[key])
        for key, value in stored.items()
    }
    reason = given.get(prompts.reason_key(project))
    return Reading(opinions, storable(reason, _LONGEST_REASON) if isinstance(reason, str) else "")


def storable(text: str, longest: int) -> str:
    """Return the start of a text, without what PostgreSQL cannot store."""
    return text[:longest].replace("\0", "\ufffd").encode(errors="replace").decode()


def of_both_orders(project: Project, first: Opinions, swapped: Opinions) -> Opinions:
    """Return one answer from the replies to a comparison in its two orders."""
    second = sides.turned(project, {key: each.value for key, each in swapped.items()})
    twins, joined = sides.twins(project), dict(first)
    for key in first.keys() & second.keys():
        kind, one, other = project.fields[key].type, first[key], swapped[twins.get(key, key)]
        value = kind.reconciled(one.value, second[key])
        if kind.public(one.value) != kind.public(second[key]):
            # The order decided it, so the model is at best undecided.
            joined[key] = Opinion(value, None if one.confidence is None else 0.5, None)
        elif one.confidence is not None and other.confidence is not None:
            joined[key] = one._replace(confidence=(one.confidence + other.confidence) / 2)
    kept = values.applicable(project, {key: each.value for key, each in joined.items()})
    return {key: joined[key] for key in kept}


def _parsed(text: str) -> tuple[dict[str, Any], dict[str, slice]]:
    """Return a JSON object, and where each of its values is written."""
    correction = "Your last reply was not one JSON object. Reply with the object alone."
    try:
        given = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise BadReply(Outcome.UNREADABLE, "The reply is not one JSON object.", correction)
    places = list(_places(text))
    if len(places) > len(given):
        raise BadReply(Outcome.UNREADABLE, "The reply gives a key twice.", correction)
    return given, dict(places)


def _places(text: str) -> Iterator[tuple[str, slice]]:
    decode, end = json.JSONDecoder(strict=False).raw_decode, 1

    def after(at: int) -> int:
        return gap.end() if (gap := _PUNCTUATION.match(text, at)) else at

    while text[start := after(end)] != "}":
        key, end = decode(text, start)
        _, end = decode(text, start := after(end))
        yield key, slice(start, end)


def _values(project: Project, shown: Question, given: dict[str, Any]) -> values.Values:
    [cells] = against_question.cells(project, [shown])
    stored: values.Values = {}
    for field in prompts.asked_fields(project):
        if not values.is_asked(project, field, stored):
            continue
        kind, value = field.type, given.get(field.key)
        try:
            if value is not None and not (isinstance(value, str) and not value.strip()):
                stored[field.key] = own = kind.from_reply(value, cells)
                kind.check_against(own, cells)
                _check_offered(field, own)
            elif field.required:
                raise ValidationError("The reply has no value for it.")
        except ValidationError as refusal:
            correction = (
                f'Your last reply had no allowed value for "{field.key}". Keep to its rule.'
            )
            detail = f"{field.key}: {' '.join(refusal.messages)}"
            raise BadReply(Outcome.INVALID, detail, correction) from None
    if not stored:
        raise BadReply(Outcome.INVALID, "The reply has no value for any field.", "Give a value.")
    return against_question.anchored(project, cells, stored)


def _check_offered(field: Field, stored: Any) -> None:
    for label_id in field.type.label_ids(stored):
        if field.labels.number[label_id] in field.labels.retired:
            raise ValidationError(f"“{field.labels.shown(label_id)}” is no longer offered.")


def _opinion(field: Field, value: Any, tokens: list[Any], text: str, place: slice) -> Opinion:
    """Return a value with its probability, if it is one name and the tokens give that."""
    kind = field.type
    if not (tokens and kind.is_named and not kind.is_list):
        return Opinion(value, None, None)
    chosen = kind.public(value)
    shares = probabilities.of_labels(tokens, text, place, kind.label_names(), chosen)
    by_id = [[kind.clean(name), p] for name, p in shares.items() if p] if kind.has_labels else []
    return Opinion(value, shares.get(chosen), sorted(by_id) if len(by_id) > 1 else None)
