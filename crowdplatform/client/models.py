"""The client's calls on one language model."""

import time
from collections.abc import Iterator
from typing import Any

from crowdplatform.client.connection import Connection
from crowdplatform.client.errors import ModelStopped
from crowdplatform.client.records import plain
from crowdplatform.client.replies import Json


class Model:
    """A language model that works on a project. Every method asks the site."""

    def __init__(self, connection: Connection, project_id: int, id: int) -> None:
        self.id, self._connection = id, connection
        self._route = f"projects/{project_id}/models/{id}/"

    def __repr__(self) -> str:
        return f"<Model {self.id} at {self._connection.url}>"

    def read(self) -> Json:
        """Return its status, spending and agreement, and the estimate for the rest."""
        return self._call("GET", "")

    def update(self, **limits: Any) -> Json:
        return self._call("PATCH", "", limits)

    def try_out(self, on: str = "sample", *, timeout: float | None = None) -> Json:
        """Try it on a `sample` of 20 questions or on the `gold`, and wait for the replies."""
        self._call("POST", "try/", {"on": on})
        return self.wait(timeout=timeout)

    def start(self) -> Json:
        return self._call("POST", "start/")

    def pause(self) -> Json:
        return self._call("POST", "pause/")

    def ask_again(self) -> Json:
        """Ask again the questions that got no answer."""
        return self._call("POST", "again/")

    def replies(self, **filters: Any) -> Iterator[Json]:
        """Yield what it made of each question. `outcome="failed"` gives those with no answer."""
        return self._connection.rows(f"{self._route}replies/", **filters)

    def wait(self, *, timeout: float | None = None) -> Json:
        """Wait until it has nothing to do, and return what `read` does.

        This raises `ModelStopped` if it stops at its cap or with a problem, or `TimeoutError` if it
        is still at work after `timeout` seconds.
        """
        began, pause = time.monotonic(), 0.1
        while (model := self.read())["status"] in ("trying", "running", "waiting"):
            if timeout is not None and time.monotonic() - began >= timeout:
                raise TimeoutError(f"The model has up to {model['left']:,} questions left.")
            time.sleep(pause := min(1.5 * pause, 3))
        if model["status"] in ("capped", "stopped"):
            raise ModelStopped(model)
        return model

    def _call(self, method: str, route: str, body: object = None) -> Any:
        return self._connection.call(method, self._route + route, json=plain(body), safe=True)
