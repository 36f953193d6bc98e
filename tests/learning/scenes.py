"""Projects whose questions say what their labels are."""

import io

import numpy as np

from crowdplatform.learning import encoding
from crowdplatform.projects.models import Project
from crowdplatform.results.refit import refitting
from tests import factories

TOPICS = {
    "sport": "goal match striker league coach stadium referee season trophy defender",
    "money": "bank shares profit market merger investor earnings loan budget dividend",
}
FILLER = "today report said after week city new early again local people later while about"


def topic(question):
    return list(TOPICS)[question.number % 2]


def headlines(count, first=0):
    """Even questions are about sport, and odd ones about money."""
    rows = []
    for number in range(first, first + count):
        rng, words = np.random.default_rng(number), list(TOPICS.values())[number % 2]
        chosen = [*rng.choice(words.split(), 4), *rng.choice(FILLER.split(), 4)]
        rows.append({"text": " ".join(rng.permutation(chosen))})
    return rows


def learning(owner, questions=200, **settings):
    rows = headlines(questions) if isinstance(questions, int) else questions
    settings = {"learn": True, "budget": 1000, "hit_size": 20} | settings
    return factories.project(owner, list(TOPICS), rows, **settings)


def catch_up(project):
    """Do the background work that is due, and return the project as it then is."""
    encoding.run(project.pk)
    refitting.refit(project.pk)
    return Project.objects.get(pk=project.pk)


def taught(owner):
    """200 headlines, of which three people have answered 20 each."""
    project = catch_up(learning(owner))
    for name in ("first", "second", "third"):
        factories.work(factories.worker(project, name), topic, hits=1)
    return catch_up(project)


def npz(**arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()
