"""Tables whose true clusters are known: public ones, and simulated ones with typos and blanks.

The simulated names are random syllables or characters, of which a few are common and most rare.
"""

import csv
import itertools
import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Row = dict[str, str]


class Tables(NamedTuple):
    left: dict[str, Row]
    right: dict[str, Row] | None
    truth: dict[str, object]


def public(folder: Path) -> Tables:
    """Read `truth.csv`, and either `records.csv` or `left.csv` and `right.csv`."""

    def read(name: str, key: str) -> dict[str, Row]:
        with (folder / name).open(encoding="utf-8") as file:
            return {row.pop(key): row for row in csv.DictReader(file)}

    truth = {name: row["truth"] for name, row in read("truth.csv", "item").items()}
    if (folder / "records.csv").exists():
        return Tables(read("records.csv", "id"), None, truth)
    return Tables(read("left.csv", "id"), read("right.csv", "id"), truth)


LATIN = [a + b for a in "bcdfghjklmnprstvwz" for b in "aeiou"] + list("nrlst")
CYRILLIC = [a + b for a in "бвгджзклмнпрстфхчш" for b in "аеиоуя"] + list("нрлсв")
CHINESE = [chr(0x4E00 + 7 * n) for n in range(1500)]


class World:
    """It makes up things, and writes them down carelessly."""

    def __init__(self, seed: int, syllables: list[str] = LATIN, noise: float = 1.0) -> None:
        self.rng, self.syllables, self.noise = random.Random(seed), syllables, noise
        self.letters = sorted(set("".join(syllables)))
        self._lists: dict[str, tuple[list[str], list[float]]] = {}
        self.last: Row = {}

    def word(self, kind: str, size: int, length: tuple[int, int] = (2, 4)) -> str:
        """Return one of `size` words, by Zipf's law."""
        if kind not in self._lists:
            parts = (self.rng.randint(*length) for _ in range(size))
            words = ["".join(self.rng.choices(self.syllables, k=k)).title() for k in parts]
            self._lists[kind] = words, list(itertools.accumulate(1 / (n + 8) for n in range(size)))
        words, weights = self._lists[kind]
        return self.rng.choices(words, cum_weights=weights)[0]

    def digits(self, count: int) -> str:
        return f"{self.rng.randrange(10**count):0{count}}"

    def happens(self, chance: float) -> bool:
        return self.rng.random() < chance * self.noise

    def mistyped(self, text: str, chance: float) -> str:
        while len(text) > 1 and self.happens(chance):
            at = self.rng.randrange(len(text) - 1)
            new = self.rng.choice("0123456789" if text[at].isdigit() else self.letters)
            swapped = text[at + 1] + text[at]
            edit = self.rng.choice([new + text[at + 1], text[at + 1], swapped, new + swapped[::-1]])
            text = text[:at] + edit + text[at + 2 :]
        return text

    def copied(self, row: Row, typos: float = 0.15, blanks: float = 0.08) -> Row:
        return {k: "" if self.happens(blanks) else self.mistyped(v, typos) for k, v in row.items()}


def person(world: World) -> Callable[[], Row]:
    """A quarter of the people live with the one before, and have the same surname."""
    rng = world.rng

    def home() -> Row:
        street = (
            f"{rng.randint(1, 300)} {world.word('street', 20_000)} {world.word('way', 6, (1, 2))}"
        )
        return {"street": street, "city": world.word("city", 2_000)}

    if not world.last or rng.random() > 0.25:
        world.last = {"surname": world.word("surname", 50_000)} | home()
    born = f"{rng.randint(1940, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    true = {"given": world.word("given", 3_000, (2, 3)), "born": born} | world.last

    def written() -> Row:
        row = true | (home() if world.happens(0.05) else {})
        if world.happens(0.05):
            row["given"] = row["given"][0] + "."
        if world.happens(0.02):
            row["given"], row["surname"] = row["surname"], row["given"]
        return world.copied(row)

    return written


