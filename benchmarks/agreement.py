"""How adaptive asking biases Krippendorff's alpha, and how much of it the first answers remove.

Each replay buys three answers a question.

python -m benchmarks.agreement FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from assignment import Plan, replay
from assignment.agreement.figures import measure
from assignment.kinds.choice.task import ChoiceTask
from benchmarks.datasets import SIX, load

PLANS = {
    "Questions, r_min 2": Plan(3, r_min=2, order="recorded"),
    "Questions, r_min 1": Plan(3, r_min=1, order="recorded"),
    "Questions and workers, r_min 2": Plan(3, r_min=2),
    "Nothing (`uniform`)": Plan(3, policy="uniform"),
}
SEEDS = range(3)


def errors(folder: Path, name: str, plan: Plan, seed: int) -> tuple[float, float]:
    """Of alpha over all the answers bought, and over the first, against the whole record's."""
    data = load(folder, name)
    levels = ChoiceTask(data.task).levels_of
    whole = measure(data.answers, levels).overall.alpha
    # Some files list a question's answers by worker, so that the same two would always be first.
    record = data.answers.take(np.random.default_rng(seed).permutation(len(data.answers)))
    bought = measure(replay(data.task, record, plan, seed).answers, levels)
    return bought.overall.alpha - whole, (bought.balanced or bought.overall).alpha - whole


def main(folder: Path) -> None:
    print("| The policy chooses | Set | All answers | First answers |\n|---|---|---|---|")
    for title, plan in PLANS.items():
        rows = {n: np.mean([errors(folder, n, plan, s) for s in SEEDS], axis=0) for n in SIX}
        for name, (every, first) in (rows | {"Mean": np.mean(list(rows.values()), axis=0)}).items():
            print(f"| {title} | {name} | {every:+.2f} | {first:+.2f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
