"""Which of a taxonomy's labels a cell means."""

import re
import unicodedata

from assignment import InputError
from crowdplatform.exchange.readers.uploads.source import BadRow
from taxonomy.names import MAX_DEPTH, MAX_NAME_LENGTH, SEPARATOR, LabelNames

_OTHER_SEPARATORS = re.compile(r"\s*(?:->|[/\\|→›»])\s*")
# A data frame with a gap in a column of whole numbers writes 1 as 1.0.
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")
_FULL_WIDTH = re.compile("[！-～]")


class LabelFinder:
    def __init__(self, names: LabelNames) -> None:
        self._names = names
        self._found: dict[str, int] = {}

    def find(self, text: str, row: int) -> int:
        if text not in self._found:
            try:
                self._found[text] = self._names.find(self._spelling(text) or text)
            except InputError as error:
                raise BadRow(str(error), row) from None
        return self._found[text]

    def knows(self, text: str) -> bool:
        return text in self._found or self._spelling(text) is not None

    def _spelling(self, text: str) -> str | None:
        """Return the first spelling of the text that names a label, or None.

        The text as it stands comes first, so a label `AC/DC` is never taken for a path.
        """
        if len(text) > MAX_DEPTH * MAX_NAME_LENGTH:
            return None
        spellings = (text, _OTHER_SEPARATORS.sub(SEPARATOR, text), plain_label(text))
        return next(filter(self._names.knows, spellings), None)


def plain_number(text: str) -> str:
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def plain_label(text: str) -> str:
    """Return the text without full-width letters, unseen marks or a full stop at the end."""
    text = text.strip("\u200b\u200e\u200f\ufeff") or text
    narrow = unicodedata.normalize("NFKC", text) if _FULL_WIDTH.search(text) else text
    return plain_number(narrow.rstrip(".。") or narrow)
