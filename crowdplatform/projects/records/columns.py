"""The records' columns.

A question has two records, so `Project.columns` names each column twice: `left.name`, and
`right.name` beside it. Two tables may name a column differently, or one may lack it. What is shown
to workers is also what is compared, so that a hidden column can give nothing away to either.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from crowdplatform.projects.models import Project, Record
from crowdplatform.projects.questions import content

LEFT, RIGHT = SIDES = Record.Side.LEFT.value, Record.Side.RIGHT.value
Column = dict[str, Any]


def sides_of(project: Project) -> tuple[str, ...]:
    """Return the values that `Record.side` takes in this project."""
    return SIDES if project.match == Project.Match.BETWEEN else ("",)


def of_side(project: Project, side: str) -> dict[str, Column]:
    """Return the settings of a table's columns, by the names that its records use."""
    prefix = f"{side or LEFT}."
    own = (column for column in project.columns if column["name"].startswith(prefix))
    return {column["name"].removeprefix(prefix): column for column in own}


def shown(project: Project, side: str) -> list[str]:
    return [name for name, column in of_side(project, side).items() if not column["hidden"]]


def hiding(project: Project, side: str) -> dict[str, bool]:
    """Return whether each known column is hidden, by its name in lower case, for new records.

    A column that this side lacks is hidden if the other side hides it. With no `side`, a column is
    hidden if either does.
    """
    hidden: dict[str, bool] = {}
    for each in SIDES:
        for name, column in of_side(project, each).items():
            hidden[name.casefold()] = column["hidden"] or hidden.get(name.casefold(), False)
    own = of_side(project, side) if side else {}
    return hidden | {name.casefold(): column["hidden"] for name, column in own.items()}


def names(project: Project) -> list[str]:
    """Return the names of all the records' columns, hidden ones too, each once."""
    return list(dict.fromkeys(name for side in SIDES for name in of_side(project, side)))


def rows(project: Project) -> list[tuple[str, str]]:
    """Return the shown columns as (left, right). One with no partner has "" beside it."""
    lefts, rights = shown(project, LEFT), shown(project, RIGHT)
    linked = set(content.pairs(project.columns))
    partners = {a: b for a in lefts for b in rights if (f"{LEFT}.{a}", f"{RIGHT}.{b}") in linked}
    alone = [("", name) for name in rights if name not in partners.values()]
    return [(name, partners.get(name, "")) for name in lefts] + alone


def with_new(project: Project, side: str, hidden: Mapping[str, bool]) -> list[Column]:
    """Return the project's columns with those of a table, which say whether they are `hidden`.

    A new column stands beside the other table's column of the same name.
    """
    changes = [
        {"name": f"{each}.{name}", "hidden": is_hidden}
        for name, is_hidden in hidden.items()
        for each in ([side] if side else SIDES)
    ]
    merged = content.merge_columns(project.columns, changes)
    old = {column["name"] for column in project.columns}
    free = _free(merged)
    lefts = {_own_name(name).casefold(): name for name in free if name.startswith(LEFT)}
    namesakes = ((lefts.get(_own_name(name).casefold()), name) for name in free)
    links = [(a, b) for a, b in namesakes if a and b.startswith(RIGHT) and not {a, b} <= old]
    return content.merge_columns(merged, [{"name": b, "beside": a} for a, b in links])


def with_links(project: Project, links: Iterable[tuple[str, str]]) -> list[Column]:
    """Return the project's columns with each (left, right) side by side, if both stand alone."""
    free = _free(project.columns)
    named = ((f"{LEFT}.{a}", f"{RIGHT}.{b}") for a, b in links)
    changes = [{"name": b, "beside": a} for a, b in named if a in free and b in free]
    return content.merge_columns(project.columns, changes)


def without_side(project: Project, side: str) -> list[Column]:
    """Return the columns that are left once a table has no records."""
    names = [column["name"] for column in project.columns]
    return without(project, {name for name in names if not side or name.startswith(f"{side}.")})


def without(project: Project, gone: Collection[str]) -> list[Column]:
    """Return the project's other columns. One that stood beside any of these stands alone."""
    return [
        {key: value for key, value in column.items() if key != "beside" or value not in gone}
        for column in project.columns
        if column["name"] not in gone
    ]


def unused(project: Project, among: Iterable[str]) -> set[str]:
    """Return the project's names for those of these columns that no record of a table fills."""
    wanted, records = set(map(str.casefold, among)), Record.objects.of(project)
    return {
        f"{each}.{name}"
        for side in sides_of(project)
        for name in of_side(project, side)
        if name.casefold() in wanted and not records.filter(side=side, data__has_key=name).exists()
        for each in ([side] if side else SIDES)
    }


def mirrored(project: Project, changes: Sequence[Column]) -> list[Column]:
    """Return these changes as they apply to the project. In one table, both sides change alike."""
    if project.match != Project.Match.WITHIN:
        return list(changes)
    current = {column["name"]: column for column in project.columns}
    return [
        {"name": f"{side}.{_own_name(change['name'])}", key: change[key]}
        for change in changes
        for key in change.keys() & {"hidden", "kind"}
        if change[key] != current[change["name"]][key]
        for side in SIDES
    ]


def check(project: Project) -> None:
    """Refuse columns that leave a table with nothing to compare, or that are wrongly linked."""
    for side in (side for side, count in project.records_by_side.items() if count):
        if not shown(project, side):
            whose = f"The {side} records" if side else "The records"
            hidden = ", ".join(f"“{name}”" for name in of_side(project, side))
            has = f"only hidden columns: {hidden}" if hidden else "no column but their id"
            raise ValidationError(
                f"There is nothing to compare. {whose} have {has}. "
                "Matching needs a column such as a name or an address."
            )
    for left, right in content.pairs(project.columns):
        if not (left.startswith(LEFT) and right.startswith(RIGHT)):
            raise ValidationError("Put a column of the right records beside one of the left.")


def of_question(left: Mapping[str, str], right: Mapping[str, str]) -> dict[str, str]:
    """Return the `data` of the question about two records."""
    data = {f"{LEFT}.{name}": text for name, text in left.items()}
    return data | {f"{RIGHT}.{name}": text for name, text in right.items()}


def _own_name(name: str) -> str:
    return name.partition(".")[2]


def _free(columns: Sequence[Column]) -> list[str]:
    linked = {name for pair in content.pairs(columns) for name in pair}
    return [column["name"] for column in columns if column["name"] not in linked]
