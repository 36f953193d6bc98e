"""Finding quoted words in their text. A language model can copy words, but cannot count them."""

import re
from collections.abc import Collection


def find(text: str, quote: str, after: int, taken: Collection[int]) -> int | None:
    """Return where a quote starts, or None if it is not in the text.

    Quotes come in the text's order, so the first place from `after` on is preferred. Whole words
    are preferred to parts of words, and a start that is not `taken` to one that is.
    """
    words = re.escape(quote)
    starts = [match.start() for match in re.finditer(rf"(?<!\w){words}(?!\w)", text)]
    starts = starts or [match.start() for match in re.finditer(words, text)]
    return min(starts, key=lambda start: (start in taken, start < after, start), default=None)
