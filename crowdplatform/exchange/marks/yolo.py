"""YOLO. A line is a class from 0, then a box's centre and size as shares of the picture."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

import yaml

from crowdplatform.exchange.marks.boxes import box, numbers
from crowdplatform.exchange.marks.datasets import Dataset, Drawn, start_of
from crowdplatform.exchange.marks.examples import (
    QUESTIONS,
    Example,
    Mark,
    json_line,
    sized,
    spool,
    spooled,
)
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.writers.archive import Entry
from crowdplatform.upright import Size

_BOX = re.compile(r"\d+(\.0*)?\s+[-\d.]")
#: The last folder of this name stands where the pictures have `images`.
_LABELS = re.compile(r"(?<![^/])labels/(?!(.*/)?labels/)")
_NOT_BOXES = ("classes.txt", "notes.txt")


def write(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    """Yield the files of a YOLO data set.

    Ultralytics requires `val`. With no `path`, it takes folders as relative to `data.yaml`.
    """
    number = {name: at for at, name in enumerate(labels)}
    names = "".join(f"  {at}: {json.dumps(x, ensure_ascii=False)}\n" for x, at in number.items())
    yield Entry("data.yaml", [f"train: images\nval: images\nnames:\n{names}".encode()])
    with spool() as questions:
        for example, (width, height) in sized(examples, counts):
            yield Entry(path := f"images/{example.content}", [example.picture], level=0)
            questions.write(json_line({"id": example.id, "file_name": path}))
            lines = []
            for mark in example.marks:
                w, h = mark["width"] / width, mark["height"] / height
                shares = mark["x"] / width + w / 2, mark["y"] / height + h / 2, w, h
                place = " ".join(f"{min(share, 1):.8f}" for share in shares)
                lines.append(f"{number[mark['label']]} {place}\n".encode())
            yield Entry(f"labels/{PurePosixPath(path).stem}.txt", lines)
        yield Entry(QUESTIONS, spooled(questions), is_huge=True)


def read(dataset: Dataset) -> Table | None:
    """Return the upload's YOLO boxes as a table, or None if it has none.

    A number after a box, which is a detector's confidence, is dropped.
    """
    texts = [x for x in dataset.ending(".txt") if PurePosixPath(x.name).name not in _NOT_BOXES]
    starts = {source: start_of(source).strip()[:99] for source in texts}
    files = [x for x in texts if _BOX.match(starts[x]) or not starts[x] or _LABELS.search(x.name)]
    if not any(_BOX.match(starts[source]) or _LABELS.search(source.name) for source in files):
        return None
    listed = _class_names(dataset)
    names = listed or {str(at): name for at, name in enumerate(dataset.marked.labels)}

    def drawn(counts: Counter[str]) -> Drawn:
        for source in files:
            with source.naming():
                stem = PurePosixPath(_LABELS.sub("images/", source.name)).with_suffix("")
                if not (picture := dataset.pictures.named(stem.name, str(stem))).size:
                    raise ValueError(
                        "Its boxes are shares of a picture that is missing or damaged."
                    )
            marks = []
            for row, line in enumerate("".join(dataset.text(source).blocks()).split("\n"), 1):
                with source.naming(row):
                    marks += [_mark(line.split(), names, picture.size)] if line.strip() else []
            if not listed:
                counts["Boxes whose class is taken as a place in the field's labels"] += len(marks)
            yield picture, marks

    return dataset.of_boxes("YOLO", drawn)


def _mark(parts: list[str], names: dict[str, str], size: Size) -> Mark:
    given = parts[:5] if len(parts) == 6 else parts
    number, x, y, w, h = numbers(given, 5, "A line, with a class and a box's centre and size,")
    if (name := names.get(f"{number:g}")) is None:
        raise ValueError(f"There is no class {number:g}. The {len(names)} classes count from 0.")
    if max(x, y, w, h) > 1.01:
        raise ValueError("A box's centre and size must be shares of the picture, from 0 to 1.")
    shares = x - w / 2, y - h / 2, x + w / 2, y + h / 2
    return box([share * side for share, side in zip(shares, size * 2, strict=True)], name, size)


def _class_names(dataset: Dataset) -> dict[str, str]:
    """Return each class's name by its number, if the upload lists them."""
    for source in dataset.ending(".yaml", ".yml"):
        source.check_size(limits.MB)
        try:  # This loader reads every value as text, so a class may be called `no`.
            settings = yaml.load("".join(dataset.text(source).blocks()), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            raise source.fault("This is not valid YAML.") from None
        names = settings.get("names") if isinstance(settings, dict) else None
        if isinstance(names, list | dict):
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            return {str(at): clean(name) for at, name in pairs if isinstance(name, str)}
    if listing := dataset.called("classes.txt", "obj.names"):
        lines = "".join(dataset.text(listing).blocks()).strip().split("\n")
        return {str(at): clean(line) for at, line in enumerate(lines)}
    return {}
