"""Rows as release 1.1.0 stored them come through the migrations, in a database of their own."""

import pytest
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor

RELEASED = [
    ("projects", "0019_round_targets"),
    ("exchange", "0004_imports_share_leases"),
    ("taxonomy", "0002_former_names"),
]


@pytest.fixture
def other_database(db, tmp_path):
    other = connections["other"] = connection.copy("other")
    if other.vendor == "sqlite":
        other.settings_dict["NAME"] = tmp_path / "old.sqlite3"
    else:
        other.settings_dict["OPTIONS"] = {"options": "-c search_path=released"}
        other.cursor().execute("DROP SCHEMA IF EXISTS released CASCADE; CREATE SCHEMA released")
    yield other
    other.close()
    del connections["other"]


def migrated(database, targets=None):
    """Return a function from a model's name to its rows."""
    executor = MigrationExecutor(database)
    leaves = [leaf for leaf in executor.loader.graph.leaf_nodes() if leaf[0] in dict(RELEASED)]
    apps = executor.migrate(targets or leaves).apps
    return lambda name: apps.get_model(name)._base_manager.using(database.alias)


def fill(rows):
    owner = rows("accounts.User").create(username="owner")
    project = rows("projects.Project").create(
        owner=owner, name="Old", budget=100, r_min=2, question_count=5, last_batch=1
    )
    label = {}
    for position, (key, names) in enumerate([("verdict", "keep remove"), ("why", "spam abuse")]):
        taxonomy = rows("taxonomy.Taxonomy").create()
        place = {"taxonomy": taxonomy, "lft": 0, "rght": 0, "tree_id": 0, "level": 0}
        label |= {n: rows("taxonomy.Label").create(name=n, **place).pk for n in names.split()}
        condition = {"field": "verdict", "value": label["remove"]} if position else None
        rows("projects.Field").create(
            project=project, key=key, position=position, taxonomy=taxonomy, shown_if=condition
        )
    keep, remove, spam = label["keep"], label["remove"], label["spam"]
    stored = [
        ("gold", {"verdict": remove}, None),
        ("gold", {"verdict": keep}, 7),
        ("overruled", {"verdict": keep, "why": spam}, 7),
        ("open", {"why": spam}, 7),
        ("withdrawn", None, None),
    ]
    worker = rows("projects.Worker").create(project=project, number=0, name="m", kind="model")
    for number, (role, known, reviewed) in enumerate(stored):
        facts = {"role": role, "last_reviewed": reviewed} | ({"known": known} if known else {})
        question = rows("projects.Question").create(
            project=project, number=number, name=f"q{number}", **facts
        )
        if number < 2:
            shares = [[[keep, 0.6], [remove, 0.4]], [[spam, 0.7], [label["abuse"], 0.3]]][number]
            answer = rows("projects.Answer").create(
                project=project, question=question, worker=worker, batch=1, distribution=shares
            )
    said = {"values": {"why": spam}, "confidence": 0.7, "distribution": shares}
    rows("exchange.Footprint").create(
        job=rows("exchange.Import").create(project=project),
        **{"batch": 1, "first_question": 0, "question_count": 0, "last_answer": 0, "columns": []},
        known=[[question.pk, {"role": "open", "known": {"why": spam}, "last_reviewed": 7}, {}]],
        answers=[[answer.pk, said, said | {"distribution": None}]],
    )
    return label


def test_decisions_and_distributions_come_through(other_database):
    label = fill(migrated(other_database, RELEASED))
    rows = migrated(other_database)
    keep, remove, spam, abuse = label.values()
    overrule = {"gold": False, "after": 7, "seen": True}
    questions = rows("projects.Question").order_by("number")
    assert list(questions.values_list("role", "is_open", "known", "decisions")) == [
        ("gold", True, {"verdict": remove}, {"verdict": {"gold": True, "after": 0, "seen": False}}),
        ("gold", False, {"verdict": keep}, {"verdict": overrule | {"gold": True}}),
        ("overruled", False, {"verdict": keep}, {"verdict": overrule}),
        ("open", True, {"why": spam}, {"why": overrule}),
        ("withdrawn", False, None, None),
    ]
    assert rows("projects.Project").get().shortfall == 4
    assert list(rows("projects.Event").order_by("pk").values_list("message", flat=True)) == [
        f'Dropped {{"why": {spam}}} from “q2”, of which that is not asked.',
        "A required field is unknown, so 1 question went back to the crowd.",
    ]
    why = {"why": [[spam, 0.7], [abuse, 0.3]]}
    assert list(rows("projects.Answer").order_by("pk").values_list("distribution", flat=True)) == [
        {"verdict": [[keep, 0.6], [remove, 0.4]]},
        why,
    ]
    footprint = rows("exchange.Footprint").get()
    assert footprint.known[0][1]["decisions"] == {"why": overrule}
    assert [said["distribution"] for said in footprint.answers[0][1:]] == [why, None]
