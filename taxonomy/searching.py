"""The spelling in which labels are searched, so that any usual way to type a word finds it.

`label-search.js` takes the same steps in the browser, with the table of letters from here.
"""

import re
import unicodedata
from functools import cache

#: Combining marks, such as accents and Arabic or Hebrew vowels, and invisible formatting.
_IGNORED = {"Mn", "Me", "Cf"}
#: Parts of a character's Unicode name, and what its plain form's name has in their place.
_PLAIN_NAMES = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"(?<=LETTER) (.+?) WITH .+": r" \1",
        r"(?<=LETTER) (FINAL|DOTLESS|FARSI)": "",
        r"^KATAKANA LETTER": "HIRAGANA LETTER",
        r"ALEF WASLA$": "ALEF",
        r"ALEF MAKSURA$": "YEH",
        r"TEH MARBUTA$": "HEH",
        r"KEHEH$": "KAF",
    }.items()
]
_LAST_OF_THE_BASIC_PLANE = 0xFFFF


@cache
def plain_letters() -> dict[str, str]:
    """Return the plain form of each letter and digit that decomposition leaves alone: ł, ς, ٧."""
    plain = {"\N{ARABIC TATWEEL}": ""}
    for character in map(chr, range(128, _LAST_OF_THE_BASIC_PLANE)):
        category = unicodedata.category(character)
        if category == "Nd":
            plain[character] = str(unicodedata.decimal(character))
        elif category in ("Ll", "Lo") and unicodedata.is_normalized("NFKD", character):
            plain[character] = _plain_letter(character)
    return {character: form for character, form in plain.items() if form != character}


def _plain_letter(letter: str) -> str:
    name = unicodedata.name(letter, "")
    if "LETTER" not in name:
        return letter
    for pattern, plain in _PLAIN_NAMES:
        name = pattern.sub(plain, name)
    try:
        return unicodedata.lookup(name)
    except KeyError:
        return letter


def plain(text: str) -> str:
    """Return the text in lower case, without marks, and in plain letters and digits."""
    if text.isascii():
        return text.lower()
    # JavaScript has no `casefold`. Going through upper case does its work, as in ß to ss.
    lower, letters = unicodedata.normalize("NFKD", text).lower().upper().lower(), plain_letters()
    return "".join(letters.get(c, c) for c in lower if unicodedata.category(c) not in _IGNORED)
