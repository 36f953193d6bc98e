"""Whether confidence is the chance of being right, on recorded answers."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.stats import mannwhitneyu

from assignment import Answers, Beliefs, Crowd, Fit, Plan, fit, replay
from assignment.arrays import Bools, Floats, places_in_groups
from assignment.confidence.calibration import Calibration
from assignment.quality.estimate import estimate
from benchmarks.content import Case, vectors_of
from benchmarks.datasets import FLAT, Dataset, one_tag, read_rows
from benchmarks.replays import Changes, changed, dataset
from benchmarks.tables import print_tables, table

SEEDS, AUDITS, AUDITED, SURE = range(3), 20, 100, 0.95
CANDIDATES: list[Changes] = [
    (("OVERLAP_PER_SHARING", overlap), ("MISLEADING_PER_SHARING", misleading))
    for overlap, misleading in product((2.0, 3.5, 5.0, 7.0), (4.0, 6.0, 8.0, 10.0))
]
WITH_CONTENT = (
    Case("photos-small", "facebook/dinov2-small", (0.25, 1)),
    Case("news", "builtin", (0.25, 1)),
)
CHART = Path(__file__).parents[1] / "docs" / "images" / "confidence.svg"


def fifths(confidence: Floats, is_right: Bools) -> Floats:
    """Return (5, 2) the mean confidence and the share right in each fifth, least sure first."""
    parts = np.array_split(np.argsort(confidence, kind="stable"), 5)
    return np.array([(confidence[part].mean(), is_right[part].mean()) for part in parts])


def calibration_error(confidence: Floats, is_right: Bools) -> float:
    return float(np.abs(np.diff(fifths(confidence, is_right))).mean())


def area_under_curve(confidence: Floats, is_right: Bools) -> float:
    """Return the chance that a right result is shown as surer than a wrong one."""
    wins = mannwhitneyu(confidence[is_right], confidence[~is_right]).statistic
    return float(wins / is_right.sum() / (~is_right).sum())


def three_each(answers: Answers, seed: int) -> Answers:
    answers = answers.take(np.random.default_rng(seed).permutation(len(answers)))
    return answers.take(places_in_groups(answers.question) < 3)


@dataclass(frozen=True)
class Run:
    """A fit of some of a set's answers."""

    data: Dataset
    answers: Answers
    fitted: Fit

    def checked(self, beliefs: Beliefs | None = None) -> tuple[Floats, Bools]:
        """Return the confidence of each result that has a truth, and whether it is right."""
        beliefs, truth = beliefs or self.fitted.beliefs, self.data.truth
        return beliefs.confidence[truth >= 0], (beliefs.result == truth)[truth >= 0]

    def under(self, changes: Changes) -> "Run":
        with changed(changes):
            calibration = Calibration.of(
                self.fitted.field, self.fitted.model, self.answers, self.fitted.posterior
            )
        return replace(self, fitted=self.fitted.with_calibration(calibration, self.answers))

    @property
    def estimate_error(self) -> float:
        expected = estimate(self.fitted, self.answers) or 0.0
        return abs(expected - self.data.score(self.fitted.beliefs.result))

    def audited_error(self, seed: int) -> float:
        """It is that of the results outside the sample, if as many are left."""
        claimed, is_right = self.checked()
        sample, rest = np.split(np.random.default_rng(seed).permutation(len(claimed)), [AUDITED])
        after = self.fitted.audited(self.answers, claimed[sample], is_right[sample])
        rows = rest if len(rest) >= AUDITED else slice(None)
        return calibration_error(self.checked(after.beliefs)[0][rows], is_right[rows])

    def figures(self) -> list[float]:
        raw, (confidence, is_right) = self.checked(self.fitted.posterior), self.checked()
        is_sure = confidence >= SURE
        return [
            calibration_error(*raw),
            calibration_error(confidence, is_right),
            float(np.mean([self.audited_error(seed) for seed in range(AUDITS)])),
            is_sure.mean(),
            is_right[is_sure].mean() if is_sure.sum() >= 5 else np.nan,
            area_under_curve(*raw),
            area_under_curve(confidence, is_right),
        ]


def runs_of(data: Dataset) -> list[Run]:
    """Return runs with three random answers a question, and last one with all of them."""
    parts = [*(three_each(data.answers, seed) for seed in SEEDS), data.answers]
    return [Run(data, answers, fit(data.task, answers)) for answers in parts]


def by_size(figures: list[list[float]] | list[float]) -> Floats:
    """Return the mean of the runs with three answers, leaving out NaN, and then the last run's."""
    some = np.ma.masked_invalid(figures[:-1]).mean(axis=0)
    return np.array([np.ma.filled(some, np.nan), figures[-1]])


def left_out(sets: list[list[Run]]) -> list[list[Run]]:
    """Return each set's runs with the constants whose two errors are least on the other sets."""

    def errors(runs: list[Run]) -> float:
        of_confidence = by_size([calibration_error(*run.checked()) for run in runs]).mean()
        return float(of_confidence + runs[-1].estimate_error)

    loss = np.array([[errors([r.under(c) for r in runs]) for runs in sets] for c in CANDIDATES])
    best = np.argmin(loss.sum(axis=1)[:, None] - loss, axis=0)
    return [
        [run.under(CANDIDATES[at]) for run in runs] for runs, at in zip(sets, best, strict=True)
    ]


