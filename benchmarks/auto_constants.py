"""`auto`'s constants by leave-one-set-out: each set is scored with those that suit the others."""

from pathlib import Path

import numpy as np
from scipy.stats import sem

from assignment import Plan, constants, fit
from assignment.arrays import Floats, Ints
from benchmarks.datasets import FLAT, SIX
from benchmarks.replays import Changes, bought, changed, dataset, scores
from benchmarks.tables import print_tables, table, with_error

NOTHING = 1e-3
# Each candidate differs from the defaults in one constant. A value of NOTHING takes a part out.
MODEL = {
    "NEWCOMER_SKILL": (0.5, 0.75),
    "CROWD_SPREAD": (NOTHING, 0.6),
    "FREQUENCY_SPREAD": (0.05, 1.0),
    "WORKER_SPREAD": (0.3, 1.2),
    "SPREAD_WEIGHT": (1e6,),
}
POLICY = {"PROBING": (0.0, 30.0), "FEWEST_ANSWERS": (16,), "WORTH": (0.0, 0.3)}
BUDGETS = (2, 3)
CHOOSING_SEEDS = range(3)
# Larger HITs and fewer refits halve the time of the many replays that choosing takes.
QUICK = Plan(max(BUDGETS), hit_size=10, refit_growth=0.25)


def candidates(values: dict[str, tuple[float, ...]]) -> list[Changes]:
    return [(), *(((name, value),) for name in values for value in values[name])]


def chosen_without_each(merit: Floats) -> Ints:
    """(sets,) from (candidates, sets): for each set, the candidate that is best on the others.

    Its gain over the first candidate counts less one standard error, so that noise moves nothing.
    """
    others = [np.delete(merit - merit[0], each, axis=1) for each in range(merit.shape[1])]
    return np.array([np.argmax(gain.mean(axis=1) - sem(gain, axis=1)) for gain in others])


def with_all_answers(folder: Path, changes: Changes) -> list[float]:
    sets = [dataset(folder, name).with_task(metric="accuracy") for name in FLAT]
    with changed(changes):
        return [data.score(fit(data.task, data.answers).beliefs.result) for data in sets]


def with_few_answers(folder: Path, name: str, changes: Changes, buying: Changes) -> float:
    """The mean over BUDGETS, on the first answers of replays run with the constants `buying`."""
    data = dataset(folder, name)
    runs = [bought(folder, name, QUICK, seed, buying) for seed in CHOOSING_SEEDS]
    firsts = [run.take(slice(z * run.n_questions)) for run in runs for z in BUDGETS]
    with changed(changes):
        return float(np.mean([data.score(fit(data.task, a).beliefs.result) for a in firsts]))


def described(changes: Changes) -> str:
    words = (f"`{name}` {getattr(constants, name):g} → {value:g}" for name, value in changes)
    return ", ".join(words) or "The defaults"


def run(folder: Path) -> dict[str, str]:
    models, policies = candidates(MODEL), candidates(POLICY)
    everything = np.array([with_all_answers(folder, each) for each in models])
    few = np.array([[with_few_answers(folder, name, each, ()) for name in SIX] for each in models])
    asked = np.array([[with_few_answers(folder, n, each, each) for n in SIX] for each in policies])

    # A model must suit many answers and few alike. The six sets come first among the eight.
    model = chosen_without_each(everything + np.pad(few, [(0, 0), (0, len(FLAT) - len(SIX))]))
    policy = chosen_without_each(asked)
    choices = [models[m] + policies[p] for m, p in zip(model, policy, strict=False)]

    accuracy = everything[model, np.arange(len(FLAT))]
    left_out: list[list[object]] = [["Accuracy, all answers", *accuracy, accuracy.mean()]]
    for budget in BUDGETS:
        runs = np.vstack(
            [
                scores(folder, Plan(budget), names=(name,), changes=changes)
                for name, changes in zip(SIX, choices, strict=True)
            ]
        )
        mean = with_error(runs.mean(axis=0))
        left_out.append([f"Replayed at {budget}", *runs.mean(axis=1), "", "", mean])

    def points(merit: Floats) -> list[str]:
        return [f"{change:+.1f}" for change in 100 * (merit - merit[0]).mean(axis=1)[1:]]

    rows = [
        *zip(map(described, models[1:]), points(everything), points(few), strict=True),
        *((described(c), "", p) for c, p in zip(policies[1:], points(asked), strict=True)),
    ]
    picks = [[f"`{name}`", described(changes)] for name, changes in zip(SIX, choices, strict=True)]
    return {
        "auto-left-out": table(["Each set left out", *(f"`{n}`" for n in FLAT), "Mean"], left_out),
        "auto-choices": table(["Left out", "Chosen on the others"], picks),
        "auto-constants": table(["Change", "All answers: points", "At 2 and 3: points"], rows),
    }


if __name__ == "__main__":
    print_tables(run, __doc__)
