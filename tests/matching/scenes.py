"""Small tables of invented shops with known duplicates, and matching projects that hold them."""

import csv
import io
import random

from crowdplatform.exchange.importing import adding
from crowdplatform.projects.lifecycle import setup, shorthand
from crowdplatform.projects.models import Project, Record
from crowdplatform.projects.records import pairing
from crowdplatform.results.matching.grouping import Grouping

SYLLABLES = ["bra", "mel", "tor", "vin", "quo", "zan", "dil", "fen", "kru", "osh", "ply", "wex"]
TRADES = ["Bakery", "Books", "Cycles", "Florist", "Garage", "Tailors"]


def shops(count, seed=0):
    """Two rows for each shop: as a register has it, and as somebody typed it."""
    rng = random.Random(seed)

    def word():
        return "".join(rng.sample(SYLLABLES, 3)).title()

    for _ in range(count):
        name, trade, street = word(), rng.choice(TRADES), f"{rng.randrange(1, 200)} {word()}"
        yield (
            {"name": f"{name} {trade}", "address": f"{street} Street"},
            {"name": f"{name.upper()} {trade} Ltd", "address": f"{street} St"},
        )


def rows(count=12, *, between=False, alone=3, first=0):
    """The API's records. `a7` and `b7` are one shop, and the last few shops have no `b`."""
    made = []
    for n, (a, b) in list(enumerate(shops(first + count)))[first:]:
        made.append({"id": f"a{n}", "data": a, "side": "left" if between else None})
        if n < first + count - alone:
            made.append({"id": f"b{n}", "data": b, "side": "right" if between else None})
    return made


def add(project, records):
    given = [(row["id"], row["data"], row.get("side") or "") for row in records]
    adding.add_records(project, project.owner, given)
    project.refresh_from_db()


def project(owner, records=None, *, match="within", start=True, **settings):
    made = shorthand.create(owner, **{"name": "Shops", "budget": 100, "match": match} | settings)
    if records := rows(between=match == "between") if records is None else records:
        add(made, records)
    return setup.start(made, owner) if start else made


def inns(owner):
    """The least that has a pair: a draft with three records."""
    names = {"a": "Old Oak Inn", "b": "The Old Oak Inn", "c": "Oakfield Inn"}
    records = [{"id": id, "data": {"name": name}} for id, name in names.items()]
    return pairing.catch_up(project(owner, records, start=False))


def fresh(project):
    return Project.objects.get(pk=project.pk)


def record(project, name):
    return Record.objects.get(project=project, name=name)


def clusters(project):
    """The sets of two or more ids that are in one cluster."""
    grouping = Grouping.of(fresh(project))
    found = Record.objects.of(grouping.project).values_list("name", "number")
    return grouped((name, grouping.cluster[number]) for name, number in found)


def grouped(named):
    groups = {}
    for name, cluster in named:
        groups.setdefault(cluster, set()).add(name)
    return {frozenset(group) for group in groups.values() if len(group) > 1}


def true_clusters(numbers=range(9)):
    return {frozenset({f"a{n}", f"b{n}"}) for n in numbers}


def truth(data):
    """What a careful worker says of a question."""
    left, right = (data[f"{side}.address"].split()[:2] for side in ("left", "right"))
    return "same" if left == right else "different"


def as_csv(records, id="id"):
    text = io.StringIO()
    writer = csv.DictWriter(text, [id, *records[0]["data"]])
    writer.writeheader()
    writer.writerows({id: row["id"]} | row["data"] for row in records)
    return text.getvalue()
