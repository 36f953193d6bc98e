"""What a cell's text means. A list or an object is held as its JSON."""

import ast
import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

#: What R, pandas, databases and spreadsheets write where there is no value.
MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null"}
_TICKS = dict.fromkeys(("true", "t", "yes", "y", "x", "✓"), True)
_TICKS |= dict.fromkeys(("false", "f", "no", "n"), False)
#: What `content_id` gives.
CONTENT_ID = "^q[0-9a-f]{16}$"
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_NUMPY_GAP = re.compile(r"""(?<=['"])\s+(?=['"])""")
_CONTENT = re.compile(r"://|\s\S*[.!?]$|\.[A-Za-z]\w{2,3}$|^.{50}|\n|^(\S+ ){4}")
#: Whether a cell reads as a question's text rather than as its id.
is_prose = re.compile(r"\s|://|\?$").search
is_total = re.compile(r"(?i)(grand |sub)?totals?:?|sum|average|mean").fullmatch
is_moment = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4},?[ T]\d\d?:\d\d").match


class Number(float):
    """A JSON number that remembers how it was written, so that 1.50 or 1e5 stays as it was."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


class Formatted(str):
    """A spreadsheet's number as it is shown, such as `$19.90`, with the number behind it."""

    number: float
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return (
            super().__eq__(other) is True and getattr(other, "number", self.number) == self.number
        )


class Tidied(str):
    """A cell that cleaning has changed, with its text as written, in which spans are counted."""

    written: str


def tidied(written: str, text: str | None = None) -> str:
    """Return a text as a cell. `text` is given if the reader has changed it already."""
    if (cell := clean(written if text is None else text)) == written:
        return cell
    cell = Tidied(cell)
    cell.written = _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", written)
    return cell


def verbatim(cell: str) -> str:
    """Return a cell's text with every character at the place that its file gave it."""
    return cell.written if cell and isinstance(cell, Tidied) else cell


def as_cell(value: Any) -> str:
    if isinstance(value, bool | list | dict):
        return _UNSTORABLE.sub("", json.dumps(value, ensure_ascii=False, default=str))
    return "" if value is None or value != value else tidied(str(value))


def flatten(record: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Return a JSON record as a row. `{"a": {"b": 1}}` gives the column `a.b`."""
    row: dict[str, str] = {}
    for key, value in record.items():
        name = prefix + clean(str(key))
        row |= flatten(value, f"{name}.") if isinstance(value, dict) else {name: as_cell(value)}
    return row


def parsed(cell: str) -> Any:
    """Return the list or object in a cell, or None if it holds neither.

    It may be written as JSON, or as Python or NumPy prints it.
    """
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(_NUMPY_GAP.sub(",", cell[:20_000].partition("\\")[0]))
    return None


def objects(value: Any) -> list[dict[str, Any]]:
    """Return the objects in a list, whatever else the value is or holds."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def listed(cell: str) -> list[str] | None:
    """Return the items of a cell that is a list of texts or numbers."""
    items = parsed(cell)
    is_flat = isinstance(items, list) and all(isinstance(x, str | int | float) for x in items)
    return list(map(as_cell, items)) if is_flat else None


def is_content(cell: str) -> bool:
    """Whether it is a sentence, a URL or a file, and so neither a column's name nor a label."""
    return bool(_CONTENT.search(cell[:60])) and " > " not in cell[:60] and listed(cell) is None


def clean(text: str) -> str:
    """Return the text trimmed, in NFC, and without characters that a database cannot store."""
    if text.isascii() and "\0" not in text:
        return text.strip()
    return unicodedata.normalize("NFC", _UNSTORABLE.sub("", text)).strip()


def quoted(text: str) -> str:
    """Return a cell as a message shows it."""
    return f"“{text if len(text) <= 80 else text[:70] + '…'}”"


def listing(texts: Iterable[str], most: int = 10, between: str = ", ") -> str:
    names = list(texts)
    return between.join([*map(quoted, names[:most]), *["…"] * (len(names) > most)])


def number(text: str) -> float | None:
    """Read `0.8`, `0,8` or `80%`; None for a blank. Raises ValueError for anything else."""
    if isinstance(text, Formatted):
        return text.number
    text = unicodedata.normalize("NFKC", text)  # An East Asian keyboard types ０．８.
    if text.lower() in {"", "none", "-", *MISSING}:
        return None
    value = float(text.removesuffix("%").replace(",", "."))
    return value / 100 if text.endswith("%") else value


def tick(text: str) -> bool | None:
    """Whether a box is ticked; None if the cell is no flag. A blank is not ticked."""
    with suppress(ValueError):
        return {None: False, 0: False, 1: True}.get(number(text))  # type: ignore[arg-type]
    return _TICKS.get(text.lower())


def probability(text: str) -> float | None:
    with suppress(ValueError):
        if (value := number(text)) is None or 0 <= value <= 1:
            return value
    raise ValueError(f"{quoted(text)} is not a confidence. Write it from 0 to 1, or like 80%.")


def is_probability(text: str) -> bool:
    with suppress(ValueError):
        return probability(text) is not None
    return False


def content_id(data: Mapping[str, str]) -> str:
    """Return an id for a question that has none, the same whenever the same content is uploaded."""
    content = json.dumps(sorted((name.casefold(), text) for name, text in data.items() if text))
    # The letter keeps spreadsheets from reading an id such as 12e4… as a number.
    return "q" + hashlib.blake2b(content.encode(), digest_size=8).hexdigest()
