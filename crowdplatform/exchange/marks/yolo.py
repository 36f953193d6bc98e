"""YOLO. A line is a class from 0, then a box's centre and size as shares of the picture."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from crowdplatform.exchange.marks.examples import (
    QUESTIONS,
    Example,
    json_line,
    sized,
    spool,
    spooled,
)
from crowdplatform.exchange.writers.archive import Entry


def write(
    examples: Iterable[Example], labels: Sequence[str], counts: Counter[str]
) -> Iterator[Entry]:
    """Ultralytics requires `val`. With no `path`, it takes folders as relative to `data.yaml`."""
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
