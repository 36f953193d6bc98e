"""Pascal VOC. A box is its first and last pixel each way, and the top left pixel is (1, 1)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any
from xml.etree import ElementTree

from crowdplatform.exchange.marks.boxes import box, numbers
from crowdplatform.exchange.marks.datasets import Dataset, Drawn
from crowdplatform.exchange.marks.examples import (
    QUESTIONS,
    Example,
    Mark,
    json_line,
    sized,
    spool,
    spooled,
)
from crowdplatform.exchange.marks.pictures import frame
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.source import Source, Text
from crowdplatform.exchange.writers.archive import Entry
from crowdplatform.upright import Size


def write(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    with spool() as questions, spool() as stems:
        for example, size in sized(examples, counts):
            yield Entry(path := f"JPEGImages/{example.content}", [example.picture], level=0)
            questions.write(json_line({"id": example.id, "file_name": path}))
            stems.write(f"{(stem := PurePosixPath(path).stem)}\n".encode())
            about = {"folder": "JPEGImages", "filename": example.content}
            frame = {"width": size[0], "height": size[1], "depth": 3}
            root = _element("annotation", about | {"size": frame, "segmented": 0})
            root.extend(_object(mark, size) for mark in example.marks)
            ElementTree.indent(root)
            yield Entry(f"Annotations/{stem}.xml", [ElementTree.tostring(root), b"\n"])
        yield Entry("ImageSets/Main/train.txt", spooled(stems))
        yield Entry(QUESTIONS, spooled(questions), is_huge=True)
    yield Entry("labels.txt", [f"{name}\n".encode() for name in labels])


def _object(mark: Mark, size: Size) -> ElementTree.Element:
    """Return a box as VOC's `object` element.

    Readers of VOC expect whole numbers. A box keeps at least one pixel.
    """
    left, top = min(round(mark["x"]) + 1, size[0]), min(round(mark["y"]) + 1, size[1])
    right, bottom = round(mark["x"] + mark["width"]), round(mark["y"] + mark["height"])
    box = {"xmin": left, "ymin": top, "xmax": max(right, left), "ymax": max(bottom, top)}
    flags = {"pose": "Unspecified", "truncated": 0, "difficult": 0}
    return _element("object", {"name": mark["label"], **flags, "bndbox": box})


def _element(tag: str, content: Any) -> ElementTree.Element:
    element = ElementTree.Element(tag)
    if isinstance(content, Mapping):
        element.extend(_element(*child) for child in content.items())
    else:
        element.text = str(content)
    return element


def read(dataset: Dataset) -> Table | None:
    """Return the upload's Pascal VOC boxes as a table, or None if it has none.

    Some tools count from 0. Their boxes come in a pixel larger, at the left and at the top.
    """
    files = dataset.ending(".xml")

    def drawn(counts: Counter[str]) -> Drawn:
        for source in files:
            if (root := _parse(source)).tag != "annotation":
                continue
            dataset.used.append(source)
            with source.naming():
                stem = PurePosixPath(source.name).with_suffix("")
                named = clean(root.findtext("filename", ""))
                picture = dataset.pictures.named(named or stem.name, str(stem), stem.name)
                sides = [root.findtext(f"size/{side}") or 0 for side in ("width", "height")]
                size = frame(picture, *numbers(sides, 2, "The width and height"))
                marks = [_mark(each, size) for each in root.findall("object")]
            yield picture, marks

    is_voc = any(_parse(source).tag == "annotation" for source in files)
    return dataset.of_boxes("Pascal VOC", drawn) if is_voc else None


def _parse(source: Source) -> ElementTree.Element:
    """Parse an XML file.

    Expat fetches no external entity, and limits how far internal ones expand.
    """
    source.check_size(limits.RECORD_CHARACTERS)
    try:
        return ElementTree.fromstring("".join(Text(source).blocks()).lstrip())
    except ElementTree.ParseError as error:
        raise source.fault(f"This is not valid XML: {error}.") from None


def _mark(element: ElementTree.Element, size: Size | None) -> Mark:
    given = [element.findtext(f"bndbox/{edge}") for edge in ("xmin", "ymin", "xmax", "ymax")]
    left, top, right, bottom = numbers(given, 4, "An object's xmin, ymin, xmax and ymax")
    return box((left - 1, top - 1, right, bottom), clean(element.findtext("name", "")), size)
