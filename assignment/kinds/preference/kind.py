"""Which of two columns is better."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from assignment.errors import InputError
from assignment.kinds.field import Option
from assignment.kinds.kind import Habit, Kind, Stored
from assignment.kinds.preference.model import OUTCOMES, PreferenceTask
from assignment.kinds.schemas import Schema

_BY_SPELLING = {outcome.casefold(): outcome for outcome in OUTCOMES}
#: The position bias, as a share of a worker's answers, that gets a badge.
_MARKED = 0.2


class Preference(Kind):
    """A value is stored as `[outcome, swapped]`. `A` is the first column, wherever it stood."""

    title = "Comparison"
    summary = "The worker says which of two columns is better. Their sides are shuffled."
    has_habits = is_named = True
    options = {
        "between": Option("The two columns to compare", "columns", is_fixed=True),
        "systems": Option(
            "The columns that name who made each",
            "columns",
            is_required=False,
            help="Gives a leaderboard. Workers never see them.",
            is_private=True,
        ),
    }

    @classmethod
    def options_for(cls, values: Sequence[Any], given: Mapping[str, Any]) -> dict[str, Any]:
        return super().options_for(values, {"between": ["A", "B"], **given})

    def option_faults(self) -> dict[str, str]:
        options = self.field.options
        if set(options["between"]) & set(options["systems"] or ()):
            return {"systems": "These must not be the columns that are compared."}
        return {}

    def columns(self) -> Mapping[str, bool]:
        between, systems = self.field.options["between"], self.field.options["systems"]
        return dict.fromkeys(between, True) | dict.fromkeys(systems or (), False)

    def task(self) -> PreferenceTask:
        return PreferenceTask()

    @classmethod
    def parse(cls, cell: str) -> str:
        if not (outcome := _BY_SPELLING.get(cell.strip().casefold())):
            raise InputError(f"A preference is A, B or tie, not “{cell[:80]}”.")
        return outcome

    def clean(self, public: Any) -> Stored:
        if not (outcome := _BY_SPELLING.get(str(public).strip().casefold())):
            raise self.refusal(self.gettext("Give A, B or tie."))
        return [outcome, False]

    def public(self, stored: Stored) -> str:
        return stored[0]

    @property
    def outcomes(self) -> dict[str, str]:
        """Each with what it means to the requester."""
        return dict(zip(OUTCOMES, [*self.sides(), "Tie"], strict=True))

    def text(self, stored: Stored) -> str:
        return self.outcomes[stored[0]]

    def numeric(self, stored: Stored) -> tuple[int, bool]:
        return OUTCOMES.index(stored[0]), stored[1]

    def sides(self) -> tuple[str, str]:
        first, second = self.field.options["between"]
        return first, second

    def unswapped(self, stored: Stored) -> Stored:
        return [{"A": "B", "B": "A"}.get(stored[0], stored[0]), True]

    def schema(self) -> Schema:
        return {"type": "string", "enum": list(OUTCOMES)}

    def wanted(self) -> str:
        return '"A" if A is better, "B" if B is better, or "tie".'

    def reconciled(self, first: Stored, second: Stored) -> Stored:
        """A model whose choice follows the order has no preference."""
        return self.clean("tie")

    def result(self, row: Any) -> Stored:
        return [OUTCOMES[row[0]], False]

    def filters(self) -> list[tuple[Stored, str]]:
        return [(self.clean(outcome), meaning) for outcome, meaning in self.outcomes.items()]

    def habits(self, model: Any, worker: int) -> list[Habit]:
        bias = model.position_bias[worker]
        favoured, other = ("first", "second") if bias > 0 else ("second", "first")
        sentence = (
            f"In 100 answers they pick the one shown {favoured} about {100 * abs(bias):.0f} "
            f"more times than the one shown {other}, though the sides are shuffled."
            if abs(bias) >= _MARKED / 4
            else "It makes no clear difference to them which one is shown first."
        )
        badge = f"Favours the {favoured}" if abs(bias) >= _MARKED else ""
        return [Habit("Position bias", sentence, badge)]

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        return table[:, 0] == OUTCOMES.index(wanted[0])

    def label_names(self) -> Sequence[str]:
        return OUTCOMES
