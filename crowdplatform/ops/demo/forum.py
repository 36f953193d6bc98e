"""The project with several fields: moderating the posts of an invented gardening forum."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from crowdplatform.accounts.models import User
from crowdplatform.ops.demo.crowd import Truth
from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project
from taxonomy.building import NewLabel

KEEP, REMOVE = "Keep", "Remove"
RULES = SPAM, INSULT, PRIVATE = "Spam", "Insult", "Private details"
INSTRUCTIONS = "Blunt advice is welcome here. Adverts, insults and others' private details are not."
PLANTS = ["tomatoes", "roses", "leeks", "dahlias", "strawberries"]
#: Each with the rules that it breaks, its severity and its difficulty.
POSTS = [
    ("My {} have yellow leaves since the rain. Should I feed them?", [], 0, 0.1),
    ("Thank you all! The {} came through the frost after all.", [], 0, 0.1),
    ("Sorry, but that is wrong. Watering {} at noon does no harm.", [], 0, 0.5),
    ("I had good {} from the market stall, if anyone wants a tip.", [], 0, 0.8),
    ("CHEAP {}!!! Visit my shop today and get 90% off.", [SPAM], 2, 0.1),
    ("Only an idiot could kill {}. Take up knitting.", [INSULT], 3, 0.3),
    ("Your {} are pathetic, like you. Buy my course and learn.", [SPAM, INSULT], 4, 0.5),
    ("The fool who stole my {} lives at the red house by the mill.", [INSULT, PRIVATE], 5, 0.6),
]


@dataclass(frozen=True)
class Ruling(Truth):
    rules: list[str]
    severity: int

    @property
    def public(self) -> dict[str, Any]:
        removed = {"rules": self.rules, "severity": self.severity} if self.rules else {}
        return {"verdict": self.label} | removed

    def answer(self, project: Project, skill: float, rng: np.random.Generator) -> Values:
        given = super().answer(project, skill, rng)
        if project.labels.shown(given["verdict"]) == KEEP:
            return given
        slips = rng.random(len(RULES)) > 0.55 + 0.45 * skill
        rules = [r for r, slip in zip(RULES, slips, strict=True) if (r in self.rules) != slip]
        severity = np.clip(round(rng.normal(self.severity, 1.8 - 1.4 * skill)), 1, 5)
        comment = "Worth a moderator's look." if severity == 5 and skill > 0.9 else None
        rest = {"rules": rules, "severity": int(severity), "comment": comment}
        return given | values.clean(project, rest)


def create(owner: User) -> Project:
    if_removed = {"shown_if": {"field": "verdict", "value": REMOVE}}
    specs: list[dict[str, Any]] = [
        {"key": "verdict", "labels": [NewLabel(KEEP), NewLabel(REMOVE)]},
        {"key": "rules", "kind": "multi", "title": "Rules broken", **if_removed}
        | {"labels": [NewLabel(rule) for rule in RULES]},
        {"key": "severity", "kind": "rating", "min_text": "Mild", "max_text": "Severe"}
        | if_removed,
        {"key": "comment", "kind": "text", "required": False},
    ]
    return setup.create(
        owner,
        specs,
        name="Demo: moderating a forum",
        instructions=INSTRUCTIONS,
        budget=Decimal(12),
        price=Decimal("0.05"),
        r_max=7,
        learn=False,
    )


def questions() -> Iterator[tuple[dict[str, str], Truth]]:
    """Yield each post's columns and truth."""
    for plant in PLANTS:
        for text, rules, severity, difficulty in POSTS:
            ruling = Ruling(REMOVE if rules else KEEP, difficulty, rules, severity)
            yield {"Post": text.format(plant)}, ruling
