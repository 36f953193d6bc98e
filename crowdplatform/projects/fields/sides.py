"""The two sides of a comparison, and what shuffling them means for a project's other fields.

Everything stored calls the first compared column A. A HIT swaps the columns in half of its
questions, and its worker calls whichever comes first A. Each answer is therefore turned back: a
comparison's outcome is reversed, and a field about A exchanges values with its twin about B.
A form that cannot be turned back in this way is not shuffled. Free text cannot be turned back at
all, so it is read with a key to its letters.
"""

import re
from typing import Any

from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Field, Project
from crowdplatform.projects.models.answers import is_swapped
from crowdplatform.projects.questions import content

#: The compared columns, as a worker saw them: first A, then B.
Order = tuple[str, str]
#: The columns of `Answer` that `order_of` takes.
SHOWING = ("hit__shuffled", "hit__salt", "question__number")

_LETTER = re.compile(r"\b[AB]\b", re.ASCII)
_KEY_ENDING = re.compile(r"[_-]([ab])\Z", re.IGNORECASE)
_LETTER_IN_TEXT = re.compile(_LETTER.pattern, re.ASCII | re.IGNORECASE)
_KEY_TO_LETTERS = re.compile(r" \[Here A is .{1,500}, and B is .{1,500}\.\]\Z")
#: Labels that name the sides come in a short list, so a taxonomy is not searched.
_MOST_LABELS = 50


def side_of(field: Field) -> str:
    """Return `A`, `B`, `both` or `neither`: the field's setting, or else what its words name."""
    if field.type.sides():
        return "neither"
    if field.side:
        return field.side
    labels = field.type.label_names()
    if len(labels) <= _MOST_LABELS and any(map(_LETTER.search, labels)):
        return "both"
    letters = set(_LETTER.findall(field.title) or map(str.upper, _KEY_ENDING.findall(field.key)))
    if len(letters) == 2:
        return "both" if field.type.is_inferred else "neither"
    return letters.pop() if letters else "neither"


def twins(project: Project) -> dict[str, str]:
    """Return each paired field's twin, by key. A field about A pairs with the first free one
    about B that takes the same values under the same condition.
    """
    fields = project.fields.values()
    about_b = [field for field in fields if side_of(field) == "B"]
    paired: dict[str, str] = {}
    for field in (field for field in fields if side_of(field) == "A"):
        wanted = _shape(project, field, paired)
        for other in about_b:
            if other.key not in paired and _shape(project, other, {}) == wanted:
                paired |= {field.key: other.key, other.key: field.key}
                break
    return paired


def _shape(project: Project, field: Field, renamed: dict[str, str]) -> list[Any]:
    shape = [field.kind, field.options, field.required, sorted(field.type.label_names())]
    if condition := field.shown_if:
        parent = project.fields[condition["field"]]
        shape += [renamed.get(parent.key, parent.key), parent.type.public(condition["value"])]
    return shape


def obstacles(project: Project) -> list[Field]:
    """Return the fields whose values could not be turned back, and which so prevent shuffling."""
    if not content.compared(project):
        return []
    paired, fields = twins(project), project.fields

    def depends_on_a_side(field: Field) -> bool:
        return bool(field.shown_if) and side_of(fields[field.shown_if["field"]]) != "neither"

    return [
        field
        for key, field in fields.items()
        if key not in paired and (side_of(field) != "neither" or depends_on_a_side(field))
    ]


def are_shuffled(project: Project) -> bool:
    return bool(content.compared(project)) and not obstacles(project)


def turned(project: Project, stored: Values) -> Values:
    """Return what the values say with A and B exchanged.

    A value with nowhere to go is left out. Only a form that changed during the HIT has one.
    """
    if not content.compared(project):
        return stored
    paired, fields = twins(project), project.fields
    lost = {field.key for field in obstacles(project)}
    exchanged = {}
    for key, value in stored.items():
        kind = fields[key].type
        if twin := paired.get(key):  # Each of the two has label ids of its own.
            exchanged[twin] = fields[twin].type.clean(kind.public(value))
        elif key not in lost:
            exchanged[key] = kind.unswapped(value)
    return exchanged


def order_of(project: Project, shuffled: bool | None, salt: str, number: int) -> Order | None:
    """Return the order shown, from an answer's `SHOWING`. An imported answer has none."""
    if shuffled is None or not (columns := content.compared(project)):
        return None
    return columns[::-1] if shuffled and is_swapped(salt, number) else columns


def order_shown(project: Project, answer: Answer) -> Order | None:
    if not content.compared(project) or not (hit := answer.hit):
        return None
    return order_of(project, hit.shuffled, hit.salt, answer.question.number)


def with_key(project: Project, text: str, order: Order | None) -> str:
    """Return a worker's text, with the meaning of its A and B if that is not the usual one."""
    if order and order != content.compared(project) and _LETTER_IN_TEXT.search(text):
        return f"{text} [Here A is {order[0]}, and B is {order[1]}.]"
    return text


def split_key(text: str) -> tuple[str, str]:
    """Return what the worker typed, and what `with_key` added to it."""
    at = key.start() if (key := _KEY_TO_LETTERS.search(text)) else len(text)
    return text[:at], text[at:]


def as_read(project: Project, stored: Values, order: Order | None) -> Values:
    """Return an answer's values, with a key in each text that needs one."""
    if order is None:
        return stored
    return {
        key: value if project.fields[key].type.is_inferred else with_key(project, value, order)
        for key, value in stored.items()
    }
