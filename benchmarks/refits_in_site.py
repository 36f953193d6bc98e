"""What `benchmarks.refits` runs in the shell of a site, of this release or the last."""

import json
import os
import time

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client

from benchmarks.servers import peak_megabytes
from crowdplatform.accounts import tokens
from crowdplatform.accounts.models import User
from crowdplatform.projects.models import Project
from crowdplatform.results.models import Snapshot

try:
    from crowdplatform.exchange.importing.running import run
    from crowdplatform.results.refit.refitting import refit
except ImportError:  # Release 1.1.0 has other folders.
    from crowdplatform.exchange.running import run
    from crowdplatform.results.refitting import refit

ANSWERS_A_WORKER = 1_500


def send(route, body, **options):
    user = User.objects.first() or User.objects.create_superuser("admin")
    client = Client(headers={"Authorization": f"Token {tokens.issue(user)}", "Host": "localhost"})
    reply = client.post(f"/api/v1/projects/{route}", body, **options)
    assert reply.status_code < 300, reply.content
    return reply.json()


def load(kind, header, rows):
    file = SimpleUploadedFile(f"{kind}.csv", "\n".join([header, *rows]).encode())
    run(send(f"{Project.objects.get().pk}/imports/", {"files": file, "kind": kind})["id"])


def start(fields, count):
    body = {"name": "Large", "budget": 10**8, "fields": fields, "learn": False}
    project = send("", body, content_type="application/json")["id"]
    load("questions", "id,text", (f"q{n},Text {n}" for n in range(count)))
    send(f"{project}/start/", {})


def turns(count, first, last):
    """Return the questions, workers and accuracies of the answers with these places in time."""
    workers = max(3 * count // ANSWERS_A_WORKER, 20)
    rng = np.random.default_rng(0)
    accuracy, opener = rng.uniform(0.5, 0.9, workers), rng.integers(workers, size=count)
    turn, question = np.divmod(np.arange(first, last), count)
    stride = rng.integers(1, workers // 4, size=count)
    worker = (opener[question] + turn * stride[question]) % workers
    return question, worker, accuracy[worker]


def answer_one_label(count, first, last, labels=4):
    question, worker, accuracy = turns(count, first, last)
    rng = np.random.default_rng(first + 1)
    guess = rng.integers(labels, size=len(question))
    said = np.where(rng.random(len(question)) < accuracy, question % labels, guess)
    rows = zip(question.tolist(), worker.tolist(), said.tolist(), strict=True)
    load("answers", "question,worker,label", (f"q{q},w{w},L{label}" for q, w, label in rows))


def fill_one_label(count):
    """One of four labels, and three answers a question."""
    labels = [f"L{label}" for label in range(4)]
    start([{"key": "label", "kind": "choice", "title": "Label", "labels": labels}], count)
    answer_one_label(count, 0, 3 * count)


def add_a_tenth(count):
    answer_one_label(count, 3 * count, 3 * count + 3 * count // 10)


def fill_tags(count, n_fields=20, n_tags=50):
    """Three answers a question. About three of each field's tags apply."""
    tags, keys = np.array([f"T{n}" for n in range(n_tags)]), [f"f{n}" for n in range(n_fields)]
    fields = [{"key": key, "kind": "multi", "title": key, "labels": tags.tolist()} for key in keys]
    start(fields, count)
    (question, worker, accuracy), rng = turns(count, 0, 3 * count), np.random.default_rng(1)
    columns = [[f"q{n}" for n in question], [f"w{n}" for n in worker]]
    for _ in keys:
        applies = (rng.random((count, n_tags)) < 3 / n_tags)[question]
        chance = np.where(applies, accuracy[:, None], (1 - accuracy[:, None]) / n_tags)
        ticked = rng.random(chance.shape) < chance
        columns.append([";".join(tags[row]) or "[]" for row in ticked])
    load("answers", ",".join(["question,worker", *keys]), map(",".join, zip(*columns, strict=True)))


def timed_refit(from_nothing=False):
    """Print the CPU seconds of one refit, and the process's peak megabytes."""
    if from_nothing:
        Snapshot.objects.update(published=False)
        Project.objects.update(revision=F("revision") + 1)
    project, began = Project.objects.get(), time.process_time()
    refit(project.pk)
    seconds = time.process_time() - began
    assert Snapshot.objects.get(published=True).revision == project.revision
    print(json.dumps([seconds, peak_megabytes(os.getpid())]))