def flat(sets: list[list[Run]]) -> str:
    figures = np.ma.masked_invalid([by_size([run.figures() for run in runs]) for runs in sets])
    errors = np.array([runs[-1].estimate_error for runs in sets])
    rows = [
        [name, *("" if each is np.ma.masked else each for each in row), error]
        for name, row, error in zip(
            [*(f"`{name}`" for name in FLAT), "Mean"],
            [*figures.mean(axis=1), figures.mean(axis=(0, 1))],
            [*errors, errors.mean()],
            strict=True,
        )
    ]
    header = ["Left out", "Error: posterior", "Confidence", f"After {AUDITED} audited"]
    header += [f"Share at {SURE}", "Right among those", "AUC: posterior", "Confidence"]
    return table([*header, "The estimate's error"], rows)


def others(folder: Path) -> Iterator[list[object]]:
    """Yield rows of the set, its answers a question, and the error before and after calibration."""
    for name in "breeds", "specific":
        runs = runs_of(dataset(folder, name))
        errors = by_size([_errors(run) for run in runs])
        yield from (
            [f"`{name}`", size, *each] for size, each in zip((3, "All"), errors, strict=True)
        )
    for case in WITH_CONTENT:
        data, vectors = dataset(folder, case.name), vectors_of(folder, case)
        for budget in case.budgets:
            plan = Plan(budget, r_min=0, refit_growth=0.25)
            replays = [
                replay(data.task, data.answers, plan, seed, vectors=vectors) for seed in SEEDS
            ]
            errors = np.mean([_errors(Run(data, run.answers, run.fit)) for run in replays], axis=0)
            yield [f"`{case.name}`, with content", f"{budget:g}", *errors]
    yield from _ratings(folder)
    yield from _tags(folder)


def _errors(run: Run) -> list[float]:
    return [calibration_error(*run.checked(b)) for b in (run.fitted.posterior, run.fitted.beliefs)]


def _fits(crowd: Crowd) -> list[Fit]:
    whole = crowd.aggregate()
    return [*(fit(whole.fit.field, three_each(whole.answers, seed)) for seed in SEEDS), whole.fit]


def _ratings(folder: Path) -> Iterator[list[object]]:
    rows = read_rows(folder / "emotion/label.csv")
    given = [(row["item"], row["worker"], float(row["label"])) for row in rows]
    crowd = Crowd(given, kind="rating", scale=(0, 100))
    true = {row["item"]: float(row["truth"]) for row in read_rows(folder / "emotion/truth.csv")}
    truth = np.array([true[str(name)] for name in crowd.questions])
    errors = [
        [
            calibration_error(each.confidence, fitted.field.marks(each.result, truth) == 1)
            for each in (fitted.posterior, fitted.beliefs)
        ]
        for fitted in _fits(crowd)
    ]
    yield from (
        ["`emotion`", n, *each] for n, each in zip((3, "All"), by_size(errors), strict=True)
    )


def _tags(folder: Path) -> Iterator[list[object]]:
    """Only one tag has a truth, so this is the error of that tag's probability."""
    rows = read_rows(folder / "medical/label.csv")
    crowd = Crowd([(r["item"], r["worker"], json.loads(r["labels"])) for r in rows], kind="multi")
    truth = one_tag(folder, "medical", "treats").truth
    fits = _fits(crowd)
    tag = fits[0].task.tree.names.index("treats")

    def error(beliefs: Beliefs) -> float:
        chance = (beliefs.probability * (beliefs.label == tag)).sum(axis=1)[truth >= 0]
        return calibration_error(
            np.maximum(chance, 1 - chance), (chance > 0.5) == truth[truth >= 0]
        )

    errors = by_size([[error(each.posterior), error(each.beliefs)] for each in fits])
    yield from (["`medical`", n, *each] for n, each in zip((3, "All"), errors, strict=True))


def draw(sets: list[list[Run]]) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.6, 4), layout="constrained")
    both = figure.subplots(1, 2, sharey=True)
    for axes, title in zip(both, ("The model's posterior", "Confidence"), strict=True):
        axes.plot([0.4, 1], [0.4, 1], color="#8a8f98", linestyle="--", linewidth=1)
        for name, runs in zip(FLAT, sets, strict=True):
            fitted = runs[-1].fitted
            beliefs = fitted.posterior if axes is both[0] else fitted.beliefs
            axes.plot(*fifths(*runs[-1].checked(beliefs)).T, marker="o", markersize=4, label=name)
        axes.set(xlabel="Mean chance claimed", xlim=(0.5, 1.01), ylim=(0.5, 1.01))
        axes.set_title(title, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    both[0].set_ylabel("Share right")
    both[1].legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    # The same figures then give the same file.
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):
        figure.savefig(CHART, metadata={"Date": None})


def run(folder: Path) -> dict[str, str]:
    sets = left_out([runs_of(dataset(folder, name)) for name in FLAT])
    draw(sets)
    header = ["Set", "Answers a question", "Error: posterior", "Confidence"]
    return {"confidence-flat": flat(sets), "confidence-others": table(header, others(folder))}


if __name__ == "__main__":
    print_tables(run, __doc__)
