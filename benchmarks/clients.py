"""Using a live site over HTTP: through the REST API, or through its pages without JavaScript."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

TIMEOUT_SECONDS = 60
Json = dict[str, Any]


def new_session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # Loopback needs no proxy, and looking for one costs each request.
    return session


class Api:
    """One account's connection. Any status from 400 up raises `requests.HTTPError`."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url, token
        self.session = new_session()
        self.session.headers["Authorization"] = f"Token {token}"

    def send(self, method: str, route: str, **options: Any) -> requests.Response:
        url = f"{self.url}/api/v1/{route}"
        reply = self.session.request(method, url, **{"timeout": TIMEOUT_SECONDS, **options})
        if not reply.ok:
            raise requests.HTTPError(f"{reply.status_code} {url}: {reply.text}", response=reply)
        return reply

    def get(self, route: str) -> Json:
        return self.send("GET", route).json()

    def post(self, route: str, body: object = None) -> Json:
        return self.send("POST", route, json=body).json()

    def rows(self, route: str) -> list[dict[str, str]]:
        text = self.send("GET", route).content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    def start_project(self, questions: Mapping[str, Json], **settings: Any) -> int:
        """`questions` has each one's data by its id. Returns the project's id."""
        project = self.post("projects/", {"learn": False} | settings)["id"]
        rows = [{"id": name, "data": data} for name, data in questions.items()]
        for start in range(0, len(rows), 10_000):
            self.post(f"projects/{project}/questions/", rows[start : start + 10_000])
        self.post(f"projects/{project}/start/")
        return project

    def enrol(self, project: int, name: str, url: str = "") -> "Api":
        """A new worker's connection, to this web process or the one at `url`."""
        reply = self.post(f"projects/{project}/workers/", {"username": name})
        return Api(url or self.url, reply["token"])

    def take_hit(self, project: int) -> Json:
        """`{"hit": …}`, or `{"hit": None, "reason": …}`."""
        return self.post(f"projects/{project}/hits/")

    def answer(self, hit: Json, label_for: Callable[[Json], str | None]) -> Json:
        """`label_for` is given each question's data. None skips it."""
        answers = [{"key": q["key"], "label": label_for(q["data"])} for q in hit["questions"]]
        return self.post(f"hits/{hit['id']}/answers/", {"answers": answers})


@dataclass
class Form:
    action: str
    #: What a browser would send untouched.
    values: dict[str, str] = field(default_factory=dict)
    #: The values on offer, for each field.
    choices: dict[str, list[str]] = field(default_factory=dict)


class Page(HTMLParser):
    def __init__(self, reply: requests.Response) -> None:
        super().__init__()
        self.url, self.text = reply.url, reply.text
        self.forms: list[Form] = []
        self.links: list[str] = []
        #: What a browser would fetch to show the page.
        self.assets: list[str] = []
        self.feed(reply.text)

    def handle_starttag(self, tag: str, attrs: Sequence[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        target = urljoin(self.url, given.get("href") or given.get("src") or given.get("action"))
        if tag == "form":
            self.forms.append(Form(target))
        elif tag == "a":
            self.links.append(target)
        elif "src" in given or tag == "link":
            self.assets.append(target)
        elif tag == "input" and "name" in given and self.forms:
            form, name, value = self.forms[-1], given["name"], given.get("value", "")
            form.choices.setdefault(name, []).append(value)
            if given.get("type") not in ("radio", "checkbox") or "checked" in given:
                form.values[name] = value


class Visitor:
    """Someone with cookies, who follows links and fills in forms."""

    def __init__(self) -> None:
        self.session = new_session()

    def open(self, url: str) -> Page:
        return _page(self.session.get(url, timeout=TIMEOUT_SECONDS))

    def submit(self, form: Form, **values: str) -> Page:
        origin = "{0.scheme}://{0.netloc}".format(urlsplit(form.action))
        reply = self.session.post(
            form.action, form.values | values, headers={"Origin": origin}, timeout=TIMEOUT_SECONDS
        )
        return _page(reply)

    def sign_in(self, url: str, username: str, password: str) -> Page:
        form = next(form for form in self.open(url).forms if "password" in form.choices)
        return self.submit(form, username=username, password=password)


def _page(reply: requests.Response) -> Page:
    reply.raise_for_status()
    return Page(reply)
