"""What `benchmarks.files` runs in the shell of a site, of this release or the last."""

import json
import random
import time
from contextlib import contextmanager

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from crowdplatform.accounts import tokens
from crowdplatform.accounts.models import User

try:
    from crowdplatform.exchange.importing.running import run
    from crowdplatform.results.refit.refitting import refit
except ImportError:  # Release 1.1.0 has other folders.
    from crowdplatform.exchange.running import run
    from crowdplatform.results.refitting import refit

TAGS = ["food", "price", "staff", "noise", "wait"]
FIELDS = [
    {"key": "verdict", "kind": "choice", "title": "Verdict", "labels": ["keep", "drop", "ask"]},
    {"key": "mood", "kind": "choice", "title": "Mood", "labels": ["glad", "cross"]},
    {"key": "topics", "kind": "multi", "title": "Topics", "labels": TAGS},
    {"key": "stars", "kind": "rating", "title": "Stars"},
    {"key": "why", "kind": "text", "title": "Why", "required": False},
]
token = tokens.issue(User.objects.create_superuser("importer"))
client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})
rng, seconds = random.Random(0), {}


@contextmanager
def timing(work):
    start = time.process_time()
    yield
    seconds[work] = time.process_time() - start


def load(project, kind, text):
    route = f"/api/v1/projects/{project}/imports/"
    file = SimpleUploadedFile(f"{kind}.csv", text.encode())
    job = client.post(route, {"files": file, "kind": kind}).json()["id"]
    run(job)
    return client.get(f"{route}{job}/").json()


def with_questions(count):
    body = {"name": "Reviews", "budget": 10**7, "fields": FIELDS, "learn": False}
    project = client.post("/api/v1/projects/", body, "application/json").json()["id"]
    load(project, "questions", "id,text\n" + "".join(f"q{n},Review {n}\n" for n in range(count)))
    return project


def answers(count, worker):
    """Three for each question. One in ten has a comment."""
    rows = (
        f"q{n // 3},w{worker(n)},{rng.choice(['keep', 'drop', 'ask'])},"
        f"{rng.choice(['glad', 'cross'])},{';'.join(rng.sample(TAGS, rng.randint(1, 3)))},"
        f"{rng.randint(1, 5)},{f'Comment {n}.' * (n % 10 == 0)}\n"
        for n in range(3 * count)
    )
    return "question,worker,verdict,mood,topics,stars,why\n" + "".join(rows)


for count in (10_000, 100_000):
    project, text = with_questions(count), answers(count, lambda n: n % 499)
    with timing(f"Importing {3 * count:,} answers with five fields"):
        job = load(project, "answers", text)
    assert job["added"] == 3 * count, job
    refit(project)
    with timing(f"`results.csv` of {count:,} questions"):
        reply = client.get(f"/api/v1/projects/{project}/results.csv")
        assert reply.getvalue().count(b"\n") == count + 1

text = answers(count, lambda n: f"-{n}")
with timing("Refusing a file of 300,000 workers"):
    job = load(project, "answers", text)
assert "more than 100,000 workers" in job["error"], job
print(json.dumps(seconds))
