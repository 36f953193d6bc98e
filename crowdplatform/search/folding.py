"""Text in a form in which case, accents, spacing and Unicode form do not count."""

import re
import unicodedata

# These are the marks that people leave out when they type. The vowel signs of Indic scripts and
# Thai, and the voicing marks of Japanese, spell another word, so they stay.
_OPTIONAL = re.compile(
    "["
    "\u0300-\u036f"  # Accents of Latin, Greek and Cyrillic letters
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"  # Hebrew points
    "\u0640\u064b-\u0655\u0670"  # Arabic vowels, hamza and stretching
    "\0\u00ad\u200b-\u200f\u2060\ufe0f\ufeff"  # Characters that cannot be seen
    "]"
)
_ALIKE = {"\u0131": "i", "\u2018": "'", "\u2019": "'"}  # A dotless i, and curly apostrophes.
_TERM = re.compile(r'["“”]([^"“”]*)["“”]|([^\s"“”]+)')


def fold(text: str) -> str:
    """Return the text as it is compared. Its tabs and line breaks stay as they are."""
    if text.isascii():
        return text.lower().replace("\0", "")
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold())
    for character, plain in _ALIKE.items():
        bare = bare.replace(character, plain)
    return unicodedata.normalize("NFC", bare)


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def terms(query: str) -> tuple[str, ...]:
    """Return a query's words and quoted phrases, folded, the longest first."""
    found = {single_spaced(phrase or word) for phrase, word in _TERM.findall(fold(query))}
    return tuple(sorted(found - {""}, key=lambda term: (-len(term), term)))
