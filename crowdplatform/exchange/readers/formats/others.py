"""The exports of Zooniverse, Prodigy, Argilla and Qualtrics."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from crowdplatform.exchange.readers import layouts
from crowdplatform.exchange.readers.formats.unmarked import ANSWER, INPUT, REGIONS
from crowdplatform.exchange.readers.layouts import PERSON, VALUE, described, reshaped
from crowdplatform.exchange.readers.mapping.columns import prefixed
from crowdplatform.exchange.readers.mapping.identity import JOINT
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.cells import as_cell, flatten, listed, objects, parsed
from crowdplatform.exchange.readers.tables.table import Row, Table

#: Qualtrics gives a response's type by its number or by its name.
_TRIALS = {"1": "previewed", "survey preview": "previewed", "8": "spam", "spam": "spam"}
_UNSENT = ("draft", "discarded")
_PRODIGYS = re.compile(r"_.*|accept|answer|options|spans|tokens|config\..*|flagged")


def zooniverse(table: Table, wanted: Wanted) -> Table | None:
    """Read Zooniverse's export, or return None.

    Its classifications hold the answers and the subject's data as JSON in cells.
    """
    names = ("annotations", "subjectids", "subjectdata", "workflowid")
    annotations, subject_ids, subject_data, workflow = map(table.find, names)
    if not (annotations and subject_ids):
        return None
    has_workflows = len(table.gather([workflow, subject_ids])[workflow].values) > 1

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        prefix = ANSWER + (f"{row[workflow]}." if has_workflows else "")  # Each has its own T0.
        tasks, subjects = objects(parsed(row.pop(annotations))), parsed(row.pop(subject_data, ""))
        for subject in objects(list(subjects.values()) if isinstance(subjects, dict) else None)[:1]:
            row |= flatten({key: subject[key] for key in subject if key != "retired"}, INPUT)
        yield row | {prefix + task: cell for task, cell in _classified(tasks, counts)}

    table = reshaped(table, reshape)
    said = {"inputs": prefixed(table.columns, INPUT), "answers": prefixed(table.columns, ANSWER)}
    worker = table.find("username", "userid")
    return described(table, tool="Zooniverse", question=subject_ids, worker=worker, **said)


def _classified(tasks: list[dict[str, Any]], counts: Counter[str]) -> Iterator[tuple[str, str]]:
    for task in tasks:
        name, parts = as_cell(task.get("task")), objects(value := task.get("value"))
        if isinstance(value, dict):  # A simple dropdown, whose value may be the option's number.
            yield name, as_cell(value.get("label", value.get("value", value.get("selection"))))
        elif not parts:
            yield name, as_cell(value)
        elif "task" in parts[0]:  # A combo of tasks.
            yield from _classified(parts, counts)
        elif chosen := [part[key] for part in parts for key in ("choice", "label") if key in part]:
            yield name, as_cell(chosen)  # A survey or a dropdown.
        else:
            counts[REGIONS] += len(parts)


def prodigy(table: Table, wanted: Wanted) -> Table | None:
    """Read Prodigy's export, or return None.

    A choice's answer is in `accept`. Otherwise `answer` is a verdict on the task's `label`.
    """
    if not {"_input_hash", "answer"} <= set(table.columns):
        return None
    field, is_choice, key = (
        wanted.fields[0],
        "accept" in table.columns,
        table.find("id", "inputhash"),
    )
    are_spans = wanted.marked("spans") and "spans" in table.columns
    are_tags, label = field.is_list and not is_choice, table.find("label")
    # Unless they are tags, each label that is offered for a text makes a question.
    has_labels = not (is_choice or are_tags) and table.gather([key, label]).distinct(label) > 1
    verdicts = {"accept": "yes", "reject": "no"} if field.has("yes") else {}

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        offered, verdict = row.get(label, ""), row["answer"]
        tags = as_cell([offered] if verdict == "accept" else [])
        said = row.get("accept", tags if are_tags else verdicts.get(verdict, verdict))
        said = (row["spans"] or "[]") if are_spans else said
        worker = row.get("_annotator_id") or row.get("_session_id") or "annotator"
        yield row | {key: row[key] + (JOINT + offered) * has_labels, PERSON: worker, VALUE: said}

    inputs = [c for c in table.columns if not (_PRODIGYS.fullmatch(c) or (are_tags and c == label))]
    return described(
        reshaped(table, reshape),
        tool="Prodigy",
        question=key,
        worker=PERSON,
        inputs={column: column for column in inputs},
        answers={"label": VALUE} if is_choice or are_spans or "spans" not in table.columns else {},
        status="answer",
        not_counted={"ignore": "ignored in Prodigy"}
        | ({"reject": "rejected in Prodigy"} if is_choice or are_spans else {}),
    )


def argilla(table: Table, wanted: Wanted) -> Table | None:
    """Read Argilla's export, or return None.

    Each of its questions has parallel lists of responses, their users and their status.
    """
    lists = {c: f"{c}.users" for c in table.columns if f"{c}.users" in table.columns}
    if not lists:
        return None

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        for column in lists:
            states, given = listed(row.get(f"{column}.status", "")), parsed(row[column])
            if states and isinstance(given, list):
                sent = zip(given, states, strict=False)
                row[column] = as_cell([None if state in _UNSENT else x for x, state in sent])
        own = re.compile(r"status|_.*|.*\.(responses\.status|suggestion.*)")
        yield {column: cell for column, cell in row.items() if not own.fullmatch(column)}

    found = layouts.parallel_lists(reshaped(table, reshape), wanted, lists)
    answers = {column.removesuffix(".responses"): column for column in lists}
    return found and described(found, tool="Argilla", answers=answers)


def qualtrics(table: Table, wanted: Wanted) -> Table | None:
    """Read Qualtrics's export, or return None.

    It has a row for each person, below a row of the questions' texts and, lately, one of their ids.
    """
    person = table.find("responseid")
    texts, ids, *_ = [*table.sample[:2], Row(), Row()]
    if not ("ImportId" in ids.get(person, "") or texts.get(person, "").lower() == "response id"):
        return None
    asked = [c for c in table.columns if '"QID' in ids.get(c, "") or re.match(r"Q\d", c)]
    asked = [column for column in asked if not column.endswith("_TEXT")]
    asked = [c for c in asked if wanted.has_questions({c})] or asked
    table = reshaped(table, lambda row, _: [row] * (row != texts and "Import" not in row[person]))
    table = described(table, tool="Qualtrics", status=table.find("status"), not_counted=_TRIALS)
    asked = [column for column in asked if table.share(column, wanted.fields[0].accepts) >= 0.5]
    return layouts.row_a_person(table, wanted, {c: texts[c] for c in asked}) if asked else table
