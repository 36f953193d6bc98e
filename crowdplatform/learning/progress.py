"""How far a project's encoding has come, for the pages and the API."""

from dataclasses import dataclass
from enum import StrEnum

from crowdplatform.learning.encoders import OWN_VECTORS
from crowdplatform.learning.models import Encoding
from crowdplatform.projects.models import Project


class State(StrEnum):
    OFF = "off"
    WAITING = "waiting"
    ENCODING = "encoding"
    READY = "ready"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Progress:
    state: State
    encoder: str = ""
    #: Questions that have a vector.
    encoded: int = 0
    #: What is wrong, and what to do about it.
    problem: str = ""
    #: Of a pretrained model.
    revision: str = ""


def read(project: Project) -> Progress:
    if not project.learn:
        return Progress(State.OFF)
    if not project.question_count:
        return Progress(State.WAITING, project.encoder)
    own = Encoding.objects.filter(project=project, asked_for=project.encoder).defer("parameters")
    encoding = own.first() or Encoding()
    name, encoded = encoding.encoder or project.encoder, encoding.vector_count
    if name == OWN_VECTORS:
        missing = project.question_total - encoded
        problem = f"There is no vector for {missing:,} of the questions. Upload an .npz of them."
        state = State.READY if encoded else State.STOPPED
        return Progress(state, name, encoded, problem if missing else "")
    if encoding.problem and encoding.retry_at:
        return Progress(State.STOPPED, name, encoded, encoding.problem, encoding.revision)
    is_done = encoding.question_count >= project.question_count and not encoding.problem
    state = State.READY if is_done else State.ENCODING
    return Progress(state, name, encoded, revision=encoding.revision)
