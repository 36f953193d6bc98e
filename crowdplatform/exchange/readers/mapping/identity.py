"""Which columns say what question a row is about, and whose answer it is.

Names suggest, and values decide: a question's id repeats across workers, a row number never does,
and a kind of task repeats for one worker too.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.frames import Frame
from crowdplatform.exchange.readers.tables.table import Table

#: Between the cells of the columns that name a question together.
JOINT = " / "
_CELLS_STUDIED = 300_000
_ANSWER_WORDS = {*columns.LABEL_WORDS, *columns.WORKER_WORDS, "classification"}
_SURE_IDS = (*columns.ID_OR_TEXT, "questionid", "itemid", "taskid", "unitid", "subjectid")
_COMPARED = "(?:model|system|response|answer|output|item|image|text|product|candidate|option)"
_LEFT = re.compile(rf"{_COMPARED}?left|left{_COMPARED}|{_COMPARED}a|(?:model|system)1")
_RIGHT = re.compile(rf"{_COMPARED}?right|right{_COMPARED}|{_COMPARED}b|(?:model|system)2")
# How strongly a column's name, or the look of its values, says that it is the question.
_SURE, _ID, _FILE_OR_OTHER_ID, _CONTENT, _NOTHING = range(5)


class _Candidate(NamedTuple):
    column: str
    name: int
    distinct: int
    #: The share of answers whose value another worker has too.
    shared: float
    #: The share of rows that would be a worker's second answer to a question.
    repeated: float
    #: Whether its values are the ids of questions that exist.
    is_known: bool


def own_id_column(table: Table) -> str:
    """Return the column of another tool's export that holds the requester's own ids."""
    return table.format.inputs.get(columns.find(table.format.inputs, columns.ID), "")


def id_column(table: Table) -> str:
    """Return the column of ids in a table of questions. One called `question` may be the text."""
    if stated := own_id_column(table) or table.format.question:
        return stated
    sure = list(filter(None, map(table.find, columns.ID)))
    unsure = filter(None, map(table.find, columns.ID_OR_TEXT))
    named = sure + [column for column in unsure if table.share(column, cells.is_prose) <= 0.5]
    rows = len({tuple(row.values()) for row in table.sample})
    distinct = {column: len(set(table.first_cells(column))) for column in named}
    unique = [column for column in named if distinct[column] == rows]
    # A few twins are a fault to report. Many mean that `task` is a kind of task.
    return next(iter(unique + sure + [c for c in named if distinct[c] > 0.8 * rows]), "")


def worker_column(table: Table) -> str:
    """Return the column whose name says that it holds the workers.

    Of several, it is the first that is mostly filled in and tells workers apart.
    """

    def faults(column: str) -> tuple[bool, bool]:
        values = table.first_cells(column)
        return values.count("") > len(values) / 2, len(set(values)) < 2

    names = [word + end for word in columns.WORKER_WORDS for end in ("", "id", "name", "email")]
    found = filter(None, map(table.find, (*names, "completedby", "labeledby", "prolificpid")))
    return table.format.worker or min(found, key=faults, default="")


def unnamed_worker_column(table: Table, question: str, taken: Collection[str]) -> str:
    """Return the one column whose values recur across questions, but never within one."""
    asked, rows = len(set(table.first_cells(question))), len(table.sample)
    fitting = [
        column
        for column in table.columns
        if not (column in taken or columns.is_bookkeeping(column) or columns.is_gold(column))
        and not table.share(column, cells.is_content)
        and len({(row[question], row[column]) for row in table.sample}) == rows > asked
        and (asked == 1 or len(set(table.first_cells(column))) < rows)
    ]
    if len(fitting) > 1:
        raise table.source.unclear("worker", fitting)
    return "".join(fitting)


def compared_columns(table: Table, taken: Collection[str] = ()) -> list[tuple[str, str]]:
    """Return pairs of columns such as `left` and `right`, or `model_a` and `model_b`.

    Those with the shortest cells come first.
    """
    free = [column for column in table.columns if column not in taken]
    sides = ([c for c in free if side.fullmatch(columns.spelling(c))] for side in (_LEFT, _RIGHT))
    pairs = zip(*sides, strict=False)
    return sorted(pairs, key=lambda pair: len("".join(table.first_cells(pair[0]))))


def question_columns(
    table: Table, worker: str, taken: Collection[str], wanted: Wanted
) -> list[str]:
    """Return the columns that together name each row's question.

    There are none if only content does. One prompt makes a question for each pair that it compares,
    and for each of its turns.
    """
    if chosen := wanted.choices.question:
        is_one = "," not in chosen or chosen in table.columns
        return [table.named(name) for name in ([chosen] if is_one else chosen.split(","))]
    if table.format.inputs or table.format.question:
        return list(filter(None, [own_id_column(table) or table.format.question]))
    groups: list[Sequence[str]] = [*compared_columns(table, taken)]
    groups += [[turn]] if groups and (turn := table.find("turn")) else []
    parts = [column for group in groups for column in group]
    found = list(filter(None, [_question(table, [worker, *parts], {*taken, *parts}, wanted)]))
    frame = table.gather([*found, *parts], _CELLS_STUDIED) if groups else None
    for group in groups:
        if frame and (not found or frame.distinct(*found, *group) > frame.distinct(*found)):
            found += group
    return found


def _question(table: Table, others: list[str], taken: Collection[str], wanted: Wanted) -> str:
    """Return the column that names each row's question.

    `others` tell a question's rows apart: the worker's column, and any compared ones.
    """
    named = {c: _name(table, c, wanted) for c in table.columns if c not in taken}
    free = {c: name for c, name in named.items() if name < _NOTHING + (len(others) == 1)}
    first = (columns.find(free, [name]) for name in (*_SURE_IDS, *columns.ID, *columns.FILE))
    ranked = sorted(dict.fromkeys([*filter(None, first), *free]), key=free.__getitem__)
    if len(ranked) > 1:
        # Far more rows than the sample, since a file may list each worker's answers together.
        frame = table.gather([*ranked, *others], _CELLS_STUDIED // len(ranked))
        filled = [c for c in ranked if 2 * frame[c].where().sum() >= len(frame)]
        candidates = [_study(table, frame, c, free[c], others, wanted) for c in filled]
        ranked = [best.column] if (best := _choose(table, candidates)) else []
    is_content = ranked and free[ranked[0]] == _CONTENT and ranked[0] in wanted.content
    return "" if is_content or not ranked else ranked[0]


def _name(table: Table, column: str, wanted: Wanted) -> int:
    """Rank a column by how surely its name makes it the question's. A lower rank is surer.

    A rank above `_NOTHING` means that the column cannot be the question's.
    """
    spelling, words = columns.spelling(column), columns.words(column)
    if spelling in _SURE_IDS:
        is_text = spelling in columns.ID_OR_TEXT and table.share(column, cells.is_prose) > 0.5
        return _CONTENT if is_text else _SURE
    if spelling in columns.ID:
        return _ID
    if columns.is_bookkeeping(column) or columns.is_gold(column) or set(words) & _ANSWER_WORDS:
        return _NOTHING + 1
    if spelling in columns.FILE or words[-1] in ("id", "ids", "uid", "uuid"):
        return _FILE_OR_OTHER_ID
    is_content = column in wanted.content or set(words) & columns.CONTENT_WORDS
    return _CONTENT if is_content or table.share(column, cells.is_content) > 0.5 else _NOTHING


def _study(
    table: Table, frame: Frame, column: str, name: int, others: list[str], wanted: Wanted
) -> _Candidate:
    is_filled = frame[column].where()
    answers = np.unique(frame.key(column, *others)[is_filled], return_index=True)[1]
    workers = np.bincount(frame[column].codes[is_filled][answers])
    shared = workers[workers > 1].sum() / (len(answers) or 1)
    repeated = 1 - len(answers) / is_filled.sum() if len(answers) else 0
    is_known = wanted.has_questions({cell[:1000] for cell in table.first_cells(column)} - {""})
    return _Candidate(column, name, int((workers > 0).sum()), shared, repeated, is_known)


def _choose(table: Table, candidates: list[_Candidate]) -> _Candidate | None:
    """Choose the question's column. The `candidates` with the surest names come first."""
    fitting = [c for c in candidates if c.repeated < 0.5]
    named = [c for c in fitting if c.name < _NOTHING]
    shared = [c for c in named if c.shared >= (0.2 if c.name > _SURE else 1e-9)]
    shared = shared or [c for c in fitting if c.shared >= 0.5 and c.repeated < 0.05]
    if not shared:
        known = [c for c in fitting if c.is_known]
        ids = [c for c in candidates if c.name <= _ID]
        if not (known or named or ids) and len(fitting) > 1:
            raise table.source.unclear("question", [c.column for c in fitting])
        return next(iter(known or named or ids or fitting), None)

    least = min(c.repeated for c in shared)
    best, *others = (c for c in shared if c.repeated <= least + 0.05)
    rivals = [c for c in others if c.name == best.name and c.distinct != best.distinct]
    if best.name == _CONTENT and rivals:  # A question may show several texts.
        best, rivals = max([best, *rivals], key=lambda c: c.distinct), []
    is_sure = best.repeated <= 0.2 and (best.name < _NOTHING or best.shared >= 0.8)
    # A file with one answer to each question has ids that never repeat.
    for lone in (c for c in named if c.name <= _ID and not c.shared):
        if best.name > _SURE and lone.name == _SURE and best.shared < 0.5:
            return lone
        if not is_sure or (lone.name == _SURE and best.name > _SURE):
            rivals.append(lone)
    if len(known := [c for c in (best, *rivals) if c.is_known]) == 1:
        return known[0]
    if rivals:
        raise table.source.unclear("question", [c.column for c in (best, *rivals)])
    return best
