"""`auto` on the flat sets of recorded answers: what it reaches, and which part earns what."""

from pathlib import Path

import numpy as np

from assignment import Plan, fit
from benchmarks.datasets import FLAT, SIX
from benchmarks.replays import dataset, scores, shortcut_losses
from benchmarks.tables import print_tables, table, with_error

BUDGETS = (1, 2, 3, 4, 5)
# Name, policy, the method that guides it, and the method that reads its answers.
CONTENDERS = (
    ("Fixed overlap + majority vote", "uniform", "mv", "mv"),
    ("Fixed overlap + Dawid-Skene", "uniform", "mv", "dawid-skene"),
    ("QASCA", "qasca", "dawid-skene", "dawid-skene"),
    ("Crowdplatform's defaults", "auto", "auto", "auto"),
)
CHART = Path(__file__).parents[1] / "docs" / "images" / "quality-against-cost.svg"


def against_cost(folder: Path) -> str:
    curves = {
        name: [scores(folder, Plan(z, policy, guide), method).mean(axis=0) for z in BUDGETS]
        for name, policy, guide, method in CONTENDERS
    }
    draw({name: np.mean(curve, axis=1).tolist() for name, curve in curves.items()})
    rows = [[name, *map(with_error, curve)] for name, curve in curves.items()]
    return table(["Answers a question", *map(str, BUDGETS)], rows)


def draw(curves: dict[str, list[float]]) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    colours = ("#8a8f98", "#4a5568", "#c2690a", "#2457d6")
    for (name, curve), colour, marker in zip(curves.items(), colours, "s^Do", strict=True):
        axes.plot(BUDGETS, curve, color=colour, marker=marker, label=name)
    axes.set(xticks=BUDGETS, xlabel="Answers bought a question", ylabel="Quality")
    axes.set_title("Six public sets of recorded answers, mean of 10 replays", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, reverse=True, loc="lower right")
    CHART.parent.mkdir(exist_ok=True)
    # The same figures then give the same file.
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):
        figure.savefig(CHART, metadata={"Date": None})


def ablation(folder: Path, budget: int, names: tuple[str, ...]) -> str:
    even = Plan(budget, "uniform", "mv")
    steps = (
        ("`uniform` + `mv`", even, "mv"),
        ("`uniform` + `dawid-skene`", even, "dawid-skene"),
        ("Inference: `uniform` + `auto`", even, "auto"),
        ("And assignment: `auto` + `auto`, declining nobody", Plan(budget, decline=False), "auto"),
        ("And declining: the defaults", Plan(budget), "auto"),
    )
    rows = []
    for title, plan, method in steps:
        runs = scores(folder, plan, method, names)
        rows.append([title, *runs.mean(axis=1), with_error(runs[: len(SIX)].mean(axis=0))])
    return table([f"At {budget}", *(f"`{name}`" for name in names), "The six"], rows)


def all_answers(folder: Path) -> str:
    sets, rows = [dataset(folder, name).with_task(metric="accuracy") for name in FLAT], []
    for method in ("mv", "dawid-skene", "auto"):
        found = [data.score(fit(data.task, data.answers, method).beliefs.result) for data in sets]
        rows.append([f"`{method}`", *found, np.mean(found)])
    return table(["Accuracy", *(f"`{name}`" for name in FLAT), "Mean"], rows)


def shortcuts(folder: Path) -> str:
    return shortcut_losses(
        "The six flat sets at 3", Plan(3), lambda plan: scores(folder, plan).mean(axis=0)
    )


def run(folder: Path) -> dict[str, str]:
    return {
        "auto-cost": against_cost(folder),
        "auto-at-2": ablation(folder, 2, (*SIX, "product")),
        "auto-at-3": ablation(folder, 3, SIX),
        "auto-all-answers": all_answers(folder),
        "auto-shortcuts": shortcuts(folder),
    }


if __name__ == "__main__":
    print_tables(run, __doc__)
