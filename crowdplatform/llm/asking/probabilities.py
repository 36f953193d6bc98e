"""How likely a model found each label, from the probabilities of its reply's tokens.

The reply is followed token by token through the value. Each alternative that the server lists
belongs to the labels that begin with it. One that begins no label is left out of the total, since
the model was not free to give it.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any


def of_labels(
    tokens: Sequence[Any], text: str, place: slice, labels: Sequence[str], chosen: str
) -> dict[str, float]:
    """Return each label's probability, or nothing if the tokens do not spell the reply.

    `text` is the reply's JSON object, and `text[place]` is where it gives the `chosen` label.
    """
    spelt = {label: json.dumps(label, ensure_ascii=False).encode() for label in labels}
    spelt[chosen] = text[place].encode(errors="replace")
    with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
        stream = b"".join(map(_bytes, tokens))
        start = stream.rindex(text.encode()) + len(text[: place.start].encode())
        return _follow(tokens, stream, start, spelt, chosen)
    return {}


def _follow(
    tokens: Sequence[Any], stream: bytes, start: int, spelt: dict[str, bytes], chosen: str
) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    possible, reached, end = set(spelt), 1.0, 0

    def begun_by(at: int, token: bytes) -> set[str]:
        # A token may begin before the value, and its alternatives may be spaced otherwise.
        value = (stream[start:at] + token.removeprefix(stream[at:start])).lstrip()
        return {x for x in possible if spelt[x].startswith(value) or value.startswith(spelt[x])}

    for token in tokens:
        at, end = end, end + len(_bytes(token))
        if end <= start:
            continue
        if len(possible) == 1 or at >= start + len(spelt[chosen]):
            break
        own = begun_by(at, _bytes(token)) | {chosen}
        listed = {_bytes(each): each for each in [*(token.get("top_logprobs") or ()), token]}
        options = [(begun_by(at, text), _chance(each)) for text, each in listed.items()]
        allowed, kept = _allowed(options, possible), 0.0
        for labels, chance in options:
            if labels == own:
                kept += chance
            else:
                for label in labels:
                    shares[label] += reached * chance / allowed / len(labels)
        # A token that leaves every label possible, such as the opening quote, decides nothing.
        if own != possible or any(labels and labels != own for labels, _ in options):
            reached *= kept / allowed
        possible = own
    shares[chosen] += reached
    return {label: min(round(share, 6), 1.0) for label, share in shares.items()}


def _allowed(options: list[tuple[set[str], float]], possible: set[str]) -> float:
    """Return the most probability that tokens which begin a label can have together.

    The server lists the likeliest tokens, so a label that is not among them has less than any is.
    """
    chances = [chance for _, chance in options]
    unlisted = possible.difference(*(labels for labels, _ in options))
    hidden = min(len(unlisted) * min(chances), max(1 - sum(chances), 0))
    return max(hidden + sum(chance for labels, chance in options if labels), 1e-300)


def _bytes(token: Any) -> bytes:
    """A token may be a part of a character, which only its `bytes` can show."""
    listed = token.get("bytes")
    return bytes(list(listed)) if listed else token["token"].encode()


def _chance(token: Any) -> float:
    if math.isnan(logprob := float(token["logprob"])):
        raise ValueError
    return math.exp(min(logprob, 0))
