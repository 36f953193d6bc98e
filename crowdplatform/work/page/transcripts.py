"""Reading a cell as the turns of a conversation."""

import ast
import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

_SPEAKER_KEYS = ("role", "author", "from", "speaker")
_TEXT_KEYS = ("content", "text", "value")
_CALL_KEYS = ("tool_calls", "function_call")
_USUAL_ROLES = {"system", "user", "assistant", "human", "ai", "bot", "agent", "customer", "tool"}
#: Up to three words and a colon, at the start of a line.
_SPEAKER = re.compile(r"^(\w[\w.'-]{0,30}(?: [\w.'-]{1,30}){0,2}):(?:[ \t]+|\r?$)", re.MULTILINE)


class Turn(NamedTuple):
    #: Empty for text that comes before anyone is named.
    speaker: str
    text: str


def read(cell: str) -> list[Turn]:
    """Read a list, or `Role: text` lines. Anything else is one turn, so nothing is left out."""
    if (parsed := _parsed(cell)) is None:
        return _from_lines(cell)
    listed = parsed.get("messages") if isinstance(parsed, dict) else parsed
    if listed and isinstance(listed, list) and all(isinstance(turn, dict) for turn in listed):
        return [_from_object(turn) for turn in listed]
    return [Turn("", cell)]


def _parsed(cell: str) -> Any:
    """Return the cell's JSON, or the list that pandas printed in it, or else None."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if cell.startswith(("[{'", "{'")):  # A NumPy array has line breaks in place of commas.
            return ast.literal_eval(cell.replace("}\n {", "}, {"))
    return None


def _from_object(turn: dict[str, Any]) -> Turn:
    """Read one turn. A turn with no text, such as a call of a tool, shows what else it holds.

    Beside a text, only calls are shown: other keys may name the model that workers are to judge.
    """
    speaker = next((turn[key] for key in _SPEAKER_KEYS if turn.get(key)), "")
    rest = {key: value for key, value in turn.items() if value and key not in _SPEAKER_KEYS}
    content = next((rest[key] for key in _TEXT_KEYS if key in rest), rest or "")
    pieces = content if isinstance(content, list) else [content]
    if content is not rest:
        pieces = [*pieces, *({key: rest[key]} for key in _CALL_KEYS if key in rest)]
    return Turn(_as_text(speaker), "\n\n".join(map(_as_text, pieces)))


def _as_text(piece: Any) -> str:
    text = piece.get("text") if isinstance(piece, dict) else piece
    if not isinstance(text, str):
        text = json.dumps(piece, ensure_ascii=False, default=str)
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