def address(world: World) -> Callable[[], Row]:
    """One line of text. Half the addresses are in the street of the one before."""
    rng = world.rng
    if not world.last or rng.random() > 0.5:
        names = world.word("street", 3_000), world.word("city", 100), world.digits(5)
        world.last = dict(zip(("street", "city", "code"), names, strict=True))
        world.last["way"] = rng.choice(["Street", "Road", "Avenue", "Lane"])
    place, number = world.last, str(rng.randint(1, 900))

    def written() -> Row:
        way = place["way"][:2] + "." if world.happens(0.4) else place["way"]
        parts = world.copied({"city": place["city"], "code": place["code"]}, 0.1, 0.2)
        line = f"{number} {world.mistyped(place['street'], 0.25)} {way}, {' '.join(parts.values())}"
        return {"address": line.upper() if world.happens(0.3) else line}

    return written


def company(world: World) -> Callable[[], Row]:
    """Chinese, with no spaces. A name may lose its city or its legal form."""
    city, trade = world.word("city", 60, (2, 2)), world.word("trade", 80, (2, 2))
    own, form = world.word("own", 20_000, (2, 3)), world.word("form", 3, (4, 4))
    road = f"{world.word('road', 800, (2, 3))}路{world.rng.randint(1, 500)}号"
    phone, capital = world.digits(8), world.rng.lognormvariate(6, 1.5)

    def written() -> Row:
        name = city * (not world.happens(0.3)) + own + trade + form * (not world.happens(0.3))
        row = world.copied({"地址": city + road, "电话": phone}, blanks=0.3)
        amount = "" if world.happens(0.3) else f"{capital * world.rng.uniform(0.95, 1.05):.1f}"
        return {"名称": world.mistyped(name, 0.2), "资本": amount} | row

    return written


def one_table(world: World, thing: Callable, size: int, again: float) -> Tables:
    """Each record is followed by another of the same thing with the chance `again`."""
    rows, truth, write = [], [], None
    while len(rows) < size:
        is_new = write is None or world.rng.random() >= again
        write = thing(world) if is_new else write
        truth.append(len(rows) if is_new else truth[-1])
        rows.append(write())
    order = world.rng.sample(range(size), size)
    return Tables({str(n): rows[n] for n in order}, None, {str(n): truth[n] for n in order})


def two_tables(
    world: World, thing: Callable, size: int, overlap: float, again: tuple[float, float] = (0, 0)
) -> Tables:
    """The share `overlap` of the things is in both. The second names its columns differently."""
    sides, truth = ([], []), {}
    for number in range(size):
        write = thing(world)
        for side in (0, 1) if world.rng.random() < overlap else [world.rng.randrange(2)]:
            while True:
                row = {name[::-1] if side else name: cell for name, cell in write().items()}
                truth[name := f"{'lr'[side]}{len(truth)}"] = number
                sides[side].append((name, row))
                if world.rng.random() >= again[side]:
                    break
    return Tables(*(dict(world.rng.sample(rows, len(rows))) for rows in sides), truth)


SIMULATED: dict[str, Callable[[], Tables]] = {
    "people": lambda: one_table(World(1), person, 3000, 0.4),
    "people, few duplicates": lambda: one_table(World(2), person, 3000, 0.05),
    "people, large clusters": lambda: one_table(World(3), person, 1500, 0.92),
    "people, very careless": lambda: one_table(World(4, noise=2), person, 3000, 0.4),
    "addresses": lambda: one_table(World(5), address, 3000, 0.4),
    "companies in Chinese": lambda: one_table(World(6, CHINESE), company, 3000, 0.4),
    "people in Cyrillic, linked": lambda: two_tables(World(7, CYRILLIC), person, 2000, 0.5),
    "addresses, linked": lambda: two_tables(World(8), address, 2000, 0.2),
    "people, linked to many": lambda: two_tables(World(9), person, 1200, 0.8, (0, 0.5)),
    "addresses, many to many": lambda: two_tables(World(10), address, 1200, 0.8, (0.3, 0.3)),
}
