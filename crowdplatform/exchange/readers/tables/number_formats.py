"""A spreadsheet's numbers and dates as its format codes show them, in English.

A code that is not understood, such as a fraction's, gives the plain value.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

from crowdplatform.exchange.readers.tables.cells import Formatted, clean

# Quoted and escaped text, a currency, padding, a colour or a condition.
_LITERAL = r'"[^"]*"|\\.|\[[^\]]*\]|[_*].'
_SECTION = re.compile(rf"(?:{_LITERAL}|[^;])+")
_NUMBER_PART = re.compile(rf"({_LITERAL})|([#0?][#0?,]*(?:\.[#0?]*)?|\.[#0?]+)|(.)")
_MOMENT_PART = re.compile(rf"{_LITERAL}|AM/PM|y+|m+|d+|h+|s+|.", re.IGNORECASE)
# The first two follow the reader's own region, so the file does not say how they were shown.
_ISO_CODES = ("mm-dd-yy", "m/d/yy h:mm", "yyyy-mm-dd h:mm:ss")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def format_number(value: float, code: str) -> str:
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    sections = _SECTION.findall(code) if code != "General" and len(code) < 256 else []
    if not sections or re.search(r"\[[<>=]", code) or not Decimal(plain).is_finite():
        return plain
    at = 1 if value < 0 else 2 if value == 0 else 0
    at = at if at < len(sections) and "@" not in sections[at] else 0
    parts = _NUMBER_PART.findall(sections[at])
    marks = "".join(mark for _, _, mark in parts)
    patterns = [pattern for _, pattern, _ in parts if pattern]
    if scientific := re.fullmatch(r"0\.(0+)E\+00", code):
        return f"{value:.{len(scientific[1])}E}"
    if re.search("[Ee/@]", marks) or any(set(pattern) - {"0"} for pattern in patterns[1:]):
        return plain
    digits = _digits(abs(Decimal(plain)) * 100 ** marks.count("%"), "".join(patterns))
    is_negative = value < 0 and at == 0 and bool(digits.strip("0.,"))
    text = ""
    for typed, pattern, mark in reversed(parts):
        if pattern:  # Digits fill the groups of a code such as `000-0000` from the right.
            cut = max(len(digits) - len(pattern), 0) if len(patterns) > 1 else 0
            digits, mark = digits[:cut], digits[cut:]
            patterns.pop()
        text = (_literal(typed) if typed else mark) + text
    cell = Formatted(clean("-" * is_negative + text.strip()) or plain)
    cell.number = value
    return cell


def _digits(number: Decimal, pattern: str) -> str:
    whole_code, _, fraction_code = pattern.partition(".")
    number /= 1000 ** (len(whole_code) - len(whole_code := whole_code.rstrip(",")))
    rounded = number.quantize(Decimal(10) ** -len(fraction_code), context=_ROUNDING)
    whole, _, fraction = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(whole_code.count("0"))
    if "," in whole_code:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole)
    fraction = fraction.rstrip("0").ljust(fraction_code.count("0"), "0")
    return f"{whole}.{fraction}" if fraction else whole


def _literal(typed: str) -> str:
    if typed.startswith("[$"):  # `[$€-407]` is a currency sign and its region.
        return typed[2:-1].partition("-")[0]
    return {'"': typed[1:-1], "\\": typed[1:]}.get(typed[0], "")


def format_moment(value: date | time, code: str) -> str:
    if code.lower() in _ISO_CODES or re.search(r"\[\$-(F800|F400|x-sys)", code):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, time):
        value = datetime.combine(date.min, value)
    parts = _MOMENT_PART.findall(code.partition(";")[0])
    units = [part[0].lower() for part in parts if part[0].lower() in "ymdhs"]
    has_noon = "am/pm" in code.lower()
    shown, at = [], 0
    for part in parts:
        if part[0].lower() in "ymdhs":
            # `m` is minutes after hours or before seconds, and else the month.
            is_minutes = units[at - 1 : at] == ["h"] or units[at + 1 : at + 2] == ["s"]
            shown.append(_unit(value, part.lower(), is_minutes, has_noon))
            at += 1
        elif part.upper() == "AM/PM":
            shown.append(f"{value:%p}")
        else:
            shown.append(_literal(part) if len(part) > 1 else part)
    return clean("".join(shown))


def format_duration(value: timedelta, code: str) -> str:
    minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
    text = f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in code.lower())
    return "-" * (value.days < 0) + text


def _unit(value: date, part: str, is_minutes: bool, has_noon: bool) -> str:
    directives = {
        "y": "yyYY",
        "m": "MMMM" if is_minutes else "mmbB",
        "d": "ddaA",
        "h": "IIII" if has_noon else "HHHH",
        "s": "SSSS",
    }
    text = value.strftime("%" + directives[part[0]][min(len(part), 4) - 1])
    return text.removeprefix("0") if len(part) == 1 and part != "y" else text
