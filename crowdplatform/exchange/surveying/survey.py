"""What an upload holds, found out with no project to say what is wanted. Nothing is written."""

import base64
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from crowdplatform.exchange.marks.uploads import MarksReader
from crowdplatform.exchange.readers import records
from crowdplatform.exchange.readers.answers import with_own_questions
from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import ANY_LABEL, Marked
from crowdplatform.exchange.readers.media.images import IMAGE_SUFFIXES, read_image
from crowdplatform.exchange.readers.media.linking import FILE
from crowdplatform.exchange.readers.questions import Role, guess_roles, question_columns
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.grid import GridTable
from crowdplatform.exchange.readers.tables.opening import TABLE_SUFFIXES, read_table
from crowdplatform.exchange.readers.tables.table import Row, Table
from crowdplatform.exchange.readers.uploads.bundle import Bundle, open_bundle
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.exchange.surveying import labels
from crowdplatform.exchange.surveying.labels import FoundLabels

#: The fields that COCO, CoNLL and the like are read for.
_MARKED = (Marked("boxes", "image"), Marked("spans", "text"))
_PICTURE_SIDE = 800
_ROWS = 100
_SIDES = dict.fromkeys(("a", "1", "left", "ltable", "chosen"), 0)
_SIDES |= dict.fromkeys(("b", "2", "right", "rtable", "rejected"), 1)
_TEXTS = ("text", "sentence", "tweet", "query", "prompt")
_PARTS = ("title", "name", "description", "price", "address", "city", "body")
_NO_PAIR = re.compile(r"\b(column|address|line|phone|annotator|rater|worker|label)\b")


class Column(NamedTuple):
    name: str
    #: The role that an import of questions would give it.
    role: Role
    #: The role that an import of records would give it.
    role_in_record: Role
    #: What its cells mostly are: `prose`, `picture`, `recording`, or else `short`.
    holds: str
    example: str


@dataclass(frozen=True)
class Listing:
    """One table, or the list of the files where there is no table."""

    name: str
    size: int
    columns: list[Column]
    #: The first rows, with each uploaded picture as a `data:` URL.
    rows: list[Row]

    def holding(self, *kinds: str) -> list[str]:
        return [column.name for column in self.columns if column.holds in kinds]

    @cached_property
    def shown(self) -> list[Column]:
        return [column for column in self.columns if column.role is Role.SHOWN]

    @cached_property
    def has_links(self) -> bool:
        """Whether its pictures are URLs, as opposed to uploaded files."""
        return any("://" in each.example for each in self.columns if each.holds == "picture")

    @cached_property
    def systems(self) -> tuple[str, str] | None:
        """The two columns that name who made each of two responses."""
        return next((pair for pair in self._pairs if _names_a_system(pair[0])), None)

    @cached_property
    def named_sides(self) -> tuple[str, str] | None:
        """The two columns whose names make them a pair, such as `reply_a` and `reply_b`."""
        pairs = (p for p in self._pairs if not (_names_a_system(p[0]) or columns.is_id(p[0])))
        prose = self.holding("prose")
        return min(pairs, key=lambda pair: pair[0] not in prose, default=None)

    @cached_property
    def sides(self) -> tuple[str, str] | None:
        """Two columns that could be compared: a named pair, or the last two that are alike."""
        alike = (self.holding(kind) for kind in ("picture", "recording", "prose"))
        return self.named_sides or next(((x[-2], x[-1]) for x in alike if len(x) > 1), None)

    @cached_property
    def has_pairs(self) -> bool:
        """Whether each row holds two things, rather than one thing with a title and a text."""
        shown = self.shown
        are_alike = len(shown) == 2 and shown[0].holds == shown[1].holds
        are_parts = any(columns.has_word(column.name, _PARTS) for column in shown)
        return bool(self.named_sides) or (are_alike and not are_parts)

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        stems: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for column in self.columns:
            words = columns.words(column.name)
            for side in (_SIDES[word] for word in words if word in _SIDES):
                stems[" ".join(word for word in words if word not in _SIDES)][side] = column.name
        # Three numbered columns are a list, and the two lines of an address are no pair either.
        names = {" ".join(columns.words(column.name)) for column in self.columns}
        return [
            (pair[0], pair[1])
            for stem, pair in stems.items()
            if len(pair) == 2 and f"{stem} 3" not in names and not _NO_PAIR.search(stem)
        ]


def _names_a_system(name: str) -> bool:
    return columns.has_word(name, ("model", "system")) and len(columns.words(name)) == 2


@dataclass(frozen=True)
class Survey:
    """It has one listing, two for two tables, or none for a project that starts without data."""

    name: str = ""
    listings: list[Listing] = field(default_factory=list)
    labels: FoundLabels | None = None
    media_count: int = 0
    has_table: bool = False
    #: The tool whose format the files are in, and whether they hold answers as well.
    tool: str = ""
    has_answers: bool = False
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    #: None where the format leaves no doubt.
    has_header: bool | None = None


