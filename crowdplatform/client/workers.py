"""The client's calls for a program that works on HITs."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from crowdplatform.client.connection import Connection
from crowdplatform.client.records import plain
from crowdplatform.client.replies import Hit, Json


class Worker:
    """An enrolled worker, for a labelling tool of your own or a simulation."""

    def __init__(self, connection: Connection, project_id: int, token: str) -> None:
        self.token = token
        #: Why the latest `take_hit` gave none, and whether that may pass.
        self.reason, self.try_later = "", False
        self._route = f"projects/{project_id}/"
        self._connection = Connection(
            connection.url, token, connection.timeout, connection.retry_seconds
        )

    def take_hit(self) -> Hit | None:
        offer = self._connection.call("POST", f"{self._route}hits/", safe=True)
        self.reason, self.try_later = offer.get("reason", ""), offer.get("try_later", False)
        return offer["hit"]

    def submit(self, hit: Hit, answer: Callable[[dict[str, str]], Any]) -> Json:
        """Answer a HIT's questions, and send it.

        `answer` turns a question's data into a label, values by field, or None to skip it.
        """
        return submit(self._connection, hit, answer)

    def renew(self, hit: Hit) -> bool:
        """Start an unpaid HIT's time again, and return whether the HIT is still held."""
        return self._connection.call("POST", f"hits/{hit['id']}/renew/", safe=True)["is_held"]

    def recent_answers(self) -> Iterator[Json]:
        """Yield the worker's answers of the last 24 hours, oldest first."""
        return self._connection.rows(f"{self._route}recent-answers/")

    def correct(self, answer: Json, value: Any, *, confidence: float | None = None) -> Json:
        """Put a label, or values by field, in place of one of `recent_answers`."""
        body = _given(value) | {"confidence": confidence}
        route = f"hits/{answer['hit']}/answers/{answer['key']}/"
        return self._connection.call("PUT", route, json=body, safe=True)


def _given(value: Any) -> Json:
    return {"values" if isinstance(value, Mapping) else "label": plain(value)}


def submit(connection: Connection, hit: Hit, answer: Callable[[dict[str, str]], Any]) -> Json:
    """Answer each question of a HIT that the connection's user holds, and return the receipt."""
    given = ((question["key"], answer(question["data"])) for question in hit["questions"])
    answers = [{"key": key} | _given(value) for key, value in given]
    route = f"hits/{hit['id']}/answers/"
    return connection.call("POST", route, json={"answers": answers}, safe=True)
