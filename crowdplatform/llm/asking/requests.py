"""Turning a question into a request. A model is shown what a worker is shown, and nothing else."""

import base64
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from PIL import Image, ImageOps

from crowdplatform.llm.asking import dialects, prompts
from crowdplatform.llm.asking.dialects import Dialect
from crowdplatform.llm.models import ModelWorker
from crowdplatform.projects.models import Media, Project, Question
from crowdplatform.projects.questions import content

#: Pixels. A larger upload is scaled down, since providers bill by size.
PICTURE_SIDE = 1024
#: The tokens that are held for a picture, until an endpoint has billed more.
PICTURE_TOKENS = 4000
#: A server wraps the messages in a template of its own, which takes at most about this many.
_TEMPLATE_TOKENS = 100


class Unsendable(Exception):
    """The question has something that cannot go to this model."""


class Picture(NamedTuple):
    #: The id of an upload, or else the picture's URL.
    media_id: int | None
    url: str


@dataclass(frozen=True)
class Briefing:
    """The part of a request that is the same for every question."""

    project: Project
    model: ModelWorker

    @cached_property
    def system(self) -> str:
        rules = prompts.rules(self.project, self.model.reasons)
        return f"{self.model.prompt}\n\n{rules}".strip()

    @cached_property
    def schema(self) -> dict[str, Any]:
        return prompts.schema(self.project, self.model.reasons)

    @cached_property
    def size(self) -> int:
        return len(self.system.encode()) + len(json.dumps(self.schema, ensure_ascii=False).encode())


@dataclass(frozen=True)
class Request:
    briefing: Briefing
    #: The question's texts and pictures, in order.
    item: list[str | Picture]
    #: What was wrong with the reply before, if this is a further try.
    correction: str = ""
    reply_tokens: int = 0
    dialect: Dialect = frozenset()
    #: The names of its uploads in the storage, by id.
    files: Mapping[int, str] = field(default_factory=dict)

    @property
    def picture_count(self) -> int:
        return sum(isinstance(part, Picture) for part in self.item)

    @property
    def most_input(self) -> int:
        """The most tokens that this can be billed as. A token is at least one byte of text."""
        texts = [self.correction, *(part for part in self.item if isinstance(part, str))]
        size = self.briefing.size + sum(len(text.encode()) + 2 for text in texts)
        return size + _TEMPLATE_TOKENS + PICTURE_TOKENS * self.picture_count

    def body(self) -> dict[str, Any]:
        """Return the arguments of `chat/completions`. This reads any pictures from the storage."""
        system = f"{self.briefing.system}\n\n{self.correction}".strip()
        # Some servers for text take no list of parts.
        item: Any = [_as_part(part, self.files) for part in self.item]
        if not self.picture_count:
            item = "\n\n".join(part["text"] for part in item)
        return {
            "model": self.briefing.model.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": item}],
            **dialects.options(self.dialect, self.briefing.schema, self.reply_tokens),
        }


def column_titles(project: Project) -> dict[str, str]:
    """Return what a model knows each shown column as. Compared columns are only A and B."""
    letters = dict(zip(content.compared(project) or (), "AB", strict=False))
    shown = [column["name"] for column in project.columns if not column["hidden"]]
    return {name: letters.get(name, name) for name in shown}


def item_of(briefing: Briefing, question: Question, swapped: bool = False) -> list[str | Picture]:
    """Return what the model is to see of a question, or raise `Unsendable`."""
    project, titles = briefing.project, column_titles(briefing.project)
    parts = content.parts(project, content.swapped(project, question) if swapped else question)
    if content.compared(project):  # A comes before B, whatever the order of the columns.
        parts.sort(key=lambda part: {"A": 1, "B": 2}.get(titles[part.column], 0))
    item: list[str | Picture] = []
    for part in parts:
        if part.kind == "text":
            item.append(f"{titles[part.column]}:\n{_fenced(part.text)}")
        elif part.kind != "image":
            raise Unsendable(f"“{part.column}” is {part.kind}, which is not sent to models.")
        elif briefing.model.pictures:
            item += [f"{titles[part.column]}:", Picture(part.media_id, part.text)]
    if not item:
        raise Unsendable("It has no text, and this model is sent no pictures.")
    return item


def files_of(item: list[str | Picture]) -> dict[int, str]:
    ids = [part.media_id for part in item if isinstance(part, Picture) and part.media_id]
    return dict(Media.objects.filter(pk__in=ids).values_list("pk", "file")) if ids else {}


def _fenced(text: str) -> str:
    """Return the text between lines of more backticks than it has in a row, so it cannot end
    its own block.
    """
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _as_part(part: str | Picture, files: Mapping[int, str]) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = _embedded(files.get(part.media_id, "")) if part.media_id else part.url
    return {"type": "image_url", "image_url": {"url": url}}


def _embedded(name: str) -> str:
    """Return an upload as a `data:` URL of a JPEG, which every server takes, without metadata."""
    try:
        with default_storage.open(name) as file, Image.open(file) as picture:
            picture.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except Exception as error:  # Each kind of storage has errors of its own.
        raise Unsendable("Its picture cannot be read.") from error
    flat = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    flat.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
