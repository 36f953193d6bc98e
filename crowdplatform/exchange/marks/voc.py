"""Pascal VOC. A box is its first and last pixel each way, and the top left pixel is (1, 1)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any
from xml.etree import ElementTree

from crowdplatform.exchange.marks.examples import (
    QUESTIONS,
    Example,
    Mark,
    Size,
    json_line,
    sized,
    spool,
    spooled,
)
from crowdplatform.exchange.writers.archive import Entry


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
    """Readers of VOC expect whole numbers. A box keeps at least one pixel."""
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
