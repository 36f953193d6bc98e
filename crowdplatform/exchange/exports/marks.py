"""The results of a field of spans or boxes, as a ZIP in a format that training programs read."""

import base64
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from PIL import ExifTags, Image

from crowdplatform.exchange.exports.options import Options
from crowdplatform.exchange.exports.results import ResultTable
from crowdplatform.exchange.marks import coco, conll, span_lines, voc, yolo
from crowdplatform.exchange.marks.examples import Example, Writer
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.media.images import read_image
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.writers.archive import Entry
from crowdplatform.projects.models import Field, Media, Project, Question
from crowdplatform.upright import Size

#: Every training program reads these, by Pillow's name for them.
_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}
_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x20<>:"|?*]')


class MarksFormat(NamedTuple):
    title: str
    #: The kind of field whose results it holds.
    kind: str
    write: Writer

    def entries(self, project: Project, options: Options) -> Iterator[Entry]:
        fields = [field for field in project.fields.values() if field.kind == self.kind]
        if not fields:
            raise ValidationError(f"{self.title} holds {self.kind}, and this project has none.")
        chosen = [field for field in fields if field == options.field]
        return self._entries(project, (chosen or fields)[0], options)

    def _entries(self, project: Project, field: Field, options: Options) -> Iterator[Entry]:
        counts = Counter({"Questions that have a result": 0})
        examples = _results(project, field, options, counts)
        if self.kind == "boxes":
            examples = _with_pictures(examples, counts)
        yield from self.write((each for each, _ in examples), field.labels.public, counts)
        notes = (f"{what}: {count:,}.\n" for what, count in counts.items() if count)
        yield Entry("notes.txt", map(str.encode, notes))


FORMATS = {
    "coco": MarksFormat("COCO", "boxes", coco.write),
    "yolo": MarksFormat("YOLO", "boxes", yolo.write),
    "voc": MarksFormat("Pascal VOC", "boxes", voc.write),
    "conll": MarksFormat("CoNLL", "spans", conll.write),
    "spacy": MarksFormat("spaCy", "spans", span_lines.write_spacy),
    "doccano": MarksFormat("doccano", "spans", span_lines.write_doccano),
}
#: Each example comes with the id of its upload, if it shows one.
_Examples = Iterable[tuple[Example, Any]]


def offered(project: Project) -> list[tuple[Field, list[tuple[str, str]]]]:
    """Return each field of spans or boxes, with the name and title of each of its formats."""
    every = (
        (field, [(name, each.title) for name, each in FORMATS.items() if each.kind == field.kind])
        for field in project.fields.values()
    )
    return [(field, formats) for field, formats in every if formats]


def _results(project: Project, field: Field, options: Options, counts: Counter[str]) -> _Examples:
    """Yield each question's result as an example.

    A question without a result is left out, since it would read as one with nothing in it.
    """
    table, column = ResultTable(project, Options(among=options.among)), field.options["column"]
    at = table.place_of(field)
    for question, row in table.rows("number", "media"):
        if question.role == Question.Role.WITHDRAWN:
            counts["Questions left out, since they are withdrawn"] += 1
        elif row[at] is None:
            counts["Questions left out, since they have no result"] += 1
        else:
            counts["Questions that have a result"] += 1
            content = str(question.data.get(column, ""))
            example = Example(question.name, question.number + 1, content, row[at])
            yield example, question.media.get(column)


def _with_pictures(examples: _Examples, counts: Counter[str]) -> _Examples:
    """Yield each example with its picture's file, where the site holds one.

    Each picture gets a stem of its own, since they share one folder and their labels' files are
    named after them.
    """
    stems = set[str]()
    for example, media_id in examples:
        if media_id:
            media = Media.objects.get(pk=media_id)
            with (media.original or media.file).open("rb") as file:
                content = file.read()
            stem = _UNSAFE_IN_A_NAME.sub("_", PurePosixPath(media.name).stem)
        elif example.content.startswith("data:image/"):
            content, stem = example.content.partition(",")[2], str(example.number)
        else:
            yield example, None
            continue
        try:
            picture, suffix, size = _upright(content if media_id else base64.b64decode(content))
        except (OSError, ValueError, Image.DecompressionBombError):
            counts["Questions left out, since they show no readable picture"] += 1
            continue
        while stem.casefold() in stems:
            stem += f"~{example.number}"
        stems.add(stem.casefold())
        yield example._replace(content=stem + suffix, size=size, picture=picture), media_id


def _upright(content: bytes) -> tuple[bytes, str, Size]:
    """Return a picture at its full size, and its suffix.

    Some programs obey EXIF's rotation and some ignore it, so a turned picture is saved upright.
    """
    with Image.open(io.BytesIO(content)) as image:
        if image.format in _SUFFIXES and image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
            return content, _SUFFIXES[image.format], image.size
    saved = read_image(Source.from_bytes("picture", content), longest=limits.PIXELS)
    name = saved.content_type.removeprefix("image/")
    return saved.content, _SUFFIXES.get(name.upper(), f".{name}"), (saved.width, saved.height)
