"""Keeping a spreadsheet from running a CSV cell as a formula, in a way that can be undone."""

import re

_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?")


def escape(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula.

    `=1+1` becomes `'=1+1`, and that becomes `''=1+1`. A number such as `-1` is spared.
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if escape(text[1:]) == text else text
