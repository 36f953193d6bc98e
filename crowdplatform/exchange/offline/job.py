"""The files that a command names, read into a crowd."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from assignment import Crowd, InputError
from assignment.metrics import METRIC_TYPES
from crowdplatform.exchange.offline.content import read_content
from crowdplatform.exchange.offline.files import (
    answer_choices,
    open_table,
    other_choices,
    reading_notes,
)
from crowdplatform.exchange.offline.kinds import KINDS, OneLabel
from crowdplatform.exchange.offline.labels import Labels
from crowdplatform.exchange.readers.answers import AnswerReader, GoldReader
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.predictions import PredictionReader
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.uploads.source import BadRow


@dataclass(frozen=True)
class Job:
    crowd: Crowd
    kind: OneLabel
    truth: dict[str, Any]
    notes: list[str]


def read_job(options: dict[str, Any]) -> Job:
    with ExitStack() as files:
        return _read_job(options, files)


def _read_job(options: dict[str, Any], files: ExitStack) -> Job:
    labels = Labels(options["taxonomy"])
    kind = KINDS[options["kind"]](labels)
    wanted = Wanted([kind.wanted()])
    table = open_table(options["answers"], files, options["sheet"])
    readers = [AnswerReader(table, replace(wanted, choices=answer_choices(options)))]
    answers = [list(readers[0])]
    if not answers[0]:
        raise table.source.fault(" ".join(["There are no answers.", *readers[0].notes]))
    wanted = replace(wanted, has_questions={answer.question for answer in answers[0]}.issuperset)
    for path in options["predictions"]:
        table = open_table(path, files)
        choices = other_choices(options, table)
        readers.append(PredictionReader(table, replace(wanted, choices=choices), Path(path).stem))
        answers.append(list(readers[-1]))
    said = dict.fromkeys(answer.label for answer in answers[0])
    named = dict.fromkeys(name for cell in said for name in kind.names(cell))
    labels.prefer_plain(named)

    rows: list[tuple[str, str, Any, Any]] = []
    machines, distributions = set(), {}
    left_out: Counter[str] = Counter()
    for reader, given in zip(readers, answers, strict=True):
        with reader.table.source.naming_rows():
            for answer in given:
                # A person and a model of one name are two workers.
                worker = f"{answer.worker} (model)" if answer.is_model else answer.worker
                label = kind.read(answer.label, answer.row)
                if answer.distribution:
                    distributions[len(rows)] = answer.distribution
                rows.append((answer.question, worker, label, answer.confidence))
                if answer.is_model:
                    machines.add(worker)
        given.clear()
        left_out += reader.left_out
    for at, distribution in distributions.items():
        question, worker, label, _ = rows[at]
        if label in (shares := labels.of_distribution(distribution)):
            rows[at] = question, worker, label, shares

    target = _target(options, labels, {labels.spell(name, 0) for name in named})
    encoded = read_content(options, {row[0] for row in rows})
    crowd = Crowd(
        rows,
        labels.parents,
        metric=options["metric"],
        target=target,
        questions=encoded.questions,
        vectors=encoded.vectors,
        machines=machines,
        kind=options["kind"],
        **{name: options[name] for name in ("f_alpha", "sigma", "beta")},
    )
    left_out["repeated"] = crowd.repeats
    counts = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items() if count)
    truth = {}
    if options["truth"]:
        table = open_table(options["truth"], files)
        readers.append(GoldReader(table, replace(wanted, choices=other_choices(options, table))))
        truth = _truth(readers[-1], kind, set(crowd.questions))
    notes = [note for reader in readers for note in reading_notes(reader)] + labels.notes
    notes += [f"Answers left out: {counts}."] if counts else []
    return Job(crowd, kind, truth, notes + encoded.notes)


def _target(options: dict[str, Any], labels: Labels, given: set[str]) -> str | None:
    if (text := options["target_label"]) is None:
        if (metric := METRIC_TYPES.get(options["metric"])) and metric.needs_target:
            raise InputError(
                f"{metric.title} needs --target-label: the label that you are looking for."
            )
        return None
    try:
        target = labels.spell(text, 0)
    except BadRow as fault:
        raise InputError(fault.problem) from None
    if target not in (labels.parents or given):
        raise InputError(f"There is no label {quoted(text)} in the answers.")
    return target


def _truth(reader: AnswerReader, kind: OneLabel, questions: set[Any]) -> dict[str, Any]:
    table = reader.table
    truth: dict[str, Any] = {}
    with table.source.naming_rows():
        for known in reader:
            label = kind.read(known.label, known.row)
            if truth.setdefault(known.question, label) != label:
                raise BadRow(f"{quoted(known.question)} has two different truths.", known.row)
    if not (truth := {name: label for name, label in truth.items() if name in questions}):
        raise table.source.fault("None of its questions is in the answers.")
    return truth
