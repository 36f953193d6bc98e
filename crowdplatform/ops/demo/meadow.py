"""The project of boxes: finding the insects in pictures of a meadow."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from crowdplatform.accounts.models import User
from crowdplatform.ops.demo import animals, pictures, plants
from crowdplatform.ops.demo.crowd import Marks, Truth
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project
from taxonomy.building import NewLabel

INSTRUCTIONS = "Draw a tight box round each insect, with its wings and feelers. Leave the flowers."
INSECTS = {"Bee": animals.bee, "Butterfly": animals.butterfly, "Ladybird": animals.ladybird}
FLOWERS = [plants.daisy, plants.tulip, plants.sunflower]
PICTURES = 20


@dataclass(frozen=True)
class Boxes(Marks):
    def misplaced(
        self, mark: dict[str, Any], skill: float, rng: np.random.Generator
    ) -> dict[str, Any]:
        """Return the box with each edge a little off, and further for a careless worker."""
        corner, size = np.array([[mark["x"], mark["y"]], [mark["width"], mark["height"]]])
        edges = rng.normal([corner, corner + size], size * (0.12 - 0.1 * skill))
        (left, top), (right, bottom) = np.clip(edges, 0, pictures.SIZE).round().tolist()
        return mark | {"x": left, "y": top, "width": right - left, "height": bottom - top}


def create(owner: User) -> Project:
    field = {"key": "marks", "kind": "boxes", "title": "Insects", "column": "image"}
    return setup.create(
        owner,
        [field | {"labels": [NewLabel(name) for name in INSECTS]}],
        name="Demo: finding insects",
        instructions=INSTRUCTIONS,
        budget=Decimal(12),
        price=Decimal("0.1"),
        r_min=1,
        r_max=7,
        hit_size=5,
        learn=False,
    )


def questions(rng: np.random.Generator) -> Iterator[tuple[str, bytes, Truth]]:
    """Yield each picture's file name, content and truth. One in ten has no insect."""
    for number in range(1, PICTURES + 1):
        names = rng.choice(list(INSECTS), rng.integers(1, 5) if number % 10 else 0).tolist()
        flowers = [FLOWERS[each] for each in rng.integers(len(FLOWERS), size=2)]
        content, boxes = pictures.group([*map(INSECTS.__getitem__, names), *flowers], rng)
        marks = [box | {"label": name} for name, box in zip(names, boxes, strict=False)]
        yield f"meadow-{number:03}.jpg", content, Boxes("", 0.3 if number <= 3 else 0.7, marks)
