"""What a cell's text means."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_NO_NUMBER = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}


class Several(str):
    """A cell that holds more than one value: fine to show, but not one label."""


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
