"""The files that a command names, read into a crowd."""

import json
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from assignment import Crowd, InputError, Task
from assignment.crowd import Coded, CodedAnswers
from assignment.kinds import KINDS, Kind
from assignment.metrics import METRIC_TYPES
from crowdplatform.exchange import value_cells
from crowdplatform.exchange.offline.content import Encoded, read_content
from crowdplatform.exchange.offline.files import (
    answer_choices,
    open_table,
    other_choices,
    reading_notes,
)
from crowdplatform.exchange.offline.labels import Labels
from crowdplatform.exchange.offline.pairs import read_pairs, same_label
from crowdplatform.exchange.readers.answers import AnswerReader, GoldReader, PredictionReader
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.tables.frames import Column, Frame
from crowdplatform.exchange.readers.uploads.source import BadRow

#: The answers' column of the only field's cells.
_CELLS = "values.label"


@dataclass(frozen=True)
class Job:
    crowd: Crowd
    truth: dict[str, Any]
    notes: list[str]


class _Values:
    """The public value of each cell, with one spelling for each label."""

    def __init__(self, kind: type[Kind], labels: Labels) -> None:
        self.kind, self.labels = kind, labels
        self.of: dict[str, Any] = {}
        #: The labels that the answers name.
        self.named: list[str] = []

    def read(self, reader: AnswerReader) -> Frame:
        """Return the answers, having learnt their cells. The first file names the labels."""
        if reader.question:
            reader.content = {}  # The commands know a question by its id alone.
        answers = reader.read()
        with reader.table.source.naming_rows():
            if not self.of:
                with suppress(InputError):  # `_learn` names the row.
                    given = (value_cells.parse(self.kind, x) for x in answers[_CELLS].values)
                    self.named = list(map(str, self.kind.labels_in(given)))
                self.labels.prefer_plain(self.named)
            answers.apply(self._learn, _CELLS)
        return answers

    def _learn(self, cell: str) -> None:
        public = value_cells.parse(self.kind, cell)
        value = self.kind.relabel(public, lambda name: self.labels.spell(str(name), 0))
        self.of[cell] = sorted(set(value)) if self.kind.is_list else value


def read_job(options: dict[str, Any]) -> Job:
    if options["one_each"] and not options["match"]:
        raise InputError("--one-each needs --match.")
    options["metric"] = options["metric"] or ("fscore" if options["match"] else Task.metric)
    with ExitStack() as files:
        return _read_job(options, files)


def _read_job(options: dict[str, Any], files: ExitStack) -> Job:
    kind, labels = KINDS[options["kind"]], Labels(options["taxonomy"], options["encoding"])
    values = _Values(kind, labels)
    field = value_cells.wanted_field(kind, labels.finder.knows if labels.finder else None)
    given = _kind_options(kind, options["option"])
    marked = value_cells.marked(options["kind"], given, list(labels.parents or ()))
    wanted = Wanted([replace(field, marked=marked)])
    table = open_table(options["answers"], files, options["encoding"], wanted, options["sheet"])
    readers = [AnswerReader(table, replace(wanted, choices=answer_choices(options)))]
    if not (answers := values.read(readers[0])):
        raise table.source.fault(" ".join(["There are no answers.", *readers[0].notes]))
    parts, answered = [answers], set(answers["question"].values)
    wanted = replace(wanted, has_questions=answered.issuperset)
    for path in options["predictions"]:
        table = open_table(path, files, options["encoding"], wanted)
        choices = other_choices(options, table)
        readers.append(PredictionReader(table, replace(wanted, choices=choices), Path(path).stem))
        parts.append(values.read(readers[-1]))
    rows, machines = _coded(parts, values)

    target = _target(options, labels, {labels.spell(name, 0) for name in values.named})
    if options["match"]:
        pairs, content = read_pairs(options, rows.question.values), Encoded([], None, [])
    else:
        pairs, content = None, read_content(options, rows.question.values, kind.reads_question)
    columns = {
        name: content.shown[0]
        for name, each in kind.options.items()
        if each.type == "column" and len(content.shown) == 1
    }
    crowd = Crowd(
        rows,
        labels.parents,
        metric=options["metric"],
        target=target,
        questions=content.questions,
        vectors=content.vectors,
        machines=machines,
        kind=options["kind"],
        options=columns | given,
        cells=content.cells,
        pairs=pairs,
        match=options["match"],
        one_each=options["one_each"],
        **{name: options[name] for name in ("f_alpha", "sigma", "beta")},
    )
    left_out = sum((reader.left_out for reader in readers), Counter(repeated=crowd.repeats))
    counts = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items() if count)
    truth = {}
    if options["truth"]:
        table = open_table(options["truth"], files, options["encoding"], wanted)
        readers.append(GoldReader(table, replace(wanted, choices=other_choices(options, table))))
        truth = _truth(readers[-1], values, set(crowd.questions))
    notes = [note for reader in readers for note in reading_notes(reader)] + labels.notes
    notes += [f"Answers left out: {counts}."] if counts else []
    return Job(crowd, truth, notes + content.notes)


