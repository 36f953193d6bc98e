"""dedupe and Splink on one job, in an environment of their own. `benchmarks.matching` runs this.

    python -m venv RIVALS
    RIVALS/bin/pip install dedupe==3.0.3 BTrees==6.1 splink==5.0.0 pandas

It reads the job as JSON, and prints several clusterings, of which the caller takes the best. So
both rivals get the threshold that is best in hindsight, and both are told if a record has at most
one match.
"""

import json
import logging
import random
import re
import sys

import numpy as np

THRESHOLDS = (0.0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999)
# A column whose cells have this many words is also compared word by word, or only so.
WORDY, PROSE = 3, 15


def cleaned(table: dict, columns: list[str]) -> dict:
    """Lower the case and drop the punctuation, as both tools' examples do. Columns go by place."""
    return {
        name: {
            column: " ".join(re.sub(r"[^\w\s]", "", cell.lower()).split()) or None
            for column, cell in zip(columns, cells, strict=True)
        }
        for name, cells in table.items()
    }


def mean_words(rows: list[dict], column: str) -> float:
    return np.mean([len(row[column].split()) for row in rows if row[column]])


def by_dedupe(job: dict, left: dict, right: dict, columns: list[str]) -> list[list]:
    """It chooses its own questions, which simulated workers answer."""
    import dedupe

    random.seed(job["seed"])
    np.random.seed(job["seed"])  # noqa: NPY002
    rng, rows, variables = random.Random(job["seed"]), [*left.values(), *right.values()], []
    for column in columns:
        has_missing, words = any(row[column] is None for row in rows), mean_words(rows, column)
        if words < PROSE:
            variables.append(dedupe.variables.String(column, has_missing=has_missing))
        if words >= WORDY:
            corpus = [row[column] for row in rows if row[column]]
            variables.append(dedupe.variables.Text(column, corpus=corpus, has_missing=has_missing))
    for name, row in (left | right).items():
        row["truth"] = job["truth"][name]  # Only the simulated workers read it.
    tool = (dedupe.RecordLink if right else dedupe.Dedupe)(variables, num_cores=0)
    tables = [left, right] if right else [left]
    tool.prepare_training(*tables)
    for _ in range(job["budget"]):
        pair = tool.uncertain_pairs()[0]
        says_same = (pair[0]["truth"] == pair[1]["truth"]) == (rng.random() < job["accuracy"])
        tool.mark_pairs({"match": [pair] * says_same, "distinct": [pair] * (not says_same)})
    tool.train()
    scores = tool.score(tool.pairs(*tables))
    if not right:
        return [[list(ids) for ids, _ in tool.cluster(scores, cut)] for cut in THRESHOLDS[1:7]]
    links = list(tool.one_to_one(scores) if job["one_each"] else scores)
    return [[list(pair) for pair, score in links if score > cut] for cut in THRESHOLDS]


def by_splink(job: dict, left: dict, right: dict, columns: list[str]) -> list[list]:
    """It cannot choose questions. It is trained once by EM, and once on the answers we bought."""
    import pandas as pd
    import splink
    import splink.comparison_library as compare

    rows, comparisons, blocks = [*left.values(), *right.values()], [], []
    for column in columns:
        words = mean_words(rows, column)
        if words < PROSE:
            spelling = compare.JaroWinklerAtThresholds(column, [0.95, 0.88, 0.7])
            comparisons.append(spelling.configure(term_frequency_adjustments=True))
            blocks.append(splink.block_on(f"substr({column}, 1, 6)"))
        if words >= WORDY:
            comparisons.append(compare.ArrayIntersectAtSizes(f"{column}_words", [8, 5, 3, 2, 1]))
            comparisons.append(compare.ArrayIntersectAtSizes(f"{column}_codes", [2, 1]))

    def frame(table: dict) -> pd.DataFrame:
        found = pd.DataFrame([row | {"unique_id": name} for name, row in table.items()])
        for column in columns:
            words = [(row[column] or "").split() for row in table.values()]
            codes = [[word for word in each if re.search(r"\d", word)] for each in words]
            found[f"{column}_words"] = [each or None for each in words]
            found[f"{column}_codes"] = [each or None for each in codes]
        return found

    clusterings, tables = [], {"a": left, "b": right} if right else {"a": left}
    for uses_answers in False, True:
        database = splink.DuckDBAPI()
        settings = splink.SettingsCreator(
            link_type="link_only" if right else "dedupe_only",
            comparisons=comparisons,
            blocking_rules_to_generate_predictions=blocks,
            probability_two_random_records_match=1 / len(left),
        )
        frames = [database.register(frame(x), dataset_display_name=n) for n, x in tables.items()]
        linker = splink.Linker(frames, settings, log_level=logging.ERROR)
        linker.training.estimate_u_using_random_sampling(max_pairs=2e5, seed=job["seed"])
        if uses_answers:
            labels = pd.DataFrame(job["said_same"], columns=["unique_id_l", "unique_id_r"])
            labels = labels.assign(source_dataset_l="a", source_dataset_r="b" if right else "a")
            linker.training.estimate_m_from_pairwise_labels(database.register(labels))
        else:
            for block in blocks:
                linker.training.estimate_parameters_using_expectation_maximisation(block)
        scores = linker.inference.predict(threshold_match_probability=1e-4)
        for cut in THRESHOLDS:
            if job["one_each"]:
                found = linker.clustering.cluster_using_single_best_links(scores, list(tables), cut)
            else:
                found = linker.clustering.cluster_pairwise_predictions_at_threshold(scores, cut)
            groups = found.as_pandas_dataframe().groupby("cluster_id")["unique_id"]
            clusterings.append([ids.tolist() for _, ids in groups])
    return clusterings


if __name__ == "__main__":
    job = json.load(sys.stdin)
    columns = [f"column{n}" for n in range(len(next(iter(job["left"].values()))))]
    left, right = cleaned(job["left"], columns), cleaned(job["right"], columns)
    rival = {"dedupe": by_dedupe, "splink": by_splink}[sys.argv[1]]
    print(json.dumps(rival(job, left, right, columns), default=str))
