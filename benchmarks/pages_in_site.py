"""What `benchmarks.pages` runs in a site's shell: filling the site, and timing every GET route."""

import json
import os
import re
import time
from collections.abc import Iterator
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
from django.db import connection, transaction
from django.db.models import F
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from benchmarks.servers import peak_megabytes
from crowdplatform import sql
from crowdplatform.accounts import tokens
from crowdplatform.accounts.models import User
from crowdplatform.background import jobs
from crowdplatform.exchange.importing import adding
from crowdplatform.projects.access import rule
from crowdplatform.projects.lifecycle import setup, shorthand
from crowdplatform.projects.models import Answer, Hit, Project, Question, Worker
from crowdplatform.projects.money import payouts
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.work import audits, intake
from crowdplatform.work.assigning import handout
from taxonomy.names import NewLabel

LABELS, ANSWERS_A_WORKER, HIT_SIZE = ("cat", "dog", "bird", "fish"), 1_500, 10
WORDS = "the order came late and the box was open but support sent a new one at once".split()  # noqa: SIM905
#: Each route is first opened in a project of this many questions, to load its code and templates.
WARM_UP = 100
#: Further addresses of some routes, by the end of the route's pattern.
QUERIES = {
    "project/<int:project_id>/results/": [
        *("confidence=0-80", "order=surest&page=100", "show=flagged", "show=overruled"),
        *("q=q7770", "q=late+box"),
    ],
    "project/<int:project_id>/questions/": ["page=100"],
    "projects/<int:project_id>/results/": [
        "label=cat",
        "max_confidence=0.6",
        "role=open",
        "q=q7770",
    ],
    "projects/<int:project_id>/questions/": ["role=gold", "role=open", "flagged=true", "q=q7770"],
    "projects/<int:project_id>/answers/": ["question=q7", "worker=w0"],
}
_PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


def fill(count: int) -> None:
    """Make a project of `count` questions and a small one, unless the site has them."""
    if not Project.objects.exists():
        owner = User.objects.create_superuser("admin")
        for questions in (WARM_UP, count):
            _add_project(owner, questions)
    _run_due_jobs()


def _add_project(owner: User, count: int) -> None:
    settings = {"name": f"{count} questions", "budget": 10**8, "learn": False, "hit_size": HIT_SIZE}
    project, rng = shorthand.create(owner, [*map(NewLabel, LABELS)], **settings), _rng()
    for start, stop in pairwise([*range(0, count, 100_000), count]):
        texts = map(" ".join, rng.choice(WORDS, (stop - start, 8)).tolist())
        rows = ((f"q{number}", {"text": text}) for number, text in enumerate(texts, start))
        adding.add_questions(project, owner, rows)
        project.refresh_from_db()
    _store_answers(project := setup.start(project, owner))
    _run_due_jobs()

    project.refresh_from_db()
    for question in Question.objects.filter(project=project, number__lt=5):
        decisions.overrule(project, owner, question, _truth(project, question))
    audits.draw(project, owner, 30)
    while hit := audits.next_hit(project, owner):
        _answer(project, hit)
    payouts.draw(project, owner, "first", None)
    members.join(members.invite(project, owner), owner)
    _answer(project, _owners_hit(project))


def _rng() -> np.random.Generator:
    return np.random.default_rng(0)


