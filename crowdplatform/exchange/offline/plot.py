"""The chart of quality against answers bought."""

from pathlib import Path

import numpy as np

from assignment import Replay, Results, fit
from assignment.arrays import Floats
from crowdplatform.exchange.offline.job import Job

SUFFIXES = (".png", ".svg", ".pdf")
POINTS = 12


def curve(job: Job, run: Replay, method: str) -> Floats:
    """Return (2, POINTS) answers bought, and the quality of the results had the run stopped there.

    Quality is measured where there is truth, and is otherwise the model's own estimate.
    """
    free = len(run.answers) - len(run.bought)
    bought = np.linspace(0, len(run.bought), POINTS + 1)[1:].round().astype(int)
    quality = []
    for count in bought:
        answers = run.answers.take(slice(free + count))
        fitted = fit(job.crowd.field_task(method), answers, vectors=job.crowd.vectors)
        results = Results(job.crowd, answers, fitted)
        quality.append(results.score(job.truth) if job.truth else results.estimate)
    return np.array([bought, quality], dtype=float)


def draw(path: Path, job: Job, curves: dict[str, list[Floats]]) -> None:
    """Draw a line for each policy's mean, in a band of one standard deviation between its runs."""
    # Matplotlib takes longer to import than a small replay takes to run.
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(7.5, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    for at, (policy, runs) in enumerate(curves.items()):
        (bought, mean), spread = np.mean(runs, axis=0), np.std(runs, axis=0)[1]
        (line,) = axes.plot(bought, mean, marker="os^Dv"[at % 5], markersize=4, label=policy)
        axes.fill_between(
            bought, mean - spread, mean + spread, color=line.get_color(), alpha=0.15, linewidth=0
        )
    metric, n = job.crowd.kind.measure, len(job.crowd.questions)
    axes.set_xlabel("Answers bought")
    axes.set_ylabel(metric if job.truth else f"{metric} (the model's own estimate)")
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    scale = (lambda x: np.divide(x, n), lambda x: np.multiply(x, n))
    per_question = axes.secondary_xaxis("top", functions=scale)
    per_question.set_xlabel("Answers a question")
    axes.grid(alpha=0.25)
    axes.legend(title="Policy", frameon=False)
    figure.savefig(path)
