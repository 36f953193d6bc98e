"""A model's predictions: its labels, or its probabilities with a column for each label."""

import re

from crowdplatform.exchange.readers.answers import AnswerReader, AnswerRow
from crowdplatform.exchange.readers.mapping import columns, field_columns
from crowdplatform.exchange.readers.mapping.wanted import ANY_LABEL, Wanted
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.table import Row, Table

_PROBABILITY_OF = re.compile(
    r"(?:p|probs?|proba|probability|probabilities|scores?|distribution)(?:[._: ]+(.+)|\((.+)\))",
    re.IGNORECASE,
)


class PredictionReader(AnswerReader):
    """`model` names the model where the file has no column for that."""

    naming = field_columns.PREDICTIONS
    confidence_names = (*columns.CONFIDENCE, "score")

    def __init__(self, table: Table, wanted: Wanted = ANY_LABEL, model: str = "model") -> None:
        self.name = model
        self.probabilities: dict[str, str] = {}
        super().__init__(table, wanted)

    @property
    def mapping(self) -> dict[str, str]:
        return super().mapping | dict.fromkeys(self.probabilities, "probability")

    def _check_worker(self) -> None:
        """No worker is needed."""

    def _field_columns(self, taken: set[str]) -> dict[str, str]:
        table = self.table
        self.probabilities = probability_columns(table)
        if not (
            self.wanted.choices.fields or table.layout.answers or table.find(self.naming.label)
        ):
            self.probabilities = self.probabilities or {
                column: column
                for column in table.columns
                if column not in taken
                and not self.wanted.is_named_field(column)
                and table.share(column, _is_share) == 1
            }
            if len(self.probabilities) > 1:
                taken |= {c for c in table.columns if not self.wanted.is_named_field(c)}
                return field_columns.field_columns(table, self.wanted, self.naming, "", taken)
            self.probabilities = {}
        return super()._field_columns(taken | set(self.probabilities))

    def _answer(self, number: int, row: Row) -> AnswerRow | None:
        if self.table.layout.tool and self.model and not row[self.model]:
            return None  # Label Studio lists people's answers beside the predictions.
        answer = super()._answer(number, row)
        shares = {
            label: share
            for column, label in self.probabilities.items()
            if _is_share(row[column]) and (share := cells.number(row[column]))
        }
        return answer._replace(distribution=shares) if answer and shares else answer

    def _choice(self, number: int, row: Row) -> tuple[str, float | None]:
        if not self.probabilities or (self.label and self.confidence):
            return super()._choice(number, row)
        chances = {
            label: chance
            for column, label in self.probabilities.items()
            if (chance := self._probability(number, row[column])) is not None
        }
        # Sorting first lets a tie fall the same way whatever the order of the columns.
        likeliest = max(sorted(chances), key=chances.__getitem__, default="")
        label = row[self.label] if self.label else likeliest
        return label, chances.get(label)

    def _author(self, row: Row) -> tuple[str, bool]:
        column = self.model or self.worker
        return (column and row[column]) or self.name, True


def probability_columns(table: Table) -> dict[str, str]:
    """Columns such as `p(cat)` and `prob_cat`, and the label of each."""
    return {
        column: found[1] or found[2]
        for column in table.columns
        if (found := _PROBABILITY_OF.fullmatch(column))
    }


def _is_share(text: str) -> bool:
    try:
        value = cells.number(text)
    except ValueError:
        return False
    return value is not None and 0 <= value <= 1
