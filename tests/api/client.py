import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from crowdplatform.accounts import tokens
from crowdplatform.exchange.importing import running


def file(name, content):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


class Api:
    """Calls routes with one token. Each call states the status that it expects."""

    def __init__(self, token=None, base=""):
        self.token, self.base = token, f"/api/v1/{base}"
        self.client = Client(headers={"Authorization": f"Token {token}"} if token else {})

    @classmethod
    def of(cls, user, project=None):
        return cls(tokens.issue(user), f"projects/{project.pk}/" if project else "")

    def send(self, method, route, body=None, **options):
        """`body` goes as JSON, unless it is bytes. A route with a leading slash is from the top."""
        url = f"/api/v1{route}" if route.startswith("/") else self.base + route
        if not isinstance(body, bytes):
            body = "" if body is None else json.dumps(body)
        return self.client.generic(
            method, url, body, **{"content_type": "application/json"} | options
        )

    def call(self, method, route, body=None, status=200):
        reply = self.send(method, route, body)
        assert reply.status_code == status, reply.content
        return reply.json() if reply.content else None

    def get(self, route, status=200):
        return self.call("GET", route, status=status)

    def post(self, route, body=None, status=200):
        return self.call("POST", route, body, status)

    def patch(self, route, body, status=200):
        return self.call("PATCH", route, body, status)

    def delete(self, route, status=204):
        return self.call("DELETE", route, status=status)

    def upload(self, route, status, **form):
        reply = self.client.post(self.base + route, form)
        assert reply.status_code == status, reply.content
        return reply.json()

    def import_files(self, *files, **form):
        """Upload them, run the background task, and return the import as it ended."""
        job = self.upload("imports/", 202, files=files, **form)
        assert (job["state"], job["progress"]) == ("queued", 0)
        running.run(job["id"])
        return self.get(f"imports/{job['id']}/")

    def refusal(self, method, route, body=None, status=400):
        return self.call(method, route, body, status)["error"]

    def rows(self, route):
        """Every row of a list, page after page."""
        page = self.get(route)
        rows = page["results"]
        while page["next"]:
            page = self.client.get(page["next"]).json()
            rows += page["results"]
        return rows

    def download(self, route, **options):
        reply = self.send("GET", route, **options)
        assert reply.status_code == 200
        return reply.getvalue()

    def answer(self, hit, label):
        answers = [{"key": question["key"], "label": label} for question in hit["questions"]]
        return self.post(f"/hits/{hit['id']}/answers/", {"answers": answers})
