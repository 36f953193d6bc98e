"""The figures that the commands report. One that has no value is None."""

from collections import Counter
from statistics import fmean, stdev
from typing import Any

from assignment import Results
from crowdplatform.exchange.offline.job import Job

Figures = dict[str, float | None]


def describe(job: Job, method: str) -> dict[str, Any]:
    crowd = job.crowd
    return {
        "questions": len(crowd.questions),
        "workers": int((~crowd.answers.machine).sum()),
        "labels": len(crowd.labels),
        "answers": int(crowd.answers.count.sum()),
        "scored": len(job.truth),
        "method": method,
        "metric": crowd.kind.measure,
    }


def measure(job: Job, results: Results) -> Figures:
    """Return the figures that describe the results.

    `value` is the chosen metric against the truth, and `estimate` the model's guess at it.
    """
    figures = {"value": results.score(job.truth)}
    for name in job.crowd.kind.measures():
        figures[name.replace("-", "_")] = results.score(job.truth, name)
    figures["estimate"] = results.estimate
    if content := results.content:
        deciders = Counter(map(results.decided_by, results))
        figures |= {f"decided_by_{name}": deciders[name] for name in ("people", "content")}
        figures |= {"content_agreement": content.agreement, "content_chance": content.chance}
    return figures


def over_repeats(runs: list[Figures]) -> Figures:
    """Return each figure's mean over the runs that have it, and the spread of `value`."""
    defined = {name: [v for run in runs if (v := run[name]) is not None] for name in runs[0]}
    means: Figures = {name: fmean(each) if each else None for name, each in defined.items()}
    return means | {"spread": stdev(defined["value"]) if len(defined["value"]) > 1 else None}


def on_content(results: Results) -> str:
    """Say in a sentence or two what learning from content achieved."""
    content = results.content
    assert content
    if results.crowd.pairs is not None:
        decided = sum(results.decided_by(question) == "content" for question in results)
        return f"The records and their other pairs decided {decided:,} of {len(results):,} results."
    if content.agreement is None:
        return "Too few questions are answered to learn from their content."
    tested = (
        f"Content predicts {content.agreement:.0%} of the answers that it has not seen, "
        f"against {content.chance:.0%} for always guessing the commonest."
    )
    if not content.is_used:
        return f"{tested} That is too little to go on, so it was not used."
    decided = sum(results.decided_by(question) == "content" for question in results)
    return f"{tested} It decided {decided:,} of {len(results):,} results."


def shown(figure: float | None) -> str:
    return "not defined" if figure is None else f"{figure:.3f}"


def comparison(summary: dict[str, Any]) -> str:
    """Return a replay's summary as a table for the terminal, with a row for each policy."""
    scored, repeats = summary["scored"], summary["repeats"]
    rows = [["policy", "answers bought", summary["metric"], "model's own estimate"]]
    for policy in summary["policies"]:
        spread = "" if policy["spread"] is None else f" ± {policy['spread']:.3f}"
        value, bought = shown(policy["value"]) + spread, f"{policy['answers_bought']:,.0f}"
        rows.append([policy["policy"], bought, value, shown(policy["estimate"])])
    columns = [column for at, column in enumerate(zip(*rows, strict=True)) if scored or at != 2]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    lines = ["   ".join(cells).rstrip() for cells in zip(*padded, strict=True)]

    runs = "One run" if repeats == 1 else f"The mean of {repeats} runs"
    lines += [
        "",
        f"{runs} in {summary['order']} order with the method {summary['method']}, "
        f"out of {summary['answers']:,} answers to {summary['questions']:,} questions.",
    ]
    if not scored:
        lines.append("Give --truth to measure the results.")
    elif repeats > 1:
        lines.append("± is the standard deviation between runs.")
    return "\n".join(lines)
