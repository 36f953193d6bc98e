"""The demo's simulated model. It is no language model, needs no download, and sends nothing.

It picks the label whose line in the prompt shares the most words with the question. So a better
prompt makes it better, as with a real one.
"""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from crowdplatform.llm.asking.results import Completion, Result

_BYTES_A_TOKEN = 4
#: How much each shared word adds to a label's log odds.
_WEIGHT = 2.5


class Simulated:
    def close(self) -> None:
        pass

    def complete(self, body: Mapping[str, Any]) -> Result:
        prompt, item = (str(message["content"]) for message in body["messages"])
        wanted = body["response_format"]["json_schema"]["schema"]["properties"]
        reply: dict[str, Any] = dict.fromkeys(wanted)
        key = next(iter(wanted))
        labels = wanted[key].get("enum") or [None]
        shared = {label: _words(_about(label, prompt)) & _words(item) for label in labels}
        reply[key] = best = max(labels, key=lambda label: len(shared[label]))
        if "reason" in wanted:
            words = ", ".join(f"“{word}”" for word in sorted(shared[best]))
            reply["reason"] = f"Simulated: it has {words or 'none of the words in the prompt'}."
        text = json.dumps(reply, ensure_ascii=False)
        usage = len(prompt + item) // _BYTES_A_TOKEN, len(text) // _BYTES_A_TOKEN
        odds = {label: math.exp(_WEIGHT * len(words)) for label, words in shared.items()}
        return Completion(text, usage=usage, tokens=_tokens(text, key, best, odds))


def _about(label: Any, prompt: str) -> str:
    lines = [line.strip("- ") for line in prompt.splitlines()]
    return " ".join([str(label), *(line for line in lines if line.startswith(f"{label}:"))])


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))


def _tokens(text: str, key: str, best: Any, odds: Mapping[Any, float]) -> list[dict[str, Any]]:
    """Return the reply as three tokens, of which the second is the label."""
    likely = {
        label: {
            "token": json.dumps(label, ensure_ascii=False),
            "logprob": math.log(each / sum(odds.values())),
        }
        for label, each in odds.items()
    }
    before = f'{{"{key}": '
    after = text[len(before) + len(str(likely[best]["token"])) :]
    label = likely[best] | {"top_logprobs": list(likely.values())}
    return [{"token": before, "logprob": 0}, label, {"token": after, "logprob": 0}]