def survey(files: Sequence[Source], sheet: str = "", has_header: bool | None = None) -> Survey:
    """Look through the files. `BadFile` says why they cannot be read."""
    with ExitStack() as opened:
        try:
            bundle = _open(files, opened)
        except BadFile:
            if len(files) != 2 or not all(file.suffix in TABLE_SUFFIXES for file in files):
                raise
            listings = [list_table(read_table(file), Bundle()) for file in files]
            return Survey(" and ".join(map(_title, files)), listings, has_table=True)
        if bundle.table is None:
            return _of_media(files, bundle)
        plain = bundle.table
        if not plain.format.layout and (sheet or has_header is not None):
            plain = read_table(plain.source, sheet, has_header)
        with plain.source.naming_rows():
            return _of_table(plain, bundle)


def _open(files: Sequence[Source], opened: ExitStack) -> Bundle:
    with suppress(BadFile):  # A file that only looks like spans or boxes may still be a table.
        return opened.enter_context(open_bundle(files, MarksReader(_MARKED)))
    return opened.enter_context(open_bundle(files))


def _of_media(files: Sequence[Source], bundle: Bundle) -> Survey:
    paths = sorted(bundle.media)
    archive = files[0].name if len(files) == 1 and files[0].suffix == ".zip" else ""
    column = Column(FILE, Role.SHOWN, Role.SHOWN, _holds(paths[:500], bundle), paths[0])
    listing = Listing(archive, len(paths), [column], [_as_shown({FILE: paths[0]}, bundle)])
    name = _title(files[0]) if archive else f"{column.holds.capitalize()}s"
    return Survey(name, [listing], labels.of_folders(paths), media_count=len(paths))


def _of_table(plain: Table, bundle: Bundle) -> Survey:
    table = with_own_questions(recognise(plain, ANY_LABEL))
    if table.format.answers and not table.format.inputs:
        raise table.source.fault(
            "It holds answers, but nothing of their questions for workers to see. Make the project "
            "from the questions, and then import this file under Questions > Add questions."
        )
    listing = list_table(table, bundle)
    grid = plain.grid if isinstance(plain, GridTable) else None
    is_header_in_doubt = isinstance(plain, GridTable) and not plain.is_header_sure
    return Survey(
        _title(table.source),
        [listing],
        labels.of_table(table, {column.name: column.role for column in listing.columns}),
        media_count=len(bundle.media),
        has_table=True,
        tool=table.format.tool,
        has_answers=bool(table.format.answers),
        sheets=getattr(grid, "sheets", []),
        sheet=getattr(grid, "sheet", ""),
        has_header=getattr(plain, "has_header", None) if is_header_in_doubt else None,
    )


def list_table(table: Table, bundle: Bundle) -> Listing:
    if not table.sample:
        raise table.source.fault("There are no rows in it.")
    named, roles, as_records = (
        question_columns(table),
        guess_roles(table),
        records.guess_roles(table),
    )
    described = []
    for name, column in named.items():
        filled = list(filter(None, table.first_cells(column)))
        holds, example = _holds(filled, bundle), next(iter(filled), "")
        if holds == "short" and columns.spelling(name) in _TEXTS:
            holds = "prose"
        described.append(Column(name, roles[name], as_records[column], holds, example))
    first = table.sample[: 1 if bundle.media else _ROWS]
    rows = [{name: row[column] for name, column in named.items()} for row in first]
    # Another tool's export lists a question once for each answer.
    key = table.format.question if table.format.answers else ""
    frame = table.gather([key or _shortest(table)])
    size = frame.distinct(key) if key else len(frame)
    return Listing(table.source.name, size, described, [_as_shown(row, bundle) for row in rows])


def _shortest(table: Table) -> str:
    """Return the column that takes least memory to count the rows by."""
    return min(table.columns, key=lambda name: sum(map(len, set(table.first_cells(name)))))


def _holds(filled: Sequence[str], bundle: Bundle) -> str:
    def kinds() -> Iterator[str]:
        for cell in filled[:50]:
            is_file = "://" in cell[:10] or bundle.names.matches(cell)
            suffix = PurePosixPath(cell.partition("?")[0][-20:]).suffix.lower()
            if is_file and suffix in IMAGE_SUFFIXES:
                yield "picture"
            elif is_file:
                yield "short" if "://" in cell[:10] else "recording"
            else:
                is_sentence = cells.is_content(cell) and (" " in cell or not cell.isascii())
                yield "prose" if is_sentence or "。" in cell else "short"

    return next((kind for kind, _ in Counter(kinds()).most_common(1)), "short")


def _as_shown(row: Mapping[str, str], bundle: Bundle) -> Row:
    return {name: _cell_as_shown(cell, bundle) for name, cell in row.items()}


def _cell_as_shown(cell: str, bundle: Bundle) -> str:
    for source in (bundle.media[path] for path in bundle.names.matches(cell)[:1]):
        if source.suffix not in IMAGE_SUFFIXES:
            return "▶ Workers can play the recording here."
        try:
            picture = read_image(source, _PICTURE_SIDE)
        except BadFile as fault:
            return str(fault)
        return f"data:{picture.content_type};base64,{base64.b64encode(picture.content).decode()}"
    return cell


def _title(source: Source) -> str:
    """Return a file's name as a project might be called: `app_reviews.csv` gives App reviews."""
    words = PurePosixPath(source.name).stem.replace("_", " ").replace("-", " ").strip()[:90]
    return words[:1].upper() + words[1:]
