"""Sample data for each job. `files/README.md` says how it was made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "files"


@dataclass(frozen=True)
class Sample:
    name: str
    about: str
    #: The name of the template that it is meant for.
    template: str
    #: The files that a project is made from.
    files: tuple[str, ...]
    #: What the form for a new project starts with, beyond what the files show.
    initial: Mapping[str, Any] = field(default_factory=dict)
    #: Files that can be imported later.
    extras: tuple[str, ...] = ()

    @property
    def downloads(self) -> tuple[str, ...]:
        return self.files + self.extras

    def presets(self, template: str) -> dict[str, Any]:
        return {"name": self.name, **(self.initial if template == self.template else {})}


SAMPLES = {
    "messages": Sample(
        "Support messages",
        "600 messages to a shop, enough for a model to learn from.",
        "classify",
        ("messages.csv",),
        {
            "question": "What is this message about?",
            "instructions": "Choose the team that should answer. If a message is about two "
            "things, go by what the customer asks for.",
        },
        extras=("messages-answers.csv", "new-messages.csv"),
    ),
    "wildlife": Sample(
        "Plants and animals",
        "36 drawings, some of them small or blurred.",
        "classify",
        ("wildlife.zip",),
        {"question": "What is in the picture?", "labels": "Flower\nFruit\nInsect\nFish"},
    ),
    "recipes": Sample(
        "Recipes",
        "40 dishes, to be tagged with what they contain.",
        "tag",
        ("recipes.csv",),
        {"question": "What does it contain?", "learn": False, "r_min": 1},
    ),
    "reviews": Sample(
        "Campsite reviews",
        "30 reviews that have lost their stars.",
        "rate",
        ("reviews.csv",),
        {"question": "How good was the stay?", "learn": False, "r_min": 1},
    ),
    "responses": Sample(
        "Assistants' responses",
        "24 pairs of responses, from three invented assistants.",
        "compare",
        ("responses.csv",),
        {"instructions": "Prefer the response that is right, and then the clearer one."},
    ),
    "diary": Sample(
        "Garden diary",
        "25 entries that mention plants, pests and dates.",
        "spans",
        ("diary.csv",),
        {"question": "Mark each plant, pest and date", "labels": "Plant\nPest\nDate"},
    ),
    "meadow": Sample(
        "Insects in a meadow",
        "12 drawings, with up to four insects in each.",
        "boxes",
        ("meadow.zip",),
        {"question": "Draw a box round each insect", "labels": "Bee\nButterfly\nLadybird"},
    ),
    "suppliers": Sample(
        "Suppliers",
        "A list of 200 firms, in which many were typed twice.",
        "duplicates",
        ("suppliers.csv",),
    ),
    "shops": Sample(
        "Two shops",
        "Two catalogues that word the same products differently.",
        "link",
        ("first-shop.csv", "second-shop.csv"),
    ),
}
FILES = {name for sample in SAMPLES.values() for name in sample.downloads}
