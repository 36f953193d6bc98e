"""A project with a field of every kind, and a simulated crowd whose habits are known."""

from crowdplatform.projects.models import Hit
from crowdplatform.work import intake
from crowdplatform.work.assigning import handout
from tests import factories
from tests.console.scenes import refit

SYSTEMS = ["best", "middling", "worst"]
TAGS = ["rude", "false", "off topic"]


def specs(text=""):
    return [
        {"key": "verdict", "kind": "choice", "labels": ["fine", "harmful"]},
        {"key": "tags", "kind": "multi", "title": f"Tags{text}", "labels": [*TAGS, f"other{text}"]},
        {"key": "severity", "kind": "rating", "min": 1, "max": 5},
        {"key": "better", "kind": "preference", "between": ["a", "b"], "systems": ["by_a", "by_b"]},
        {"key": "reason", "kind": "text", "required": False},
    ]


def row(number, text=""):
    first, second = SYSTEMS[number % 3], SYSTEMS[(number + 1) % 3]
    replies = {"a": f"One reply to {number}", "b": f"Another reply to {number}"}
    return {"prompt": f"Prompt {number}", **replies, "by_a": first + text, "by_b": second + text}


def truth(number):
    return {
        "verdict": "harmful" if number % 2 else "fine",
        "tags": TAGS[: number % 3],
        "severity": 1 + number % 4,
        "better": "B" if number % 3 == 2 else "A",
    }


def careful(number, is_swapped):
    """As the worker sees it: A is whichever is shown first."""
    said = truth(number)
    return said | {"better": {"A": "B", "B": "A"}[said["better"]]} if is_swapped else said


def biased(number, is_swapped):
    """Ticks too much, rates high, and always picks the one shown first."""
    said = truth(number)
    return said | {"tags": TAGS, "severity": said["severity"] + 1, "better": "A"}


def answer(project, name, habit, **more):
    worker = factories.worker(project, name)
    while isinstance(hit := factories.next_hit(worker), Hit):
        said = (habit(q.number, hit.is_swapped(q.number)) for q in handout.questions_of(hit))
        responses = [intake.Response(factories.value(project, each | more)) for each in said]
        intake.submit(hit, dict(zip(hit.keys, responses, strict=True)))


def answered(owner, questions=6, text=""):
    project = factories.project(
        owner,
        questions=[row(number, text) for number in range(questions)],
        specs=specs(text),
        hit_size=questions,
        budget=10_000,
        r_min=4,
        gold_rate=0,
    )
    for n in range(3):
        answer(project, f"careful-{n}", careful, reason=f"Reason {n}{text}")
    answer(project, "biased", biased)
    refit(project)
    return project
