"""What a question shows, column by column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from crowdplatform.projects.models import Project, Question

#: `auto` tells a picture, a sound or a film from text by the ending of its name or URL.
KINDS = ("auto", "text", "image", "audio", "video")
_URL = re.compile(r"https?://\S+", re.IGNORECASE)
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


def parts(project: Project, question: Question, *, hidden: bool = False) -> list[Part]:
    """The columns that a worker may see; with `hidden`, all that a requester may."""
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


def merge_columns(
    columns: Sequence[dict[str, Any]], changes: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Apply each change to the column of its name, or add it as a new column."""
    merged = {column["name"]: column for column in columns}
    for change in changes:
        old = merged.get(change["name"], {"hidden": False, "kind": "auto"})
        column = old | {key: change[key] for key in ("name", "hidden", "kind") if key in change}
        if column["kind"] not in KINDS:
            raise ValidationError(f"A column's kind is one of {', '.join(KINDS)}.")
        merged[change["name"]] = column
    return list(merged.values())