@transaction.atomic
def _store_answers(project: Project) -> None:
    """Store three simulated answers a question as HITs would, in a fraction of the time."""
    count, rng, now = project.question_count, _rng(), timezone.now()
    size, simulated = max(3 * count // ANSWERS_A_WORKER, 6), Worker.Kind.SIMULATED
    crowd = Worker.objects.bulk_create(
        Worker(project=project, number=n, name=f"w{n}", kind=simulated) for n in range(size)
    )
    # Each of three teams answers every question once, in its own order.
    asked = np.concatenate([rng.permutation(count) for _ in range(3)]).reshape(-1, HIT_SIZE)
    worker = 3 * rng.integers(size // 3, size=len(asked)) + np.arange(3).repeat(len(asked) // 3)
    worker_ids = np.array([each.pk for each in crowd])[worker]
    times = {"created_at": now, "expires_at": now, "closed_at": now}
    done = {"state": Hit.State.SUBMITTED, "outcomes": [Hit.Outcome.KEPT] * HIT_SIZE} | times
    rows = list(zip(worker_ids.tolist(), map(json.dumps, asked.tolist()), strict=True))
    template = Hit(project=project, price=project.price, policy=project.policy, **done)
    sql.insert_copies(template, ["worker", "questions"], rows)

    def ids(rows):
        return np.array(rows.filter(project=project).order_by("pk").values_list("pk", flat=True))

    is_right = rng.random(asked.shape) < rng.uniform(0.5, 0.9, size)[worker, None]
    said = np.where(is_right, asked, rng.integers(len(LABELS), size=asked.shape)) % len(LABELS)
    values = np.array([json.dumps({"label": pk}) for pk in project.labels.ids], object)
    columns = {
        "question": ids(Question.objects)[asked.ravel()],
        "worker": worker_ids.repeat(HIT_SIZE),
        "hit": ids(Hit.objects).repeat(HIT_SIZE),
        "values": values[said.ravel()],
        "number": np.arange(1, asked.size + 1),
    }
    rows = list(zip(*(column.tolist() for column in columns.values()), strict=True))
    sql.insert_copies(Answer(project=project, price=project.price), list(columns), rows)

    for each, hits in zip(crowd, np.bincount(worker, minlength=size).tolist(), strict=True):
        each.answer_count, each.earned = HIT_SIZE * hits, HIT_SIZE * hits * project.price
    sql.update_all(crowd, "answer_count", "earned")
    Question.objects.filter(project=project).update(answer_count=3, counted_answers=3)
    Project.objects.filter(pk=project.pk).update(
        last_answer=asked.size,
        spent=asked.size * project.price,
        shortfall=0,
        revision=F("revision") + 1,
    )


def _run_due_jobs() -> None:
    for job in jobs.registered().values():
        for subject in job.due().values_list("pk", flat=True):
            job.work(subject)


def _truth(project: Project, question: Question) -> dict[str, int]:
    return {"label": project.labels.ids[question.number % len(LABELS)]}


def _owners_hit(project: Project) -> Hit:
    return handout.next_hit(project.workers.select_related("project").get(user=project.owner))


def _answer(project: Project, hit: Hit) -> None:
    given = (intake.Response(_truth(project, each), None) for each in handout.questions_of(hit))
    intake.submit(hit, dict(zip(hit.keys, given, strict=True)))


def routes(patterns=None, prefix: str = "/") -> Iterator[str]:
    """Yield the pattern of every route that takes a GET."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, pattern)
        elif "GET" in rule.declared_by(entry.callback).by_method:
            yield pattern


def _address(pattern: str, project: Project) -> str | None:
    """Return None if the project has nothing of what the route shows."""
    hit = Hit.objects.filter(worker__user=project.owner, project=project).earliest("pk")
    question = Question.objects.get(project=project, number=7)
    ids = {
        "project_id": project.pk,
        "question_id": question.pk if "<int:question_id>" in pattern else question.name,
        "worker_id": project.workers.get(number=0).pk,
        "label_id": project.labels.ids[0],
        "field_key": project.main_field.key,
        "payout_id": project.payouts.get().pk,
        "hit_id": hit.pk,
        "key": hit.keys[0],
        "user_id": project.owner.pk,
    }
    if "(?P<" in pattern or not set(_PARAMETER.findall(pattern)) <= ids.keys():
        return None
    return _PARAMETER.sub(r"{\1}", pattern).format(**ids)


def walk(only: str = "") -> None:
    """Print, for each address, its status, CPU seconds at first and later, and added megabytes.

    Each is opened in a process of its own, which has never read the project's snapshot.
    """
    small, large = Project.objects.order_by("pk")
    client = Client(raise_request_exception=False, headers={"Host": "localhost"})
    client.force_login(large.owner)
    token, figures = {"Authorization": f"Token {tokens.issue(large.owner)}"}, {}
    for route in routes():
        queries = next((each for end, each in QUERIES.items() if route.endswith(end)), [])
        is_api = route.startswith("/api/")
        for pattern in [route, *(f"{route}?{q}" for q in queries if is_api or "admin" in route)]:
            if re.search(only, pattern):
                addresses = [_address(pattern, project) for project in (small, large)]
                figures[pattern] = addresses[0] and _in_a_fork(
                    client, *addresses, token if is_api else {}
                )
    print(json.dumps(figures))


def _in_a_fork(*arguments: object) -> list[float]:
    connection.close()
    context = get_context("fork")
    figures = context.SimpleQueue()
    process = context.Process(target=lambda: figures.put(_timed(*arguments)))
    process.start()
    process.join()
    assert process.exitcode == 0, arguments
    return figures.get()


def _timed(client: Client, warm_up: str, address: str, headers: dict[str, str]) -> list[float]:
    def get(address: str) -> tuple[int, float]:
        began = time.process_time()
        reply = client.get(address, headers=headers)
        reply.getvalue()
        return reply.status_code, time.process_time() - began

    get(warm_up)
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak to what is in use.
    before, (status, first) = peak_megabytes(os.getpid()), get(address)
    later = median(get(address)[1] for _ in range(1 if first > 1 else 3))
    return [status, first, later, peak_megabytes(os.getpid()) - before]
