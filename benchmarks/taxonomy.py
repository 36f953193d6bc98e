"""`auto` on a taxonomy: the recorded `breeds` and `specific` answers, and simulated crowds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from assignment import Plan, Replay, fit, replay
from assignment.quality.estimate import estimate
from benchmarks.btsk import bought
from benchmarks.datasets import Dataset, load
from benchmarks.published import TABLE_1
from benchmarks.tables import print_tables, table, with_error
from benchmarks.taxonomy_crowds import Crowd, grow, shapes

# None of these played a part in choosing the model or its constants.
SEEDS = range(30, 33)
TREE = grow((6, 4, 4), np.random.default_rng(0))
# Every simulated worker has an answer ready for every question, as in a live project.
TEAM = Crowd(20)
TEAMS = {
    "20 honest workers": replace(TEAM, careless=0),
    "8 of 20 click at random": replace(TEAM, careless=0, clickers=0.4),
    "8 of 20 always give one leaf": replace(TEAM, careless=0, bloc=0.4),
    "Nobody can answer a fifth of the questions": replace(TEAM, careless=0, hopeless=0.2),
}


def scored(data: Dataset, method: str = "auto") -> float:
    return data.score(fit(data.task, data.answers, method).beliefs.result)


def replays(sets: Sequence[Dataset], plan: Plan) -> list[tuple[Dataset, Replay]]:
    """Each data set's replay, with a seed of its own."""
    seeded = enumerate(sets, SEEDS.start)
    return [(data, replay(data.task, data.answers, plan, seed)) for seed, data in seeded]


def scores(runs: list[tuple[Dataset, Replay]], method: str = "auto") -> list[float]:
    return [scored(replace(data, answers=run.answers), method) for data, run in runs]


def live(crowd: Crowd, n_questions: int, seeds: range) -> list[Dataset]:
    return [crowd.answer(TREE, n_questions, crowd.n_workers, seed) for seed in seeds]


def arrival(breeds: Dataset) -> str:
    columns, sets = [], [breeds] * len(SEEDS)
    for budget in (5, 10):
        even = replays(sets, Plan(budget, "uniform", "mv"))
        chosen = scores(replays(sets, Plan(budget)))
        steps = [*(scores(even, m) for m in ("mv", "mwk-plus", "auto")), chosen]
        columns.append(map(with_error, steps))
    names = (
        "`uniform` + `mv`",
        "`uniform` + `mwk-plus`",
        "Inference: `uniform` + `auto`",
        "And assignment and declining: the defaults",
    )
    return table(["Accuracy", "5 answers", "10 answers"], zip(names, *columns, strict=True))


def recorded(breeds: Dataset) -> str:
    rows = []
    for policy in ("uniform", "qf"):
        data = replace(breeds, answers=bought(breeds, policy))
        row: list[object] = [f"`{policy}`"]
        for metric in ("accuracy", "coherence"):
            best = max(printed[metric].value(policy) for printed in TABLE_1.values())
            row += [scored(data.with_task(metric=metric)), best]
        rows.append(row)
    return table(["Policy", "Accuracy", "Paper's best", "Coherence", "Paper's best"], rows)


def specific(data: Dataset) -> str:
    methods, rows = ("mv", "mwk", "seek", "auto"), []
    order, starts = data.answers.by_question
    rank = np.arange(len(order)) - starts[data.answers.question[order]]
    for name, kept in ("All", order), ("The first 3", order[rank < 3]):
        some = replace(data, answers=data.answers.take(kept))
        claimed = estimate(fit(some.task, some.answers), some.answers)
        rows.append([name, *(scored(some, method) for method in methods), claimed])
    return table(["Answers", *(f"`{method}`" for method in methods), "`auto`'s estimate"], rows)


def other_shapes() -> str:
    methods, rows = ("mv", "mwk-plus", "one-coin", "auto"), []
    for name, (tree, crowd) in shapes().items():
        sets = [crowd.answer(tree, 1000, 3, seed) for seed in SEEDS]
        rows.append([name.capitalize(), *(np.mean([scored(d, m) for d in sets]) for m in methods)])
    return table(["Labels and crowd", *(f"`{method}`" for method in methods)], rows)


def crowds() -> str:
    rows = []
    for name, crowd in TEAMS.items():
        sets = live(crowd, 600, SEEDS)
        even = replays(sets, Plan(3, "uniform", "mv", hit_size=10))
        runs = replays(sets, Plan(3, hit_size=10))
        declined = np.array([worker for _, run in runs for worker in run.declined])
        bad = f"{np.sum(declined < crowd.n_bad)} of {crowd.n_bad * len(runs)}"
        honest = (crowd.n_workers - crowd.n_bad) * len(runs)
        means = map(np.mean, (scores(even, "mwk-plus"), scores(even), scores(runs)))
        rows.append([name, *means, bad, f"{np.sum(declined >= crowd.n_bad)} of {honest}"])
    header = ["Crowd", "`uniform` + `mwk-plus`", "`uniform` + `auto`", "The defaults"]
    return table([*header, "Bad workers declined", "Honest workers declined"], rows)


def metrics() -> str:
    branch = int(np.argmax(TREE.leaf_count * (TREE.height == 1)))
    tasks = {
        "Accuracy": {},
        "Coherence": {"metric": "coherence"},
        f"F-score of {TREE.leaf_count[branch]:.0f} leaves": {"metric": "fscore", "target": branch},
    }
    rows = []
    for name, task in tasks.items():
        sets = [data.with_task(**task) for data in live(TEAM, 600, SEEDS)]
        plans = (Plan(2, policy, hit_size=10, decline=False) for policy in ("uniform", "auto"))
        rows.append([name, *(np.mean(scores(replays(sets, plan))) for plan in plans)])
    return table(["Metric", "`uniform` + `auto`", "`auto` + `auto`"], rows)


def run(folder: Path) -> dict[str, str]:
    breeds = load(folder, "breeds")
    return {
        "taxonomy-arrival": arrival(breeds),
        "taxonomy-recorded": recorded(breeds),
        "taxonomy-specific": specific(load(folder, "specific")),
        "taxonomy-shapes": other_shapes(),
        "taxonomy-crowds": crowds(),
        "taxonomy-metrics": metrics(),
    }


if __name__ == "__main__":
    print_tables(run, __doc__)
