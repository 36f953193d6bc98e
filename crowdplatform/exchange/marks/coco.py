"""COCO. A box is x, y, width and height in pixels from the top left, as ours is."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import IO

from crowdplatform.exchange.marks.examples import Example, spool, spooled
from crowdplatform.exchange.writers.archive import Entry

KEYS = ("x", "y", "width", "height")


def write(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    """The JSON is ASCII, since pycocotools opens it in the locale's encoding."""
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
                shape = {"bbox": [mark[key] for key in KEYS], "segmentation": []}
                area = round(mark["width"] * mark["height"], 4)
                _append(boxes, box | shape | {"area": area, "score": mark.get("confidence", 1)})
        categories = [{"id": at, "name": name} for name, at in category.items()]
        start = f'{{"info": {{}}, "licenses": [], "categories": {json.dumps(categories)},\n'
        parts = [f'{start}"images": [\n'.encode()], spooled(images), [b'\n], "annotations": [\n']
        yield Entry("annotations.json", chain(*parts, spooled(boxes), [b"\n]}\n"]), is_huge=True)


def _append(array: IO[bytes], item: object) -> None:
    array.write(b",\n" * bool(array.tell()) + json.dumps(item).encode())
