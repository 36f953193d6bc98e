"""The matching project: which products do two shops both list?

Each shop words them in its own way, and many differ from another in only one detail.
"""

from dataclasses import astuple, dataclass, replace
from decimal import Decimal
from operator import ne

import numpy as np

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import adding
from crowdplatform.ops.demo.crowd import Truth
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Pair, Project, Question
from crowdplatform.projects.records import pairing

PRODUCTS = 200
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


def create(owner: User, rng: np.random.Generator) -> tuple[Project, dict[str, Truth]]:
    """Return the project with its records paired, and the truth of each question by its id."""
    project = shorthand.create(
        owner,
        name="Demo: matching products",
        match=Project.Match.BETWEEN.value,
        instructions=INSTRUCTIONS,
        budget=Decimal(6),
        price=Decimal("0.02"),
        stop_when_no_gain=False,
    )
    # The first shop lacks the last fifth of the products, and the second shop the first fifth.
    products, fifth = _products(rng), PRODUCTS // 5
    first, second = (
        products[:-fifth],
        [products[at] for at in rng.permutation(range(fifth, PRODUCTS))],
    )
    rows = [(f"a{n:03}", each.in_first_shop(), "left") for n, each in enumerate(first, 1)]
    rows += [(f"b{n:03}", each.in_second_shop(), "right") for n, each in enumerate(second, 1)]
    adding.add_records(project, owner, [(name, {"title": text}, side) for name, text, side in rows])
    pairing.run(project.pk)
    project.refresh_from_db()

    listed = first + second
    names = dict(Question.objects.of(project).values_list("number", "name"))
    pairs = Pair.objects.filter(project=project).values_list("number", "left", "right")
    return project, {names[n]: _truth(listed[left], listed[right]) for n, left, right in pairs}


def _products(rng: np.random.Generator) -> list[Product]:
    """Return distinct products in a random order. One in three has a near twin."""
    products: dict[Product, None] = {}
    while len(products) < PRODUCTS:
        products[product := _any_product(rng)] = None
        twins = [
            replace(product, model=product.model + 10),
            replace(product, size=1 - product.size),
            replace(product, colour=(product.colour + 1) % len(COLOURS)),
        ]
        if rng.random() < 1 / 3:
            products[twins[rng.integers(len(twins))]] = None
    made = list(products)
    return [made[at] for at in rng.permutation(PRODUCTS)]


def _truth(one: Product, other: Product) -> Truth:
    differences = sum(map(ne, astuple(one), astuple(other)))
    if not differences:
        return Truth("same", 0.45)
    return Truth("different", 0.7 if differences == 1 else 0.1)


def _any_product(rng: np.random.Generator) -> Product:
    ends = [len(MAKES), len(SIZES), 70, 2, len(COLOURS)]
    make, kind, model, size, colour = rng.integers(ends).tolist()
    return Product(MAKES[make], list(SIZES)[kind], 100 + 10 * model, size, colour)
