"""What a question shows, column by column."""

import re
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from crowdplatform.projects.models import Project, Question

#: The ways to set out a text.
FORMATS = ("text", "markdown", "code", "chat")
#: `auto` tells a picture, a sound or a film from text by the ending of its name or URL.
KINDS = ("auto", *FORMATS, "image", "audio", "video")
_SETTINGS = ("name", "hidden", "kind", "beside")
# People paste a file's address with the spaces in its name, which browsers encode by themselves.
_URL = re.compile(r"https?://(\S+|[^\s/]+/[^\n?#]{,500}\S\.\w{3,4}([?#]\S*)?)", re.IGNORECASE)
_EMBEDDED = re.compile(r"data:image/(png|jpe?g|gif|webp|avif|bmp);base64,[\w+/=\s]+", re.ASCII)
_BY_ENDING = {
    **dict.fromkeys(("avif", "bmp", "gif", "jpeg", "jpg", "png", "svg", "webp"), "image"),
    **dict.fromkeys(("aac", "flac", "m4a", "mp3", "oga", "ogg", "opus", "wav"), "audio"),
    **dict.fromkeys(("m4v", "mov", "mp4", "ogv", "webm"), "video"),
}
# For URLs with no ending, in a column such as `image_url`.
_BY_WORD = dict.fromkeys(("image", "img", "photo", "picture"), "image") | {
    "audio": "audio",
    "video": "video",
}


@dataclass(frozen=True)
class Part:
    column: str
    kind: str
    #: The text, or the URL of a remote file. Empty for an upload, whose name is not for workers.
    text: str
    media_id: int | None = None
    #: One of `FORMATS`, where the kind is `text`.
    format: str = "text"


def parts(project: Project, question: Question, *, hidden: bool = False) -> list[Part]:
    """Return the columns that a worker may see or, with `hidden`, all that a requester may."""
    return [
        _part(column, question)
        for column in project.columns
        if (hidden or not column["hidden"])
        and (question.data.get(column["name"], "") != "" or column["name"] in question.media)
    ]


def _part(column: dict[str, Any], question: Question) -> Part:
    name, kind = column["name"], column["kind"]
    text = str(question.data.get(name, ""))
    if name in question.media:
        return Part(name, _kind_by_ending(text) or "image", "", question.media[name])
    if kind in FORMATS and kind != "text":
        return Part(name, "text", text, format=kind)
    if kind != "text" and _EMBEDDED.fullmatch(text):
        return Part(name, "image", text)
    if not _URL.fullmatch(text.strip()):
        return Part(name, "text", text)
    if kind == "auto":
        path = re.split("[?#]", text.strip())[0]
        kind = _kind_by_ending(path) or _kind_by_column(name) or "text"
    return Part(name, kind, text.strip())


def _kind_by_ending(path: str) -> str | None:
    return _BY_ENDING.get(path.rpartition(".")[2].lower())


def _kind_by_column(name: str) -> str | None:
    words = re.findall("[a-z]+", name.lower())
    return next((_BY_WORD[word] for word in words if word in _BY_WORD), None)


def compared(project: Project) -> tuple[str, str] | None:
    """Return the two columns that workers know only as A and B, if the project compares any."""
    return next(filter(None, (field.type.sides() for field in project.fields.values())), None)


def pairs(columns: Sequence[dict[str, Any]]) -> list[tuple[str, str]]:
    """Return the columns that are to stand side by side, as (left, right).

    A column is to the right of the one that it is `beside`, unless each names the other.
    """
    found: list[tuple[str, str]] = []
    for column in reversed(columns):
        if (other := column.get("beside")) and (column["name"], other) not in found:
            found.append((other, column["name"]))
    return found


def swapped(project: Project, question: Question) -> Question:
    """Return a copy of the question in which any compared columns have changed places."""
    if (sides := compared(project)) is None:
        return question
    other, shown = {sides[0]: sides[1], sides[1]: sides[0]}, copy(question)
    shown.data = {other.get(name, name): cell for name, cell in question.data.items()}
    shown.media = {other.get(name, name): pk for name, pk in question.media.items()}
    return shown


def with_secrets_hidden(project: Project) -> list[dict[str, Any]]:
    """Return the project's columns, with those hidden that a field needs kept from workers."""
    needs = [field.type.columns() for field in project.fields.values()]
    secret = {name for need in needs for name, is_shown in need.items() if not is_shown}
    return [
        column | {"hidden": True} if column["name"] in secret else column
        for column in project.columns
    ]


def merge_columns(
    columns: Sequence[dict[str, Any]], changes: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Apply each change to the column of its name, or add it as a new column."""
    merged = {column["name"]: column for column in columns}
    for change in changes:
        old = merged.get(change["name"], {"hidden": False, "kind": "auto"})
        column = old | {key: change[key] for key in _SETTINGS if key in change}
        if not column.get("beside"):
            column.pop("beside", None)
        if column["kind"] not in KINDS:
            raise ValidationError(f"A column's kind is one of {', '.join(KINDS)}.")
        merged[change["name"]] = column
    _check_pairs(list(merged.values()))
    return list(merged.values())


def _check_pairs(columns: Sequence[dict[str, Any]]) -> None:
    names = {column["name"] for column in columns}
    for name, count in Counter(name for pair in pairs(columns) for name in pair).items():
        if name not in names:
            raise ValidationError(f"There is no column “{name}” to stand beside.")
        if count > 1:
            raise ValidationError(f"“{name}” can stand beside only one other column.")
