"""Reading a cell as the turns of a conversation."""

import json
import re
from typing import Any, NamedTuple

_SPEAKER_KEYS = ("role", "author", "from", "speaker")
_TEXT_KEYS = ("content", "text", "value")
_USUAL_ROLES = {"system", "user", "assistant", "human", "ai", "bot", "agent", "customer", "tool"}
#: Up to three words and a colon, at the start of a line.
_SPEAKER = re.compile(r"^(\w[\w.'-]{0,30}(?: [\w.'-]{1,30}){0,2}):(?:[ \t]+|\r?$)", re.MULTILINE)


class Turn(NamedTuple):
    #: Empty for text that comes before anyone is named.
    speaker: str
    text: str


def read(cell: str) -> list[Turn]:
    """From JSON or from `Role: text` lines. Anything else is one turn, so nothing is left out."""
    try:
        parsed = json.loads(cell)
    except (ValueError, RecursionError):
        return _from_lines(cell)
    listed = parsed.get("messages") if isinstance(parsed, dict) else parsed
    if listed and isinstance(listed, list) and all(isinstance(turn, dict) for turn in listed):
        return [_from_object(turn) for turn in listed]
    return [Turn("", cell)]


def _from_object(turn: dict[str, Any]) -> Turn:
    """A turn with no text, such as a call of a tool, shows what else it holds."""
    speaker = next((turn[key] for key in _SPEAKER_KEYS if turn.get(key)), "")
    rest = {key: value for key, value in turn.items() if value and key not in _SPEAKER_KEYS}
    content = next((rest[key] for key in _TEXT_KEYS if key in rest), rest or "")
    pieces = content if isinstance(content, list) else [content]
    return Turn(_as_text(speaker), "\n\n".join(map(_as_text, pieces)))


def _as_text(piece: Any) -> str:
    text = piece.get("text") if isinstance(piece, dict) else piece
    if not isinstance(text, str):
        text = json.dumps(piece, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair.


def _from_lines(cell: str) -> list[Turn]:
    starts = list(_SPEAKER.finditer(cell))
    usual = [start for start in starts if start[1].casefold() in _USUAL_ROLES]
    # Between a user and an assistant, a line such as `Note: …` is part of a turn.
    if len({start[1].casefold() for start in usual}) > 1:
        starts = usual
    bounds = [*(start.start() for start in starts), len(cell)]
    turns = [
        Turn(start[1], cell[start.end() : end].strip())
        for start, end in zip(starts, bounds[1:], strict=True)
    ]
    opening = cell[: bounds[0]].strip()
    return [Turn("", opening), *turns] if opening else turns
