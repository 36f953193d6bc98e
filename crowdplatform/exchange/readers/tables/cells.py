"""What a cell's text means."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Self

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
#: What R, pandas, databases and spreadsheets write where there is no value.
MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null"}
_NO_NUMBER = {"", "none", "-", *MISSING}
_PROSE = re.compile(r"\s|://|\?$")
_CONTENT = re.compile(r"://|\s\S*[.!?]$|\.[A-Za-z]\w{2,3}$|^.{50}|\n|^(\S+ ){4}")
_LONGEST_LIST = 20_000
#: What `content_id` gives.
CONTENT_ID = "^q[0-9a-f]{16}$"


class Several(str):
    """A cell that holds more than one value: fine to show, but not one label."""

    items: list[str]

    def __new__(cls, items: Iterable[str]) -> Self:
        listed = list(items)
        cell = super().__new__(cls, ", ".join(listed))
        cell.items = listed
        return cell


class Formatted(str):
    """A spreadsheet's number as it is shown, such as `$19.90`, with the number behind it."""

    number: float


def one_or_several(items: list[str]) -> str:
    return items[0] if len(items) == 1 else Several(items)


def listed(cell: str) -> list[str] | None:
    """The values of a list, also where a table holds it as JSON or as Python prints it."""
    if isinstance(cell, Several):
        return cell.items
    if cell[:1] == "[" and cell[-1] == "]" and len(cell) <= _LONGEST_LIST:
        for text in (cell, cell.replace("'", '"')):
            with suppress(ValueError, RecursionError):
                items = json.loads(text)
                if all(isinstance(x, str | int | float) for x in items):
                    return [clean(str(item)) for item in items]
    return None


def is_prose(cell: str) -> bool:
    """Whether it reads as a question's text rather than as its id."""
    return bool(_PROSE.search(cell))


def is_content(cell: str) -> bool:
    """Whether it is a sentence, a URL or a file, and so neither a column's name nor a label."""
    return bool(_CONTENT.search(cell[:60])) and " > " not in cell[:60] and listed(cell) is None


def clean(text: str) -> str:
    """One spelling for texts that look the same, without what a database cannot store."""
    if text.isascii() and "\0" not in text:
        return text.strip()
    return unicodedata.normalize("NFC", _UNSTORABLE.sub("", text)).strip()


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    return f"“{text if len(text) <= 80 else text[:70] + '…'}”"


def number(text: str) -> float | None:
    """Read `0.8`, `0,8` or `80%`; None for a blank. Raises ValueError for anything else."""
    if isinstance(text, Formatted):
        return text.number
    text = unicodedata.normalize("NFKC", text)  # An East Asian keyboard types ０．８.
    if text.lower() in _NO_NUMBER:
        return None
    value = float(text.removesuffix("%").replace(",", "."))
    return value / 100 if text.endswith("%") else value


def content_id(data: Mapping[str, str]) -> str:
    """An id for a question that has none, the same whenever the same content is uploaded."""
    content = json.dumps(sorted((name.casefold(), text) for name, text in data.items() if text))
    # The letter keeps spreadsheets from reading an id such as 12e4… as a number.
    return "q" + hashlib.blake2b(content.encode(), digest_size=8).hexdigest()
