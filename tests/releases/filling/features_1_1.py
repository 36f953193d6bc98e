"""What release 1.1.0 added: fields, settling, webhooks, panels, consent, review and learning."""

import io
from decimal import Decimal

import numpy as np

from benchmarks.clients import Api, Visitor
from benchmarks.servers import wait_for
from tests.releases.filling.steps import enrol, submit, take

MODERATION = [
    {"key": "verdict", "kind": "choice", "labels": ["keep", "remove"], "title": "Keep it?"},
    {"key": "reasons", "kind": "multi", "labels": ["spam", "abuse"], "weight": 2},
    {
        **{"key": "severity", "kind": "rating", "min": 1, "max": 5, "max_text": "Worst"},
        "shown_if": {"field": "verdict", "value": "remove"},
    },
    {"key": "comment", "kind": "text", "required": False, "max_length": 50},
]
KEPT = {"verdict": "keep", "reasons": []}
REMOVED = {"verdict": "remove", "reasons": ["spam", "abuse"], "severity": 4, "comment": "=é 猫"}
PARTICIPANT = "?PROLIFIC_PID=p1&STUDY_ID=study1&SESSION_ID=session1"


def fill(requester, filled):
    for add in (_moderation, _comparisons, _pipeline, _panel):
        add(requester, filled)


def check(requester, filled):
    moderation = filled.route("Moderation")
    results = wait_for(lambda: _results(requester, moderation, having="m9"), "a refit")
    assert results["m8"]["values"]["verdict"] == "keep"
    assert results["m9"]["values"]["verdict"] == "remove"
    assert results["m9"]["values"]["reasons"] == ["spam", "abuse"]
    assert round(results["m9"]["values"]["severity"]) == 4
    assert results["m1"]["values"]["severity"] == 5  # It is gold.

    leaderboard = f"{filled.route('Comparisons')}leaderboard/"
    systems = wait_for(lambda: requester.get(leaderboard)["results"], "a leaderboard")
    assert [row["system"] for row in systems] == ["new", "old"]

    # The feed goes on from a stored cursor, and the webhook signs with the secret that it had.
    pipeline = filled.route("Pipeline")
    filled.receiver.requests.clear()  # Another copy of this site may have sent the same event.
    requester.send("PATCH", f"{pipeline}questions/s5/", json={"role": "overruled", "label": "ham"})
    later = f"{pipeline}settled/?after={filled.given['cursor']}"
    events = wait_for(lambda: requester.get(later)["results"], "an event")
    assert [(event["question"], event["label"]) for event in events] == [("s5", "ham")]
    wait_for(lambda: events[0]["id"] in _delivered(filled), "a delivery")

    page = _join(f"{requester.url}{filled.given['panel link']}{PARTICIPANT}", Visitor())
    assert "FINISHED1" in page.text
    refuser = Api(requester.url, filled.given["refuser's token"])
    assert refuser.take_hit(filled.projects["Panel"])["hit"] is None
    (owed,) = requester.get(f"{filled.route('Panel')}payouts/?state=listed")["results"]
    paid = requester.post(f"{filled.route('Panel')}payouts/{owed['id']}/confirm/")
    assert Decimal(paid["total"]) == Decimal(owed["total"]) > 0


def _moderation(requester, filled):
    """Every kind of field but comparisons, with a condition, teaching, review and corrections."""
    settings = {"name": "Moderation", "fields": MODERATION, "budget": 200, "hit_size": 12}
    project, route = filled.create(requester, settings | {"r_min": 3, "show_standing": True})
    rows = [{"id": f"m{n}", "data": {"text": f"**Post** {n}"}} for n in range(14)]
    requester.post(f"{route}questions/", rows)
    requester.send("PATCH", f"{route}columns/", json=[{"name": "text", "kind": "markdown"}])
    gold = {"m0": KEPT, "m1": {"verdict": "remove", "reasons": ["spam"], "severity": 5}}
    requester.post(f"{route}gold/", [{"question": q, "values": v} for q, v in gold.items()])
    lesson = {"use": "practice", "explanation": "It is harmless."}
    requester.send("PATCH", f"{route}lessons/m0/", json=lesson)
    requester.send("PATCH", route, json={"gold_rate": 0, "decline_workers": False})
    requester.post(f"{route}start/")

    def rightly(data):
        return {"values": REMOVED if int(data["text"].split()[-1]) % 2 else KEPT}

    def flagging_some(data):
        is_broken = data["text"].split()[-1] in ("2", "3", "4")
        return {"values": None, "flagged": True, "note": "Odd"} if is_broken else rightly(data)

    team = [enrol(requester, route, f"simulated-{number}") for number in range(4)]
    practice = team[0].post(f"{route}practice/")["question"]
    team[0].post(f"{route}practice/{practice['id']}/", {"values": REMOVED})
    for worker, answer_for in zip(team, [rightly, rightly, flagging_some], strict=False):
        submit(worker, take(worker, project), answer_for)

    for decision in (
        {"decision": "correct", "values": KEPT, "note": "Look again.", "to_all": True},
        {"decision": "send_back"},
        {"decision": "withdraw"},
    ):
        review = wait_for(lambda: requester.post(f"{route}reviews/")["review"], "a review")
        requester.post(f"{route}reviews/{review['id']}/decision/", decision)
    for name, keep_answers in {"m5": True, "m6": False}.items():
        change = {"data": {"text": f"Corrected {name[1:]}"}, "keep_answers": keep_answers}
        requester.send("PATCH", f"{route}questions/{name}/", json=change)
    requester.post(f"{route}deletions/", {"questions": ["m7"]})
    requester.post(f"{route}audit/", {"size": 10})
    submit(requester, requester.post(f"{route}audit/hits/")["hit"], rightly)
    filled.leave_a_hit_open(team[3], project, values=KEPT)


