"""The project of spans: plants, pests and dates in the entries of an invented garden diary."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from crowdplatform.accounts.models import User
from crowdplatform.ops.demo.crowd import Marks, Truth
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project
from taxonomy.building import NewLabel

INSTRUCTIONS = "Mark each plant, pest and date. Take in the whole name, as in *runner beans*."
WORDS = {
    "Plant": ["runner beans", "tomatoes", "sweet peas", "red cabbages", "dahlias", "leeks"],
    "Pest": ["aphids", "slugs", "vine weevils", "wood pigeons", "flea beetles"],
    "Date": ["early June", "last Tuesday", "3 May", "late summer", "Easter Monday"],
}
#: Each with its difficulty.
ENTRIES = [
    ("Sowed the {Plant} just after {Date} 🌱 No sign of {Pest} so far.", 0.3),
    ("By {Date} the {Pest} had stripped the {Plant}, but they left the {Plant} alone.", 0.6),
    ("Netted the {Plant} against {Pest}. I should have done it before {Date}.", 0.6),
    ("The {Plant} and the {Plant} share a bed, where {Pest} have hidden since {Date}.", 0.8),
    ("Rain all day, so I stayed in and read about {Plant}.", 0.6),
    ("Picked {Pest} and {Pest} off the {Plant} by torchlight.", 0.7),
]
EACH = 4


@dataclass(frozen=True)
class Spans(Marks):
    text: str

    def misplaced(
        self, mark: dict[str, Any], skill: float, rng: np.random.Generator
    ) -> dict[str, Any]:
        """Return the span as a simulated worker marks it.

        A careless worker leaves out the first word of a longer name.
        """
        gap = self.text.find(" ", mark["start"], mark["end"])
        return mark | {"start": gap + 1} if gap > 0 and rng.random() > 0.4 + 0.6 * skill else mark


def create(owner: User) -> Project:
    field = {"key": "marks", "kind": "spans", "title": "Mentions", "column": "Entry"}
    return setup.create(
        owner,
        [field | {"labels": [NewLabel(name) for name in WORDS]}],
        name="Demo: marking a garden diary",
        instructions=INSTRUCTIONS,
        budget=Decimal(12),
        price=Decimal("0.08"),
        r_min=1,
        r_max=7,
        hit_size=6,
        learn=False,
    )


def questions(rng: np.random.Generator) -> Iterator[tuple[dict[str, str], Truth]]:
    """Yield each entry's columns and truth."""
    for pattern, difficulty in [*ENTRIES * EACH, ("Mended the gate and oiled the shears.", 0.6)]:
        unused = {label: rng.permutation(words).tolist() for label, words in WORDS.items()}
        text, marks = "", []
        for piece in re.split("[{}]", pattern):
            words = unused[piece].pop() if piece in unused else piece
            if piece in unused:
                marks.append({"start": len(text), "end": len(text + words), "label": piece})
            text += words
        yield {"Entry": text}, Spans("", difficulty, marks, text)
