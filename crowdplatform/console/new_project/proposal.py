"""What we propose for some data: the job, the labels, the columns' roles and a budget."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from crowdplatform.console.new_project.templates import TEMPLATES
from crowdplatform.console.project_form.budget import TYPICAL_ANSWERS
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.media.linking import FILE
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.tables.cells import listing as in_words
from crowdplatform.exchange.surveying.survey import Column, Listing, Survey
from crowdplatform.learning.encoders import pretrained

#: A project that learns or matches gets at least this many answers, if it can use them.
ENOUGH_TO_LEARN = 1000
#: Beyond that, its budget grows with the root of its size: 2,000 answers for 10,000 questions.
_PER_ROOT = 20
#: A column of labels that is fuller than this would leave workers little to do as gold.
_MOST_GOLD = 0.5
_BY_KIND = {"choice": "classify", "multi": "tag", "rating": "rate"}
_RESPONSE_WORDS = {"response", "answer", "output", "completion", "reply", "summary", "translation"}
_RESPONSE_WORDS |= {"chosen", "candidate", "generation"}
_RECORD_WORDS = {"address", "street", "city", "town", "postcode", "zip", "phone", "email", "brand"}
_RECORD_WORDS |= {"surname", "manufacturer", "company"}
_EMAIL_ADDRESS = re.compile(r"[^\s@/]+@[^\s@/]+\.\w+")


def offered(survey: Survey) -> list[str]:
    """Return the names of the templates that the data can be used for."""
    if len(survey.listings) == 2:
        return ["link"]
    if not survey.listings:
        return [name for name in TEMPLATES if name != "match"]  # Only data can show pairs.
    barred = {"link", "duplicates"} if survey.media_count or survey.has_answers else {"link"}
    fitting = (name for name, each in TEMPLATES.items() if each.suits(survey.listings[0]))
    return [name for name in fitting if name not in barred]


def job(survey: Survey) -> tuple[str, str]:
    """Return the name of the likeliest template, and the reason in a sentence."""
    if not survey.listings:
        return "classify", ""
    if len(survey.listings) == 2:
        return "link", "There are two tables. To label the rows of both, start with one of them."
    listing, found, possible = survey.listings[0], survey.labels, offered(survey)
    if found and found.kind in possible:
        return found.kind, f"The files hold {found.kind} from {survey.tool}."
    if sides := listing.named_sides:
        pair = in_words(sides, between=" and ")
        if columns.has_word(sides[0], _RESPONSE_WORDS) or listing.systems:
            return "compare", f"Each row has two responses, {pair}."
        return "match", f"Each row has a pair, {pair}."
    if found and found.kind in _BY_KIND:
        what = {"multi": "lists of labels", "rating": "ratings"}.get(found.kind, "labels")
        if found.column:
            return _BY_KIND[found.kind], f"The column “{found.column}” holds {what}."
        if survey.has_table:
            return _BY_KIND[found.kind], f"The answers in the file are {what}."
        return "classify", "The files are sorted into folders, whose names may be the labels."
    names = listing.holding("short", "prose")
    describing = [name for name in names if columns.has_word(name, _RECORD_WORDS)]
    has_text = any(columns.has_word(name, columns.CONTENT_WORDS - {"title"}) for name in names)
    if describing and not has_text and "duplicates" in possible:
        return "duplicates", f"Each row looks like a record, with its {in_words(describing, 3)}."
    return "classify", "The data shows no labels yet, so we start from the commonest job."


def role_field(table: int, column: int) -> str:
    """Return the name of a column's form field, by position, since its own name can be any text."""
    return f"role-{table}-{column}"


def values(survey: Survey, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return a value for each of the form's fields that the data or the template speaks to.

    `given` has what the requester has chosen, which some of the other values follow.
    """
    template, found = TEMPLATES[name], survey.labels
    first = next(iter(survey.listings), None)
    proposed = {"name": survey.name, "paid": False, "learn": _can_learn(first), **template.initial}
    fits = found and _BY_KIND.get(found.kind, found.kind) == name
    if found and found.names and name in ("classify", "tag", "boxes", found.kind):
        proposed["labels"] = "\n".join(found.names)
    if found and fits and name == "rate":
        proposed["lowest"], proposed["highest"] = found.scale
    proposed |= _named_columns(first)
    for table, listing in enumerate(survey.listings):
        for at, column in enumerate(listing.columns):
            proposed[role_field(table, at)] = _role(survey, name, column)
    learns = given.get("learn", proposed["learn"])
    proposed.setdefault("r_min", 0 if learns else 1)
    answers = _answers(survey, is_aided=learns or bool(template.match))
    price = given.get("price", Decimal(1)) if given.get("paid") else Decimal(1)
    return proposed | {"budget": f"{(answers * price).normalize():f}"}


def _can_learn(listing: Listing | None) -> bool:
    if listing is None:
        return True
    shown = {column.holds for column in listing.shown}
    if "picture" in shown:
        return pretrained.is_installed() and not listing.has_links
    return "recording" not in shown


def _named_columns(listing: Listing | None) -> dict[str, str]:
    """Return the columns that a field marks or compares. With no data, they get usual names."""
    if listing is None:
        return {"text": "text", "picture": FILE, "side_a": "response_a", "side_b": "response_b"}
    shown = {column.name for column in listing.shown}
    texts = sorted(listing.holding("prose"), key=lambda name: name not in shown)
    named = zip(("side_a", "side_b"), listing.sides or (), strict=False)
    pictures = listing.holding("picture")
    return {"text": next(iter(texts), ""), "picture": next(iter(pictures), ""), **dict(named)}


def _role(survey: Survey, name: str, column: Column) -> Role:
    found, listing = survey.labels, survey.listings[0]
    if TEMPLATES[name].match:
        return column.role_in_record
    if name in ("compare", "match") and column.name in (listing.sides or ()):
        return Role.SHOWN
    if column.name in (listing.systems or ()):
        return Role.HIDDEN
    if _is_contact(column, listing):
        return Role.HIDDEN
    if found is None or column.name != found.column:
        return Role.HIDDEN if column.role is Role.GOLD else column.role
    is_predicted = columns.has_word(column.name, columns.PREDICTION_WORDS)
    fits = _BY_KIND[found.kind] == name and found.share <= _MOST_GOLD and not is_predicted
    return Role.GOLD if fits else Role.HIDDEN


def _is_contact(column: Column, listing: Listing) -> bool:
    """Whether a column has email addresses beside other content, which workers need not see."""
    addresses = [each for each in listing.shown if _EMAIL_ADDRESS.fullmatch(each.example[:254])]
    return column in addresses and any(each.holds != "short" for each in listing.shown)


def _answers(survey: Survey, *, is_aided: bool) -> int:
    """Return how many answers to budget for. With content's help, a large set needs fewer."""
    if not (size := sum(listing.size for listing in survey.listings)):
        return ENOUGH_TO_LEARN
    plenty = size * TYPICAL_ANSWERS
    growing = round(_PER_ROOT * math.isqrt(size), -2)
    return min(plenty, max(ENOUGH_TO_LEARN, growing)) if is_aided else plenty
