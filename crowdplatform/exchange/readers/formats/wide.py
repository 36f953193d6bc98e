"""A table with a row for each question and a column for each rater."""

from collections import Counter
from collections.abc import Iterator

from crowdplatform.exchange.readers.formats.reshaping import is_id, reshaped
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.identity import id_column, worker_names
from crowdplatform.exchange.readers.mapping.wanted import Wanted, WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.table import Layout, Row, Table

_WORKER, _LABEL = "(column's name)", "(column's value)"
_NO_PERSON = {*columns.LABEL, *columns.PREDICTION, *columns.PREDICTION_WORDS, "target"}


def read(table: Table, wanted: Wanted) -> Table | None:
    if not wanted.answers or wanted.choices.worker or wanted.choices.fields:
        return None
    chosen = wanted.choices.question
    question = table.named(chosen) if chosen else id_column(table) or table.columns[0]
    field, named_in = wanted.fields[0], _name_columns(table)
    if not (raters := list(named_in) or rater_columns(table, field, question)):
        return None
    others = [column for column in table.columns if column not in {*raters, *named_in.values()}]

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        about = {column: row[column] for column in others}
        yield about  # It is a question even if nobody has answered it.
        for rater in raters:
            is_gap = row[rater].lower() in cells.MISSING and not (
                field.knows and field.knows(row[rater])
            )
            if row[rater] and not is_gap:
                worker = row[named_in[rater]] if named_in else rater
                yield about | {_WORKER: worker, _LABEL: row[rater]}
            counts["Cells such as NA, read as no answer"] += is_gap

    stacked = reshaped(table, reshape)
    gold = columns.find(others, columns.GOLD)
    inputs = {column: column for column in others if column != gold}
    listed = ", ".join(map(cells.quoted, raters[:10])) + ", …" * (len(raters) > 10)
    stacked.layout = Layout(
        f"a table with a column for each rater ({listed})",
        question=question,
        worker=_WORKER,
        inputs=inputs if len(inputs) > 1 and inputs.keys() >= set(wanted.content) else {},
        answers={"label": _LABEL},
        gold={"label": gold} if gold else {},
    )
    return stacked


def _name_columns(table: Table) -> dict[str, str]:
    """Where `worker_1` says who gave `label_1`: by each label's column, that of its worker."""
    workers: dict[str, str] = {}
    labels: dict[str, str] = {}
    for column in table.columns:
        words = columns.words(column)
        number, rest = "".join(filter(str.isdigit, words)), {w for w in words if not w.isdigit()}
        if number and columns.is_label(column):
            labels[column] = number
        elif number and len(kind := rest - {"id", "name"}) == 1 and kind <= {*columns.WORKER_WORDS}:
            workers.setdefault(number, column)
    are_pairs = len(labels) > 1 and sorted(labels.values()) == sorted(workers)
    return {column: workers[number] for column, number in labels.items()} if are_pairs else {}


def rater_columns(table: Table, field: WantedField, question: str) -> list[str]:
    """Two or more columns with the same kind of value, where no column names the workers."""
    asked = [row[question] for row in table.sample]
    if worker_names(table) or table.find(columns.MODEL) or len(set(asked)) < 0.9 * len(asked):
        return []
    values = {
        column: {row[column].casefold() for row in table.sample} - {"", *cells.MISSING}
        for column in table.columns
        if column != question
        and not (columns.is_gold(column) or columns.is_bookkeeping(column) or is_id(column))
        and table.share(column, lambda c: field.accepts(c) or c.lower() in cells.MISSING) >= 0.5
    }
    named = [c for c in values if set(columns.words(c)) & set(columns.WORKER_WORDS)]
    stems = Counter(stem for column in values if (stem := column.rstrip("0123456789")) != column)
    numbered = [c for c in values if stems[c.rstrip("0123456789")] > 1 and c[:7] != "column "]
    # A label beside a prediction is no pair of raters.
    people = {c: own for c, own in values.items() if columns.spelling(c) not in _NO_PERSON}
    everyone = Counter(value for own in people.values() for value in own)
    alike = [
        c for c, own in people.items() if 2 * sum(everyone[v] > 1 for v in own) >= len(own) > 0
    ]
    # A rater may have no answer in the first rows.
    unheard = [c for c in table.columns if c not in values and not table.share(c, bool)]
    for raters in (named, numbered, alike):
        if len(raters) > 1:
            like = {column.rstrip("0123456789") for column in raters}
            late = [c for c in unheard if raters is alike or c.rstrip("0123456789") in like]
            return raters + [column for column in late if not columns.is_gold(column)]
    return []
