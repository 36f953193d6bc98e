"""What `settle_at` costs, and how often a settled result is right.

Simulated workers label on a live server. Recorded answers are replayed through the site's own
refit and settling: questions arrive in batches, and each that is not settled gets one more answer.
"""

import argparse
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from assignment import Task, fit
from benchmarks.clients import Api
from benchmarks.datasets import SIX, Dataset, load
from benchmarks.encoding import scratch_database
from benchmarks.servers import Site
from benchmarks.tables import table

if TYPE_CHECKING:
    from crowdplatform.projects.models import Project

WORKERS, QUESTIONS, LABELS = 8, 300, ["a", "b", "c"]
BATCHES, AUDITED = 10, 100
#: Each `settle_at`, and whether there is an audit.
PLANS = [(0.95, False), (0.95, True)]


def simulate(requester: Api, accuracy: float) -> list[object]:
    """Until every worker has been told for a while that there is nothing for them."""
    rng = random.Random(0)
    truth = {str(number): rng.choice(LABELS) for number in range(QUESTIONS)}
    project = requester.start_project(
        {name: {"text": name} for name in truth},
        name="Simulated",
        labels=LABELS,
        budget=100 * QUESTIONS,
        settle_at=0.95,
    )
    workers = [requester.enrol(project, f"simulated-{project}-{n}") for n in range(WORKERS)]
    all_idle, is_idle = threading.Event(), [False] * WORKERS

    def work(seat: int) -> None:
        own = random.Random(seat)

        def label(question: dict[str, str]) -> str:
            right = truth[question["text"]]
            wrong = own.choice([each for each in LABELS if each != right])
            return right if own.random() < accuracy else wrong

        while not all_idle.wait(0.2):
            reply = workers[seat].take_hit(project)
            is_idle[seat] = not reply["hit"] and reply["reason"] == "no_questions"
            if reply["hit"]:
                workers[seat].answer(reply["hit"], label)
            elif all(is_idle):
                all_idle.set()

    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(work, range(WORKERS)))
    time.sleep(3)  # For the last verdicts.
    feed = requester.get(f"projects/{project}/settled/?limit=1000")["results"]
    spent = float(requester.get(f"projects/{project}/")["spent"])
    sure = [each for each in feed if each["reason"] == "confidence"]
    right = float(np.mean([each["label"] == truth[each["question"]] for each in sure]))
    return [f"{accuracy:.0%}", f"{spent / QUESTIONS:.2f}", len(sure), right, len(feed) - len(sure)]


def replay(data: Dataset, settle_at: float, is_audited: bool) -> str:
    """Return answers an item, the share that was sure, its share right, and the share exhausted."""
    from crowdplatform.accounts.models import User
    from crowdplatform.exchange.importing import adding
    from crowdplatform.projects.lifecycle import setup, shorthand
    from crowdplatform.projects.models import Question
    from crowdplatform.results.feed import events, settling
    from crowdplatform.results.refit import refitting
    from taxonomy.building import NewLabel

    record, names, rng = data.answers, data.task.tree.names, np.random.default_rng(0)
    owner, _ = User.objects.get_or_create(username="owner", is_staff=True)
    labels = [NewLabel(name) for name in names]
    project = shorthand.create(
        owner, labels, name=data.name, budget=10**6, settle_at=settle_at, learn=False
    )
    values = [{"label": project.labels.find_id(name)} for name in names]
    unused: dict[str, list[int]] = {}
    for at in rng.permutation(len(record)):
        unused.setdefault(str(record.question[at]), []).append(at)
    batches = np.array_split(rng.permutation(list(unused)), BATCHES)

    bought = 0
    for step in range(len(record)):
        if step < BATCHES:
            adding.add_questions(
                project, owner, [(str(n), {"text": str(n)}) for n in batches[step]]
            )
            project = setup.start(project, owner)
        waiting = Question.objects.of(project).undecided().values_list("name", flat=True)
        given = [(name, unused[name].pop()) for name in waiting if unused[name]]
        if not given and step >= BATCHES:
            break
        rows = [
            (name, str(record.worker[at]), values[record.label[at]], None) for name, at in given
        ]
        adding.add_answers(project, owner, rows)
        bought += len(rows)
        if is_audited and step == 1:
            _audit(project, data)
        refitting.refit(project.pk)
        settling.run(project.pk)

    project.refresh_from_db()
    feed = events.public(events.after(project, "", 2 * record.n_questions))
    sure = [each for each in feed if each["reason"] == "confidence"]
    # An audited question is reported with the auditor's label, which would flatter the figure.
    crowds = [each for each in sure if each["decided_by"] != "requester"]
    truths = [(each["label"], data.truth[int(each["question"])]) for each in crowds]
    right = [label == names[truth] for label, truth in truths if truth >= 0]
    share = f"{np.mean(right):.3f}" if right else "none"
    final = {each["question"]: each["reason"] for each in feed}
    n, reasons = record.n_questions, Counter(final.values())
    is_sure, is_exhausted = reasons["confidence"] / n, reasons["exhausted"] / n
    return f"{bought / n:.1f}, {is_sure:.0%}, {share}, {is_exhausted:.0%}"


def _audit(project: "Project", data: Dataset) -> None:
    """The recorded truth stands in for the auditor."""
    from crowdplatform.work import audits, intake
    from crowdplatform.work.assigning import handout

    audits.draw(project, project.owner, AUDITED)
    ids = [project.labels.find_id(name) for name in data.task.tree.names]
    while hit := audits.next_hit(project, project.owner):
        truths = {key: data.truth[int(each.name)] for key, each in handout.asked(hit).items()}
        said = {key: {"label": ids[n]} if n >= 0 else None for key, n in truths.items()}
        intake.submit(hit, {key: intake.Response(each) for key, each in said.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="to replay: the folder of data sets")
    parser.add_argument("--sets", nargs="+", default=SIX)
    arguments = parser.parse_args()
    if arguments.data is None:
        with Site() as site:
            requester = Api(site.serve().url, site.token())
            rows = [simulate(requester, accuracy) for accuracy in (0.97, 0.9, 0.8)]
        print(table(["Workers right", "Answers an item", "Sure", "Right", "Exhausted"], rows))
        return
    rows = []
    with scratch_database():
        for data in (load(arguments.data, name) for name in arguments.sets):
            accuracy = data.score(
                fit(Task(data.task.tree), data.answers).beliefs.result, "accuracy"
            )
            recorded = f"{len(data.answers) / data.answers.n_questions:.1f}, {accuracy:.3f}"
            rows.append([f"`{data.name}`", recorded, *(replay(data, *plan) for plan in PLANS)])
    plans = [f"{settle_at}{', audited' * is_audited}" for settle_at, is_audited in PLANS]
    print(table(["Set", "All answers", *plans], rows))


if __name__ == "__main__":
    main()
