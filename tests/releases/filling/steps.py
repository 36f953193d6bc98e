"""What the filling of every release shares."""

from dataclasses import dataclass, field

from benchmarks.clients import Api
from benchmarks.servers import wait_for
from tests.receiver import Receiver


@dataclass
class Filled:
    token: str
    receiver: Receiver
    #: Each project's id, by its name.
    projects: dict[str, int] = field(default_factory=dict)
    #: A worker's token, their project, a HIT that they hold, and an answer to each question.
    open_hits: list[tuple[str, int, dict, dict]] = field(default_factory=list)
    #: What the checks need to know later, such as links and secrets, by name.
    given: dict[str, str] = field(default_factory=dict)

    def create(self, requester, settings):
        """Make a project, and return its id and its route."""
        self.projects[settings["name"]] = requester.post("projects/", settings)["id"]
        return self.projects[settings["name"]], self.route(settings["name"])

    def route(self, name):
        return f"projects/{self.projects[name]}/"

    def leave_a_hit_open(self, worker, project, **answer):
        self.open_hits.append((worker.token, project, take(worker, project), answer))


def enrol(requester, route, name):
    token = requester.post(f"{route}workers/", {"username": name, "simulated": True})["token"]
    return Api(requester.url, token)


def take(worker, project):
    return wait_for(lambda: worker.take_hit(project)["hit"], "a HIT", seconds=60)


def submit(worker, hit, answer_for):
    """`answer_for` is given each question's data."""
    answers = [{"key": q["key"], **answer_for(q["data"])} for q in hit["questions"]]
    return worker.post(f"hits/{hit['id']}/answers/", {"answers": answers})
