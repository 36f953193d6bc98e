"""The client's calls for a program that works on HITs."""

from collections.abc import Callable, Mapping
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
        self._route = f"projects/{project_id}/hits/"
        self._connection = Connection(
            connection.url, token, connection.timeout, connection.retry_seconds
        )

    def take_hit(self) -> Hit | None:
        offer = self._connection.call("POST", self._route, safe=True)
        self.reason, self.try_later = offer.get("reason", ""), offer.get("try_later", False)
        return offer["hit"]

    def submit(self, hit: Hit, answer: Callable[[dict[str, str]], Any]) -> Json:
        """Answer a HIT's questions, and send it.

        `answer` turns a question's data into a label, values by field, or None to skip it.
        """
        return submit(self._connection, hit, answer)


def submit(connection: Connection, hit: Hit, answer: Callable[[dict[str, str]], Any]) -> Json:
    """Answer each question of a HIT that the connection's user holds, and return the receipt."""
    given = ((question["key"], answer(question["data"])) for question in hit["questions"])
    answers = [
        {"key": key, "values" if isinstance(value, Mapping) else "label": plain(value)}
        for key, value in given
    ]
    route = f"hits/{hit['id']}/answers/"
    return connection.call("POST", route, json={"answers": answers}, safe=True)
