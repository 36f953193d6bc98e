"""Records from a table, and what each of its columns is for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.identity import JOINT
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.tables.table import Row, Table

_IDS = ("id", "record", "recordid", "recid", "uniqueid", "uid", "uuid", "rowid", "key")
#: What a data frame's index is called in a file.
_INDEXES = ("column1", "unnamed0", "index")
#: Words for a column that says which records are the same, and the words that go with them.
_TELLING = {"cluster", "duplicate", "duplicates", "dup", "dupe", "canonical", "cid", "eid"}
_MAY_TELL = {"entity", "group", "match", "matches", "master", "label", "class", "same", "link"}
_WITH_THEM = {"id", "ids", "uid", "no", "num", "number", "key", "code", "is", "of", "as", "record"}
_is_code = re.compile(r"(?i)[\w.:#-]*\d[\w.:#-]*|true|false|yes|no").fullmatch


class RecordRow(NamedTuple):
    row: int
    id: str
    data: Row
    side: str = ""


def tells(name: str, cells: Sequence[str]) -> bool:
    """Whether a column gives away which records are the same, by its name and its first cells.

    `cluster_id` does. `label` or `group` does if it holds codes, since it may also name a firm.
    """
    words = set(columns.words(name))
    if columns.is_gold(name) or columns.spelling(name) in ("clusterid", "entityid", "trueid"):
        return True
    if not (own := words - _WITH_THEM) or not own <= _TELLING | _MAY_TELL:
        return False
    return bool(own & _TELLING or own != words or all(map(_is_code, filter(None, cells))))


def guess_roles(table: Table) -> dict[str, Role]:
    """Guess which column holds the ids, and hide those that would give the answer away."""
    hidden = {name for name in table.columns if tells(name, table.first_cells(name))}
    hidden |= {*table.format.hidden, *(["confidence"] if table.find("cluster") else [])}
    indexes = [name for name in map(table.find, _INDEXES) if table.share(name, str.isdigit) == 1]
    others = (name for name in table.columns if columns.is_id(name) and name not in hidden)
    distinct = (name for name in (*others, *indexes) if _is_distinct(table.first_cells(name)))
    # A column that is plainly the id stays so where ids repeat, which is a fault to report.
    key = table.find(*_IDS) or next(distinct, "")
    hidden |= set(indexes)
    return {
        name: Role.ID if name == key else Role.HIDDEN if name in hidden else Role.SHOWN
        for name in table.columns
    }


def _is_distinct(cells: list[str]) -> bool:
    return all(cells) and len(set(cells)) == len(cells)


def side_column(table: Table) -> str:
    """Return the column that says `left` or `right`, if one table holds both sides."""
    found = table.find("side")
    return found if table.share(found, lambda cell: cell.lower() in ("left", "right")) == 1 else ""


def read(
    table: Table, roles: Mapping[str, Role], side: str, sides: str = ""
) -> Iterator[RecordRow]:
    """Yield the table's records, each on `side` or on the one that the column `sides` names.

    Without a column of ids, a record's id is the file's name and its row, such as `shops-12`.
    """
    keys = [name for name in table.columns if roles[name] is Role.ID]
    kept = [name for name in table.columns if name not in (*keys, sides)]
    if not any(roles[name] is Role.SHOWN for name in kept):
        found = "Every column but the id is hidden" if kept else "The table has only ids"
        raise table.source.fault(
            f"There is nothing to compare. {found}, and matching needs a column such as a name."
        )
    stem = PurePosixPath(table.source.name).stem[:100]
    for number, row in table:
        name = JOINT.join([row[key] for key in keys]) if keys else f"{stem}-{number}"
        if keys and not any(row[key] for key in keys):
            raise table.source.fault(f"The record has no id in {quoted(keys[0])}.", number)
        data = {column: row[column] for column in kept}
        yield RecordRow(number, name, data, row[sides].lower() if sides else side)


def repeated_id(name: str) -> str:
    return (
        f"An earlier record also has the id {quoted(name)}. "
        "Each needs an id of its own, even if the two are duplicates."
    )
