"""Which columns say what question a row is about, and whose answer it is.

Names suggest, and values decide: a question's id repeats across workers, a row number never does,
and a kind of task repeats for one worker too.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.source import Unclear

_CELLS_STUDIED = 300_000
_ANSWER_WORDS = {*columns.LABEL_WORDS, *columns.WORKER_WORDS, "classification"}
_SURE_IDS = (*columns.ID_OR_TEXT, "questionid", "itemid", "taskid", "unitid", "subjectid")


class _Name(IntEnum):
    """How strongly a column's name, or the look of its values, says that it is the question."""

    SURE = 0
    ID = 1
    FILE_OR_OTHER_ID = 2
    CONTENT = 3
    NOTHING = 4


@dataclass(frozen=True)
class _Candidate:
    column: str
    name: _Name
    distinct: int
    #: The share of answers whose value another worker has too.
    shared: float
    #: The share of rows that would be a worker's second answer to a question.
    repeated: float
    #: Whether its values are the ids of questions that exist.
    is_known: bool


def holds_prose(table: Table, column: str) -> bool:
    return table.share(column, cells.is_prose) > 0.5


def own_id_column(table: Table) -> str | None:
    """In another tool's export, the id that the requester gave the question before it went in."""
    own = columns.find(table.layout.inputs, columns.ID)
    return table.layout.inputs[own] if own else None


def id_column(table: Table) -> str | None:
    """In a table of questions, the column of their ids. One called `question` may be the text."""
    if stated := own_id_column(table) or table.layout.question:
        return stated
    sure = [column for name in columns.ID if (column := table.find([name]))]
    unsure = [column for name in columns.ID_OR_TEXT if (column := table.find([name]))]
    named = sure + [column for column in unsure if not holds_prose(table, column)]
    rows = len({tuple(row.values()) for row in table.sample})
    distinct = {column: len({row[column] for row in table.sample}) for column in named}
    unique = [column for column in named if distinct[column] == rows]
    # A few twins are a fault to report. Many mean that `task` is a kind of task.
    return next(iter(unique + sure + [c for c in named if distinct[c] > 0.8 * rows]), None)


def worker_names(table: Table) -> list[str]:
    """The columns such as `worker`, `coder_id` and `user_name`, the likeliest first."""
    names = [word + end for word in columns.WORKER_WORDS for end in ("", "id", "name", "email")]
    found = (table.find([name]) for name in (*names, "completedby", "labeledby", "prolificpid"))
    return [column for column in found if column]


def worker_column(table: Table) -> str:
    """By name; of several, the first that is mostly filled in and tells workers apart."""
    if table.layout.worker:
        return table.layout.worker

    def faults(column: str) -> tuple[bool, bool]:
        values = [row[column] for row in table.sample]
        return values.count("") > len(values) / 2, len(set(values)) < 2

    return min(worker_names(table), key=faults, default="")


def unnamed_worker_column(table: Table, question: str, taken: Collection[str]) -> str:
    """The one column whose values recur across questions, but never within one."""
    asked = len({row[question] for row in table.sample})
    fitting = [
        column
        for column in table.columns
        if column not in taken
        and not columns.is_bookkeeping(column)
        and not columns.is_gold(column)
        and not table.share(column, cells.is_content)
        and len({(row[question], row[column]) for row in table.sample}) == len(table.sample) > asked
        and (asked == 1 or len({row[column] for row in table.sample}) < len(table.sample))
    ]
    if len(fitting) > 1:
        raise Unclear(table.source, "worker", fitting)
    return fitting[0] if fitting else ""


def question_column(table: Table, worker: str, taken: Collection[str], wanted: Wanted) -> str:
    """In a file about questions, the column that names each; "" if only their content does."""
    if table.layout.inputs or table.layout.question:
        return own_id_column(table) or table.layout.question
    free = {
        column: name
        for column in table.columns
        if column not in taken and (name := _name(table, column, wanted)) is not None
    }
    order = (*_SURE_IDS, *columns.ID, *columns.FILE)
    first = [column for name in order if (column := columns.find(free, [name]))]
    ranked = sorted(dict.fromkeys([*first, *free]), key=free.__getitem__)
    if len(ranked) > 1:
        candidates = _study(table, {column: free[column] for column in ranked}, worker, wanted)
        ranked = [best.column] if (best := _choose(table, candidates)) else []
    if not ranked or (free[ranked[0]] is _Name.CONTENT and ranked[0] in wanted.content):
        return ""
    return ranked[0]


