"""Simulated workers, who take and submit HITs through the same services as people."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from itertools import cycle, islice
from typing import Any

import numpy as np

from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Hit, Project, Worker
from crowdplatform.projects.people import members
from crowdplatform.results.refit import refitting
from crowdplatform.work import intake
from crowdplatform.work.assigning import handout

#: From an expert down to someone who clicks at random.
SKILLS = [0.98, 0.93, 0.88, 0.8, 0.72, 0.6, 0.0]
HITS_BETWEEN_REFITS = 4


@dataclass(frozen=True)
class Truth:
    label: str
    #: From 0, plain, to 1, hard even for an expert.
    difficulty: float

    @property
    def public(self) -> dict[str, Any]:
        """Return the right value of each field."""
        return {"label": self.label}

    def answer(self, project: Project, skill: float, rng: np.random.Generator) -> Values:
        """Return a simulated worker's answer.

        A worker who cannot tell names the wider label, or guesses within it.
        """
        labels, tree = project.labels, project.labels.tree
        label = labels.number[labels.find_id(self.label)]
        if not skill:
            label = rng.choice(tree.leaves)
        elif rng.random() > skill * (1 - 0.55 * self.difficulty**2):
            parent = tree.parent[label]
            plays_safe = parent >= 0 and rng.random() < 0.6 * skill
            label = parent if plays_safe else rng.choice(np.flatnonzero(tree.parent == parent))
        return {project.main_field.key: labels.ids[label]}


@dataclass(frozen=True)
class Marks(Truth, ABC):
    """The spans or boxes of a project's one field, `marks`."""

    marks: list[dict[str, Any]]

    @property
    def public(self) -> dict[str, Any]:
        return {"marks": self.marks}

    def answer(self, project: Project, skill: float, rng: np.random.Generator) -> Values:
        """Return a simulated worker's marks.

        A worker may miss an object, give it another label, or misplace its edges.
        """
        made = []
        for mark in self.marks:
            if rng.random() < 0.5 + 0.5 * skill * (1 - 0.2 * self.difficulty):
                is_right = rng.random() < 0.7 + 0.3 * skill
                label = mark["label"] if is_right else str(rng.choice(project.labels.public))
                made.append(self.misplaced(mark, skill, rng) | {"label": label})
        return values.clean(project, {"marks": made})

    @abstractmethod
    def misplaced(
        self, mark: dict[str, Any], skill: float, rng: np.random.Generator
    ) -> dict[str, Any]:
        """Return the mark as a worker of this skill makes it."""


def work(
    project: Project, truths: Mapping[str, Truth], hits: int, rng: np.random.Generator
) -> None:
    """Let simulated workers take turns at `hits` HITs. `truths` is keyed by question name."""
    crowd = [
        (members.enrol(project, f"simulated-{number}", Worker.Kind.SIMULATED), skill)
        for number, skill in enumerate(SKILLS, 1)
    ]
    for turn, (worker, skill) in enumerate(islice(cycle(crowd), hits)):
        if turn % HITS_BETWEEN_REFITS == 0:
            refitting.refit(project.pk)
        hit = handout.next_hit(Worker.objects.get(pk=worker.pk))
        if isinstance(hit, Hit):
            responses = {
                key: intake.Response(truths[question.name].answer(project, skill, rng))
                for key, question in zip(hit.keys, handout.questions_of(hit), strict=True)
            }
            # A simulated worker takes no time, so the HIT is backdated to give them a pace.
            seconds = len(responses) * (1 + 6 * skill) * rng.uniform(0.8, 1.2)
            began = hit.created_at - timedelta(seconds=seconds)
            Hit.objects.filter(pk=hit.pk).update(created_at=began)
            intake.submit(hit, responses)
    refitting.refit(project.pk)
