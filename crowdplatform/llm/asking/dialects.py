"""Servers differ in which options of `chat/completions` they take.

A dialect is the set of options to do without. A refused request is sent again in a plainer one,
and the first dialect that gets a reply is kept for the model's other questions.
"""

import re
from typing import Any

Dialect = frozenset[str]

#: Each option, with the words by which a refusal names it, in the order in which to give them up.
_OPTIONS = {
    "logprobs": r"log_?prob",
    "json_schema": r"response.?format|schema|structured.output|grammar",
    "json_object": r"response.?format|json.(object|mode)",
    "temperature": r"temperature",
    "max_tokens": r"max_tokens",
}
#: Some servers allow no more than this many alternatives to each token.
_ALTERNATIVES = 5


def options(without: Dialect, schema: dict[str, Any], reply_tokens: int) -> dict[str, Any]:
    # Reasoning models take only the newer name for the limit, and some servers silently ignore it.
    limit = "max_completion_tokens" if "max_tokens" in without else "max_tokens"
    chosen: dict[str, Any] = {limit: reply_tokens}
    if "temperature" not in without:
        chosen["temperature"] = 0
    if "logprobs" not in without:
        chosen |= {"logprobs": True, "top_logprobs": _ALTERNATIVES}
    if "json_schema" not in without:
        named = {"name": "answer", "strict": True, "schema": schema}
        chosen["response_format"] = {"type": "json_schema", "json_schema": named}
    elif "json_object" not in without:
        chosen["response_format"] = {"type": "json_object"}
    return chosen


def plainer(without: Dialect, refusal: str, may_guess: bool) -> Dialect | None:
    """Return the dialect to try after this refusal, or None if no other would help.

    With `may_guess`, the next option is given up even if the refusal names none.
    """
    left = [option for option in _OPTIONS if option not in without]
    named = [option for option in left if re.search(_OPTIONS[option], refusal, re.IGNORECASE)]
    suspects = named or (left if may_guess else [])
    return without | {suspects[0]} if suspects else None