def _name(table: Table, column: str, wanted: Wanted) -> _Name | None:
    spelling, words = columns.spelling(column), columns.words(column)
    if spelling in _SURE_IDS:
        is_text = spelling in columns.ID_OR_TEXT and holds_prose(table, column)
        return _Name.CONTENT if is_text else _Name.SURE
    if spelling in columns.ID:
        return _Name.ID
    if columns.is_bookkeeping(column) or columns.is_gold(column) or set(words) & _ANSWER_WORDS:
        return None
    if spelling in columns.FILE or words[-1] in ("id", "ids", "uid", "uuid"):
        return _Name.FILE_OR_OTHER_ID
    is_content = column in wanted.content or set(words) & columns.CONTENT_WORDS
    if is_content or table.share(column, cells.is_content) > 0.5:
        return _Name.CONTENT
    return _Name.NOTHING


def _study(table: Table, names: dict[str, _Name], worker: str, wanted: Wanted) -> list[_Candidate]:
    """Far more rows than the sample, since a file may list each worker's answers together."""
    pairs: dict[str, list[tuple[int, int]]] = {column: [] for column in names}
    length = 0
    for _, row in islice(table, _CELLS_STUDIED // len(names)):
        length += 1
        for column, seen in pairs.items():
            if row[column]:
                seen.append((hash(row[column]), hash(row.get(worker))))
    candidates = []
    for column, seen in pairs.items():
        if 2 * len(seen) < length:
            continue
        workers = Counter(value for value, _ in set(seen))
        ids = {row[column][:1000] for row in table.sample} - {""}
        candidate = _Candidate(
            column,
            names[column],
            distinct=len(workers),
            shared=sum(count for count in workers.values() if count > 1) / (workers.total() or 1),
            repeated=1 - workers.total() / len(seen) if seen else 0,
            is_known=bool(wanted.has_questions and wanted.has_questions(ids)),
        )
        candidates.append(candidate)
    return candidates


def _choose(table: Table, candidates: list[_Candidate]) -> _Candidate | None:
    """`candidates` come in the order of their names' strength."""
    fitting = [c for c in candidates if c.repeated < 0.5]
    named = [c for c in fitting if c.name < _Name.NOTHING]
    shared = [c for c in named if c.shared >= (0.2 if c.name > _Name.SURE else 1e-9)]
    shared = shared or [c for c in fitting if c.shared >= 0.5 and c.repeated < 0.05]
    if not shared:
        known = [c for c in fitting if c.is_known]
        ids = [c for c in candidates if c.name <= _Name.ID]
        if not (known or named or ids) and len(fitting) > 1:
            raise Unclear(table.source, "question", [c.column for c in fitting])
        return next(iter(known or named or ids or fitting), None)

    least = min(c.repeated for c in shared)
    best, *others = (c for c in shared if c.repeated <= least + 0.05)
    rivals = [c for c in others if c.name == best.name and c.distinct != best.distinct]
    if best.name is _Name.CONTENT and rivals:  # A question may show several texts.
        best, rivals = max([best, *rivals], key=lambda c: c.distinct), []
    is_sure = best.repeated <= 0.2 and (best.name < _Name.NOTHING or best.shared >= 0.8)
    # A file with one answer to each question has ids that never repeat.
    for lone in (c for c in named if c.name <= _Name.ID and not c.shared):
        if best.name > _Name.SURE and lone.name is _Name.SURE and best.shared < 0.5:
            return lone
        if not is_sure or (lone.name is _Name.SURE and best.name > _Name.SURE):
            rivals.append(lone)
    if len(known := [c for c in (best, *rivals) if c.is_known]) == 1:
        return known[0]
    if rivals:
        raise Unclear(table.source, "question", [c.column for c in (best, *rivals)])
    return best