def _coded(parts: list[Frame], values: _Values) -> tuple[CodedAnswers, set[str]]:
    """Return all the files' answers as the library takes them, and the models' names."""
    names = ("question", "worker", _CELLS, "confidence", "distribution")
    answers = parts[0]
    if len(parts) > 1:
        columns = {name: Column.stacked([part[name] for part in parts]) for name in names}
        answers = Frame(columns["question"].codes, columns)
    # A person and a model of one name are two workers.
    machines = {f"{name} (model)" for name, is_model in answers["worker"].values if is_model}
    workers = answers["worker"].map(lambda who: who[0] + " (model)" * who[1])
    cells, stated = answers[_CELLS], answers["confidence"]
    if values.kind.has_metric and any(answers["distribution"].values):
        said, codes = answers.apply(lambda *given: given, _CELLS, "confidence", "distribution")
        shares = (values.labels.of_distribution(dict(pairs)) for _, _, pairs in said)
        both = zip(said, shares, strict=True)
        stated = Column([x if values.of[cell] in x else p for (cell, p, _), x in both], codes)
    label = Coded([values.of[cell] for cell in cells.values], cells.codes)
    return CodedAnswers(
        Coded(*answers["question"]), Coded(*workers), label, Coded(*stated)
    ), machines


def _kind_options(kind: type[Kind], given: list[str]) -> dict[str, Any]:
    """Read each `NAME=VALUE`. A value is JSON where its option takes no text."""
    options = {}
    for name, _, text in (each.partition("=") for each in given):
        if name not in kind.options:
            listed = ", ".join(kind.options) or "none"
            raise InputError(f"This kind has no option {quoted(name)}. Its options: {listed}.")
        is_text = kind.options[name].type in ("text", "column")
        try:
            options[name] = text if is_text else json.loads(text)
        except ValueError:
            raise InputError(f"Write the value of {quoted(name)} as JSON, such as 5.") from None
    return options


def _target(options: dict[str, Any], labels: Labels, given: set[str]) -> str | None:
    if (text := options["target_label"]) is None:
        if options["match"]:
            return same_label(labels.parents or given)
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


def _truth(reader: AnswerReader, values: _Values, questions: set[Any]) -> dict[str, Any]:
    table = reader.table
    truth: dict[str, Any] = {}
    with table.source.naming_rows():
        for known in reader.rows(values.read(reader)):
            label = values.of[known.label]
            if truth.setdefault(known.question, label) != label:
                raise BadRow(f"{quoted(known.question)} has two different truths.", known.row)
    if not (truth := {name: label for name, label in truth.items() if name in questions}):
        raise table.source.fault("None of its questions is in the answers.")
    return truth
