"""The client's entry point, which calls one site."""

import os
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, Self

from crowdplatform.client.connection import Connection
from crowdplatform.client.projects import Project
from crowdplatform.client.records import plain
from crowdplatform.client.replies import Json


class Client:
    """One account on one site: by default, `CROWDPLATFORM_URL` and `CROWDPLATFORM_TOKEN`.

    `timeout` is how long a reply may take. After a failure, a request that is safe to send twice
    is tried again for `retry_seconds`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 300,
        retry_seconds: float = 120,
    ) -> None:
        url, token = _given(url, "URL"), _given(token, "TOKEN")
        if not url.startswith(("http://", "https://")):
            raise ValueError(f"The site's address starts with http:// or https://, unlike {url}.")
        url = url.rstrip("/").removesuffix("/api/v1")
        self._connection = Connection(url, token, timeout, retry_seconds)

    def create_project(
        self,
        name: str,
        *,
        budget: float | Decimal | str,
        labels: Sequence[str | Json] | None = None,
        **settings: Any,
    ) -> Project:
        """Make a draft, from `labels` or from `fields=[…]`."""
        body = {"name": name, "budget": budget} | settings
        if labels is not None:
            body["labels"] = labels
        return self.project(self.request("POST", "projects/", body)["id"])

    def project(self, id: int) -> Project:
        """Return the project with this id. No request is sent yet."""
        return Project(self._connection, id)

    def projects(self, **filters: Any) -> Iterator[Project]:
        """Yield your own projects and those shared with you. Filter by `name` or `state`."""
        return (self.project(row["id"]) for row in self._connection.rows("projects/", **filters))

    def request(self, method: str, route: str, body: object = None, **query: Any) -> Any:
        """Call any route under `/api/v1/`. Only a GET is taken to be safe to send twice."""
        return self._connection.call(method.upper(), route, json=plain(body), params=query)

    def close(self) -> None:
        self._connection.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self._connection.url!r})"


def _given(value: str | None, name: str) -> str:
    if value := (os.environ.get(f"CROWDPLATFORM_{name}", "") if value is None else value).strip():
        return value
    raise ValueError(f"Give a {name.lower()}, or set CROWDPLATFORM_{name}.")
