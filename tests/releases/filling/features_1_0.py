"""The features of release 1.0.0."""

import io
import random

from PIL import Image

from benchmarks.clients import Visitor
from benchmarks.servers import wait_for
from tests.releases.filling.steps import enrol, submit, take

BREEDS = ["Beagle", "Whippet", "Pug"]
TAXONOMY = [*(f"Animal > Dog > {breed}" for breed in BREEDS), "Animal > Hound", "Plant > Fern"]


def fill(requester, filled):
    _dogs(requester, filled)
    _reviews(requester, filled)
    filled.create(requester, {"name": "Draft", "labels": ["a", "b"], "budget": 5})
    invitation = requester.post(f"{filled.route('Dogs')}invitations/", {"for_panel": True})
    filled.given["invitation"] = invitation["url"].removeprefix(requester.url)


def check(requester, filled):
    reviews = filled.route("Reviews")
    audit = wait_for(lambda: requester.get(f"{reviews}summary/")["audit"], "a refit")
    assert audit["size"] == 10
    results = {row["question"]: row for row in requester.get(f"{reviews}results/")["results"]}
    assert (results["r4"]["label"], results["r4"]["confidence"]) == ("good", 1)
    right = [row["label"] == "bad" for name, row in results.items() if int(name[1:]) % 3]
    assert sum(right) >= 15  # Of 20, two of which the requester made `good`.
    link = f"{requester.url}{filled.given['invitation']}?PROLIFIC_PID=abc123"
    assert "Dogs" in Visitor().open(link).text


def _dogs(requester, filled):
    """Pictures and a taxonomy, in BTSK's rounds, with merged and retired labels."""
    settings = {"name": "Dogs", "labels": TAXONOMY, "budget": 100, "hit_size": 4}
    settings |= {"metric": "coherence", "policy": "qf", "method": "mwk-plus", "r_min": 2}
    project, route = filled.create(requester, settings | {"ask_confidence": True})
    files = [("files", (f"{number}.png", _picture(number))) for number in range(8)]
    job = requester.send("POST", f"{route}imports/", files=files).json()["id"]
    wait_for(lambda: requester.get(f"{route}imports/{job}/")["state"] == "done", "the import")
    ids = {label["name"]: label["id"] for label in requester.get(f"{route}labels/")["results"]}
    example = {"file": ("pug.png", _picture(9))}
    requester.send("POST", f"{route}labels/{ids['Pug']}/examples/", files=example)
    requester.post(f"{route}start/")

    team = [enrol(requester, route, f"simulated-{number}") for number in range(4)]
    for worker, label in zip(team, ["Hound", "Beagle"], strict=False):
        for _ in range(2):
            _submit(worker, take(worker, project), lambda _, label=label: label, confidence=0.8)
    _submit(team[2], take(team[2], project), lambda _: "Fern", confidence=0.2)
    requester.post(f"{route}labels/{ids['Hound']}/merge/", {"into": "Whippet"})
    requester.send("PATCH", f"{route}labels/{ids['Fern']}/", json={"retired": True})
    filled.leave_a_hit_open(team[3], project, label="Pug")


def _reviews(requester, filled):
    """Text, for F-score, with a quiz, gold, imports, decisions, an audit and payouts."""
    truth = {f"r{number}": "bad" if number % 3 else "good" for number in range(30)}
    settings = {"name": "Reviews", "labels": ["good", "bad"], "budget": "20.50", "price": "0.0125"}
    settings |= {"metric": "fscore", "target_label": "good", "hit_size": 10, "r_max": 6}
    project, route = filled.create(requester, settings)
    rows = [
        {"id": name, "data": {"text": f"=é {name} {label}", "shop": "north"}}
        for name, label in truth.items()
    ]
    requester.post(f"{route}questions/?hidden=shop", rows)
    gold = [{"question": name, "label": truth[name]} for name in ("r0", "r1", "r2", "r3")]
    requester.post(f"{route}gold/", gold)
    requester.send("PATCH", route, json={"quiz_size": 2, "quiz_pass_mark": 0})
    said = [{"question": name, "label": label} for name, label in truth.items()]
    requester.post(f"{route}answers/", [row | {"worker": "old-tool"} for row in said[10:]])
    requester.post(f"{route}predictions/", [row | {"confidence": 0.9} for row in said])
    requester.post(f"{route}start/")

    chance = random.Random(0)

    def mostly_right(data):
        return data["text"].split()[-1] if chance.random() < 0.8 else "good"

    team = [enrol(requester, route, f"simulated-{number}") for number in range(4)]
    for worker in team:
        for _ in range(3):
            _submit(worker, take(worker, project), mostly_right)
        if worker is team[1]:
            requester.post(f"{route}payouts/", {"key": "week-1"})
    _submit(team[0], take(team[0], project), lambda _: None, flagged=True, note="Cut short")

    workers = {row["name"]: row["id"] for row in requester.get(f"{route}workers/")["results"]}
    requester.send("PATCH", f"{route}workers/{workers['simulated-1']}/", json={"blocked": True})
    requester.send("PATCH", f"{route}workers/{workers['simulated-2']}/", json={"left_out": True})
    for name, role in {"r4": "overruled", "r5": "gold", "r6": "withdrawn"}.items():
        requester.send("PATCH", f"{route}questions/{name}/", json={"role": role, "label": "good"})
    requester.post(f"{route}audit/", {"size": 14})
    _submit(
        requester, requester.post(f"{route}audit/hits/")["hit"], lambda d: d["text"].split()[-1]
    )
    requester.send("PATCH", route, json={"decline_workers": False})
    filled.leave_a_hit_open(team[3], project, label="bad")


def _submit(worker, hit, label_for, **more):
    submit(worker, hit, lambda data: {"label": label_for(data), **more})


def _picture(number):
    file = io.BytesIO()
    Image.new("RGB", (24, 16), (25 * number, 90, 160)).save(file, "PNG")
    return file.getvalue()
