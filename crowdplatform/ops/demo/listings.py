"""The text project: do two shops list the same product? Few do, so it is scored by F-score.

It learns from the listings, and so has results for the many pairs that nobody was asked about.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from crowdplatform.accounts.models import User
from crowdplatform.ops.demo.crowd import Truth
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project
from taxonomy.building import NewLabel

PAIRS = 400
SAME, DIFFERENT = "Same", "Different"
INSTRUCTIONS = """\
Two shops describe what they sell in their own words. Is it the **same product**?

- The make, the model, the size and the colour must all agree.
- Wording and units may differ: 1 TB is 1000 GB, and charcoal is dark grey.
"""
# Invented makes. Each pair below is one thing, as the first shop and the second put it.
MAKES = ["Alderwick", "Brimholt", "Corvane", "Dunmarrow", "Elstrana", "Fennlow"]
COLOURS = [("charcoal", "dark grey"), ("ivory", "off-white"), ("navy", "dark blue"), ("red", "red")]
SIZES = {
    ("electric kettle", "cordless kettle"): [("1.7 L", "1700 ml"), ("1.2 L", "1200 ml")],
    ("portable SSD", "external solid-state drive"): [("1 TB", "1000 GB"), ("2 TB", "2000 GB")],
    ("frying pan", "non-stick skillet"): [("24 cm", "240 mm"), ("28 cm", "280 mm")],
    ("rucksack", "hiking backpack"): [("30 L", "thirty litres"), ("40 L", "forty litres")],
    ("USB-C cable", "Type-C charging lead"): [("1 m", "100 cm"), ("2 m", "200 cm")],
    ("power bank", "battery pack"): [("10,000 mAh", "10 Ah"), ("20,000 mAh", "20 Ah")],
}


@dataclass(frozen=True)
class Product:
    make: str
    kind: tuple[str, str]
    model: int
    size: int
    colour: int

    def in_first_shop(self) -> str:
        size, colour = SIZES[self.kind][self.size][0], COLOURS[self.colour][0]
        return f"{self.make} {self.make[0]}X-{self.model} {self.kind[0]}, {size}, {colour}"

    def in_second_shop(self) -> str:
        size, colour = SIZES[self.kind][self.size][1], COLOURS[self.colour][1]
        title = f"{colour.capitalize()} {self.kind[1]} by {self.make.upper()}"
        return f"{title} ({size}), model {self.make[0]}X{self.model}"


def create(owner: User) -> Project:
    return shorthand.create(
        owner,
        [
            NewLabel(SAME, description="One product, however it is worded."),
            NewLabel(DIFFERENT, description="The make, model, size or colour differs."),
        ],
        name="Demo: matching products",
        instructions=INSTRUCTIONS,
        metric="fscore",
        target_label=SAME,
        budget=Decimal(12),
        price=Decimal("0.02"),
        r_max=9,
        learn=True,
    )


def questions(rng: np.random.Generator) -> Iterator[tuple[dict[str, str], Truth]]:
    """Yield each pair's columns and truth."""
    for _ in range(PAIRS):
        first = _any_product(rng)
        second, truth = [
            (first, Truth(SAME, 0.45)),
            (replace(first, model=first.model + 10), Truth(DIFFERENT, 0.85)),
            (replace(first, size=1 - first.size), Truth(DIFFERENT, 0.7)),
            (replace(first, colour=(first.colour + 1) % len(COLOURS)), Truth(DIFFERENT, 0.5)),
            (replace(_any_product(rng), model=first.model + 101), Truth(DIFFERENT, 0.1)),
        ][rng.choice(5, p=[0.25, 0.1, 0.02, 0.02, 0.61])]
        yield {"First shop": first.in_first_shop(), "Second shop": second.in_second_shop()}, truth


def _any_product(rng: np.random.Generator) -> Product:
    ends = [len(MAKES), len(SIZES), 70, 2, len(COLOURS)]
    make, kind, model, size, colour = rng.integers(ends).tolist()
    return Product(MAKES[make], list(SIZES)[kind], 100 + 10 * model, size, colour)
