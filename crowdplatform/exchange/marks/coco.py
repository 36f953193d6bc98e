"""COCO. A box is x, y, width and height in pixels from the top left, as ours is."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import PurePosixPath
from typing import IO, Any

from crowdplatform.exchange.marks.boxes import box, numbers
from crowdplatform.exchange.marks.datasets import Dataset, Drawn, start_of
from crowdplatform.exchange.marks.examples import Example, spool, spooled
from crowdplatform.exchange.marks.pictures import frame
from crowdplatform.exchange.readers.tables.cells import as_cell, objects, quoted
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.writers.archive import Entry

_KEYS = ("x", "y", "width", "height")
_START = re.compile(r'\s*\{.*?"(images|annotations|categories)"\s*:\s*\[', re.DOTALL)


def write(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    """Yield the files of a COCO data set.

    The JSON is ASCII, since pycocotools opens it in the locale's encoding.
    """
    category, ids = {name: at for at, name in enumerate(labels, 1)}, count(1)
    with spool() as images, spool() as boxes:
        for example in examples:
            image = {"id": example.number, "question": example.id}
            if example.size:
                yield Entry(path := f"images/{example.content}", [example.picture], level=0)
                image |= {"file_name": path, "width": example.size[0], "height": example.size[1]}
            else:
                counts["Pictures that are at a URL, and so have no file and no size"] += 1
                image |= {"file_name": example.content, "coco_url": example.content}
            _append(images, image)
            for mark in example.marks:
                box = {"id": next(ids), "image_id": example.number}
                box |= {"category_id": category[mark["label"]], "iscrowd": 0}
                shape = {"bbox": [mark[key] for key in _KEYS], "segmentation": []}
                area = round(mark["width"] * mark["height"], 4)
                _append(boxes, box | shape | {"area": area, "score": mark.get("confidence", 1)})
        categories = [{"id": at, "name": name} for name, at in category.items()]
        start = f'{{"info": {{}}, "licenses": [], "categories": {json.dumps(categories)},\n'
        parts = [f'{start}"images": [\n'.encode()], spooled(images), [b'\n], "annotations": [\n']
        yield Entry("annotations.json", chain(*parts, spooled(boxes), [b"\n]}\n"]), is_huge=True)


def _append(array: IO[bytes], item: object) -> None:
    array.write(b",\n" * bool(array.tell()) + json.dumps(item).encode())


def read(dataset: Dataset) -> Table | None:
    """Return the upload's COCO boxes as a table, or None if it has none.

    The parts of a data set, such as train and test, are read together.
    """
    files = [source for source in dataset.ending(".json") if _START.match(start_of(source))]
    parts = [(source, whole) for source in files if (whole := _load(source, dataset))]

    def drawn(counts: Counter[str]) -> Drawn:
        for source, whole in parts:
            yield from _drawn(source, whole, dataset, counts)

    return dataset.of_boxes("COCO", drawn) if parts else None


def _load(source: Source, dataset: Dataset) -> dict[str, Any] | None:
    """Parse a COCO file.

    Outlines make up most of a large file, so they are dropped while it is parsed.
    """
    with dataset.text(source).open() as file:
        try:
            whole = json.load(file, object_hook=lambda each: each | {"segmentation": None})
        except json.JSONDecodeError as error:
            if error.msg == "Extra data":  # It is JSON Lines.
                return None
            raise source.fault(f"Line {error.lineno} is not valid JSON: {error.msg}.") from None
        except (RecursionError, ValueError):
            raise source.fault("A record is nested too deeply, or too long.") from None
    return whole if objects(whole.get("images")) and "categories" in whole else None


def _drawn(source: Source, whole: dict[str, Any], dataset: Dataset, counts: Counter[str]) -> Drawn:
    names = {as_cell(x.get("id")): as_cell(x.get("name")) for x in objects(whole["categories"])}
    on_image = defaultdict(list)
    for each in objects(whole.get("annotations")):
        on_image[as_cell(each.get("image_id"))].append(each)
    for row, image in enumerate(objects(whole["images"]), 1):
        name, marks = as_cell(image.get("file_name")), []
        with source.naming(row, f"In {quoted(name)}: "):
            beside = str(PurePosixPath(source.name).parent / name) if "://" not in name else name
            picture = dataset.pictures.named(name, beside, as_cell(image.get("coco_url")))
            stated = [image.get("width") or 0, image.get("height") or 0]
            size = frame(picture, *numbers(stated, 2, "Its width and height"))
            for each in on_image.pop(as_cell(image.get("id")), ()):
                if each.get("iscrowd"):
                    counts["Boxes around a crowd of objects (iscrowd), left out"] += 1
                    continue
                x, y, width, height = numbers(each.get("bbox"), 4, "A bbox")
                if (category := as_cell(each.get("category_id"))) not in names:
                    raise ValueError(f"The category {quoted(category)} is not listed.")
                marks.append(box((x, y, x + width, y + height), names[category], size))
        yield picture._replace(question=as_cell(image.get("question")) or picture.question), marks
    for unlisted in on_image:
        raise source.fault(f"A box is on the image {quoted(unlisted)}, which is not listed.")
