"""The image project: a taxonomy of three levels, and pictures from plain to nearly lost."""

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np

from crowdplatform.accounts.models import User
from crowdplatform.learning.encoders import pretrained
from crowdplatform.ops.demo import animals, plants
from crowdplatform.ops.demo.crowd import Truth
from crowdplatform.ops.demo.pictures import MEADOW, WATER, Drawing, picture
from crowdplatform.projects.fields import labels
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project
from taxonomy import examples
from taxonomy.building import NewLabel

PICTURES_A_LEAF = 8
INSTRUCTIONS = """\
Name the plant or animal in each picture.

Be **as specific as you are sure of**. Some pictures are small or blurred: if you can tell that it
is a fish but not which, choose *Fish*. That helps more than a guess.
"""
#: Each label's parent, description and synonyms.
TAXONOMY = {
    "Plant": ("", "A plant or any part of one.", []),
    "Flower": ("Plant", "Petals on a green stem.", ["bloom", "blossom"]),
    "Daisy": ("Flower", "Thin white petals around a small yellow centre.", ["marguerite"]),
    "Sunflower": ("Flower", "Yellow petals around a large brown centre.", ["helianthus"]),
    "Tulip": ("Flower", "A pink cup of petals, above two long leaves.", []),
    "Fruit": ("Plant", "Round and bright, with a leaf.", []),
    "Apple": ("Fruit", "Large and red, with a dip at the stalk.", []),
    "Cherry": ("Fruit", "Small and dark red, in a pair on long stalks.", []),
    "Orange": ("Fruit", "A ball with dimpled skin.", ["mandarin", "tangerine"]),
    "Animal": ("", "Anything that flies, crawls or swims.", ["creature"]),
    "Insect": ("Animal", "Has feelers, and is seen from above.", ["bug"]),
    "Bee": ("Insect", "Yellow and black stripes, and clear wings.", ["bumblebee", "honeybee"]),
    "Butterfly": ("Insect", "Four large blue wings.", []),
    "Ladybird": ("Insect", "A round red shell with black spots.", ["ladybug"]),
    "Fish": ("Animal", "Has fins, and is seen from the side.", []),
    "Angelfish": ("Fish", "Tall and silver, with dark bars.", []),
    "Clownfish": ("Fish", "Orange, with three white bands.", ["anemonefish"]),
    "Goldfish": ("Fish", "Plain orange, with a long flowing tail.", []),
}
DRAWINGS: dict[str, Drawing] = {
    "Daisy": plants.daisy,
    "Sunflower": plants.sunflower,
    "Tulip": plants.tulip,
    "Apple": plants.apple,
    "Cherry": plants.cherry,
    "Orange": plants.orange,
    "Bee": animals.bee,
    "Butterfly": animals.butterfly,
    "Ladybird": animals.ladybird,
    "Angelfish": animals.angelfish,
    "Clownfish": animals.clownfish,
    "Goldfish": animals.goldfish,
}


def create(owner: User, rng: np.random.Generator) -> Project:
    names = list(TAXONOMY)
    project = shorthand.create(
        owner,
        [
            NewLabel(name, names.index(parent) if parent else -1, description, synonyms)
            for name, (parent, description, synonyms) in TAXONOMY.items()
        ],
        name="Demo: plants and animals",
        instructions=INSTRUCTIONS,
        budget=Decimal(25),
        price=Decimal("0.05"),
        r_max=9,
        hit_size=8,
        learn=pretrained.is_installed(),
    )
    with ThreadPoolExecutor() as pool:  # Pillow lets go of the GIL.
        ready = list(pool.map(_example, DRAWINGS, rng.spawn(len(DRAWINGS))))
    with labels.editing_labels(
        project, project.main_field, owner, "Added an example of each label."
    ) as taxonomy:
        for leaf, example in zip(DRAWINGS, ready, strict=True):
            examples.attach(taxonomy, project.labels.find_id(leaf), [example])
    return project


def questions(rng: np.random.Generator) -> Iterator[tuple[str, bytes, Truth]]:
    """Yield each picture's file name, content and truth."""
    leaves = rng.permutation(list(DRAWINGS) * PICTURES_A_LEAF).tolist()
    difficulties = rng.random(len(leaves)).tolist()
    with ThreadPoolExecutor() as pool:
        pictures = list(pool.map(_draw, leaves, difficulties, rng.spawn(len(leaves))))
    for index, content in enumerate(pictures):
        yield f"picture-{index + 1:03}.jpg", content, Truth(leaves[index], difficulties[index])


def _example(leaf: str, rng: np.random.Generator) -> bytes:
    return examples.prepare(io.BytesIO(_draw(leaf, 0, rng)))


def _draw(leaf: str, difficulty: float, rng: np.random.Generator) -> bytes:
    backdrops = WATER if TAXONOMY[leaf][0] == "Fish" else MEADOW
    return picture(DRAWINGS[leaf], backdrops, difficulty, rng)