def _comparisons(requester, filled):
    """A preference between two systems' replies, and the requester's own vectors."""
    better = {"key": "better", "kind": "preference", "between": ["a", "b"], "systems": ["x", "y"]}
    settings = {"name": "Comparisons", "fields": [better], "budget": 50, "hit_size": 8, "r_min": 3}
    project, route = filled.create(requester, settings)
    filled.given["project without labels"] = route
    sides = [{"a": "Right", "b": "Wrong", "x": "new", "y": "old"}]
    sides += [{"a": "Wrong", "b": "Right", "x": "old", "y": "new"}]
    ids = [f"c{number}" for number in range(8)]
    rows = [{"id": name, "data": sides[int(name[1]) % 2] | {"prompt": name}} for name in ids]
    requester.post(f"{route}questions/", rows)
    file = io.BytesIO()
    np.savez(file, ids=ids, vectors=np.eye(8))
    requester.send("POST", f"{route}vectors/", files={"file": ("own.npz", file.getvalue())})
    requester.post(f"{route}start/")
    team = [enrol(requester, route, f"simulated-{number}") for number in range(3)]
    for worker in team[:2]:
        submit(worker, take(worker, project), lambda data: {"label": "AB"[data["a"] == "Wrong"]})
    filled.leave_a_hit_open(team[2], project, label="tie")


def _pipeline(requester, filled):
    """Settled results, with their feed and a webhook, and a model's suggestions."""
    settings = {"name": "Pipeline", "labels": ["spam", "ham"], "budget": 50, "hit_size": 6}
    settings |= {"settle_at": 0.9, "r_min": 2, "r_max": 2, "show_suggestions": True}
    project, route = filled.create(requester, settings)
    hook = {"url": filled.receiver.url, "events": ["results.settled"]}
    filled.given["secret"] = requester.post(f"{route}webhooks/", hook)["secret"]
    truth = {f"s{number}": "spam" if number % 2 else "ham" for number in range(6)}
    rows = [{"id": name, "data": {"text": f"{name} {label}"}} for name, label in truth.items()]
    requester.post(f"{route}questions/", rows)
    predicted = {"question": "s0", "distribution": {"spam": 0.2, "ham": 0.8}, "model": "filter"}
    requester.post(f"{route}predictions/", [predicted])
    requester.post(f"{route}start/")
    for number in range(2):
        worker = enrol(requester, route, f"simulated-{number}")
        submit(worker, take(worker, project), lambda data: {"label": data["text"].split()[-1]})
    wait_for(lambda: len(_delivered(filled)) == 6, "the results to settle")
    requester.send("PATCH", f"{route}questions/s0/", json={"role": "withdrawn"})
    requester.post(f"{route}deletions/", {"questions": ["s1"]})
    wait_for(lambda: len(_delivered(filled)) == 8, "two results to be taken back")
    filled.given["cursor"] = requester.get(f"{route}settled/")["cursor"]


def _panel(requester, filled):
    """A Prolific participant who has finished and is on a payout list, and two consent texts."""
    settings = {"name": "Panel", "labels": ["yes", "no"], "budget": 30, "hit_size": 2}
    project, route = filled.create(requester, settings | {"consent": "A first **text**."})
    requester.post(f"{route}questions/", [{"data": {"text": f"Is {n} odd?"}} for n in range(6)])
    requester.post(f"{route}start/")
    refuser = enrol(requester, route, "simulated-0")
    refuser.send("POST", f"{route}consent/", json={"version": 1, "accepted": False})
    filled.given["refuser's token"] = refuser.token
    requester.send("PATCH", route, json={"consent": "A second text."})

    terms = {"for_panel": True, "quota": 2, "reward": "1.50", "completion_code": "FINISHED1"}
    link = requester.post(f"{route}invitations/", terms)["url"]
    filled.given["panel link"] = link.removeprefix(requester.url)
    participant = Visitor()
    page = _join(link + PARTICIPANT, participant)
    consent = next(form for form in page.forms if "version" in form.values)
    page = participant.submit(consent, decision="accept")
    form = next(form for form in page.forms if "/hits/" in form.action)
    labels = {name: values[0] for name, values in form.choices.items() if name not in form.values}
    assert "FINISHED1" in participant.submit(form, **labels).text
    requester.post(f"{route}payouts/lists/", {"key": "bonuses"})

    worker = enrol(requester, route, "simulated-1")
    worker.send("POST", f"{route}consent/", json={"version": 2, "accepted": True})
    filled.leave_a_hit_open(worker, project, label="yes")


def _join(link, visitor):
    page = visitor.open(link)
    return visitor.submit(next(form for form in page.forms if "/join/" in form.action))


def _results(requester, route, having):
    """The results by question, once the question `having` has one."""
    results = {row["question"]: row for row in requester.get(f"{route}results/")["results"]}
    return results if results[having]["label"] else None


def _delivered(filled):
    """The ids of the feed's events that have reached the webhook."""
    messages = filled.receiver.payloads(filled.given["secret"])
    return {event["id"] for message in messages for event in message["data"]["results"]}
