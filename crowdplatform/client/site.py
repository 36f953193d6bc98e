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

    def personal_data(self, username: str | None = None) -> Json:
        """Return all that the site holds about you or, for an administrator, about an account."""
        route = "me/" if username is None else self._account(username)
        return self.request("GET", f"{route}data/")

    def erase_account(self, username: str, **choices: Any) -> None:
        """Erase your own account or, as an administrator, another. Its answers stay, unnamed.

        `choices` are `despite_debt` for your own, and the `heir` to another's projects.
        """
        if username == self.request("GET", "me/")["username"]:
            self.request("POST", "me/erase/", {"username": username} | choices)
        else:
            self.request("POST", f"{self._account(username)}erase/", choices)

    def _account(self, username: str) -> str:
        for account in self._connection.rows("users/", username=username):
            if account["username"] == username:
                return f"users/{account['id']}/"
        raise ValueError(f"There is no account “{username}”.")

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
