"""The two records that each question shows, for `--match`."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from assignment import InputError
from assignment.matching.pairing.recorded import Shown
from crowdplatform.exchange.offline.encoding import read_questions
from crowdplatform.exchange.readers.tables.cells import quoted, verbatim
from crowdplatform.exchange.readers.uploads.source import Source

#: The labels that are taken to say "the same", unless `--target-label` names another.
SAME = ("same", "match", "yes", "true", "1")
_MARKS = [("left", "right"), ("ltable", "rtable"), ("l", "r"), ("a", "b"), ("1", "2")]


def read_pairs(options: dict[str, Any], answered: Collection[str]) -> dict[str, Shown]:
    if not options["questions"]:
        raise InputError("--match needs --questions: a table with the two records of each pair.")
    if options["encoder"] or options["vectors"]:
        raise InputError("--match compares the records itself. Leave out --encoder and --vectors.")
    source = Source.from_path(options["questions"], options["encoding"])
    listed, shown = read_questions(source)
    if not (sides := _sides(list(next(iter(listed.values())).data), shown)):
        raise source.fault(
            "Its columns do not say which record they belong to. Give it one column for each "
            "record, or name them as in left.name and right.name, or name_a and name_b."
        )
    if missing := [name for name in answered if name not in listed]:
        raise source.fault(f"It lacks the question {quoted(missing[0])}, which has answers.")

    def record(data: dict[str, Any], side: dict[str, str]) -> dict[str, str]:
        return {name: verbatim(data.get(column, "")) for column, name in side.items()}

    left, right = sides
    return {name: (record(x.data, left), record(x.data, right)) for name, x in listed.items()}


def same_label(labels: Collection[str]) -> str:
    if len(found := [label for label in labels if label.casefold() in SAME]) != 1:
        raise InputError(
            "--match needs --target-label: the label that says two records are the same."
        )
    return found[0]


def _sides(columns: Sequence[str], shown: Sequence[str]) -> list[dict[str, str]]:
    """Return, for each record, its columns and their names without the mark of its side."""
    for marks in _MARKS:
        for form in r"{0}[._ -](.+)", r"(.+)[._ -]{0}", r"(.*\D)(?=\d){0}":
            patterns = (re.compile(form.format(mark), re.IGNORECASE) for mark in marks)
            sides = [
                {each: found[1].lower() for each in columns if (found := pattern.fullmatch(each))}
                for pattern in patterns
            ]
            if all(sides):
                return sides
    return [{column: "record"} for column in shown] if len(shown) == 2 else []
