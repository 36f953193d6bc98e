"""Sorting an upload of loose files and ZIPs into media, a table and clutter."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.formats.folders import read_folder
from crowdplatform.exchange.readers.media.images import IMAGE_SUFFIXES
from crowdplatform.exchange.readers.media.recordings import RECORDINGS
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.tables.opening import TABLE_SUFFIXES, read_table
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.archive import open_archive
from crowdplatform.exchange.readers.uploads.source import BadFile, Source

MEDIA_SUFFIXES = (*sorted(IMAGE_SUFFIXES), *RECORDINGS)
#: Only the formats of spans and boxes have these.
_MARKS_SUFFIXES = {".xml", ".yaml", ".yml", ".names", ".conll", ".iob", ".iob2", ".bio"}
_CLUTTER = re.compile(r"(^|/)(\.|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
# Label Studio puts eight hex digits before the name of each file uploaded to it.
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
_ACCEPTED = (
    "Upload a table (CSV, TSV, xlsx, JSON, JSON Lines, Parquet), images (JPEG, PNG, GIF, WebP, "
    "AVIF, BMP, TIFF, HEIC), audio, video, or a ZIP of these."
)
_NO_MARKS = "This kind of file can be imported only as spans or boxes, into a field of that kind."
_NOT_SHOWN = "not a kind of file that can be shown"


class FileNames:
    """This finds the file that a cell means, by as much of its path as the cell gives."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in paths:
            self.by_name[_parts(path)[-1]].append(path)

    def matches(self, cell: str) -> list[str]:
        """Return the paths that fit the cell best. There are several if it is ambiguous."""
        if not names_media(cell):
            return []
        for parts in (_parts(cell), _parts(unquote(cell))):
            if paths := self.by_name.get(parts[-1]):
                return [cell] if cell in paths else _closest(parts, paths)
            if paths := self.by_name.get(_UPLOAD_PREFIX.sub("", parts[-1])):
                return paths
        return []


def names_media(cell: str) -> bool:
    return len(cell) < 1000 and cell.lower().endswith(MEDIA_SUFFIXES)


def _parts(path: str) -> list[str]:
    # Label Studio gives a local file as `/data/local-files/?d=PATH`.
    return re.split(r"[/\\]|\?d=", path.casefold())


def _closest(wanted: list[str], paths: list[str]) -> list[str]:
    """Return the paths that end most like `wanted`. `x/1.jpg` never means `y/1.jpg`."""
    wanted = [part for part in wanted if part not in ("", ".")]
    ranks = {}
    for path in paths:
        parts = _parts(path)
        shared = min(len(parts), len(wanted))
        if parts[-shared:] == wanted[-shared:]:
            ranks[path] = (shared, len(parts) == len(wanted))
    best = max(ranks.values(), default=None)
    return [path for path, rank in ranks.items() if rank == best]


@dataclass
class Bundle:
    media: dict[str, Source] = field(default_factory=dict)  # By path.
    table: Table | None = None
    ignored: list[tuple[str, str]] = field(default_factory=list)  # Path and reason.

    @cached_property
    def names(self) -> FileNames:
        return FileNames(self.media)


def check_upload(uploads: Sequence[Source]) -> None:
    """Refuse what can be refused without reading any file's content."""
    if not uploads:
        raise BadFile("Choose at least one file.")
    if len(uploads) > limits.UPLOAD_FILES:
        raise BadFile(f"Upload at most {limits.UPLOAD_FILES:,} files at a time, or ZIP them.")
    if sum(upload.size for upload in uploads) > limits.UPLOAD_BYTES:
        raise BadFile(f"Upload at most {limits.UPLOAD_BYTES // limits.MB:,} MB at a time.")
    bundle = Bundle()
    for upload in uploads:
        if upload.suffix == ".zip":
            with open_archive(upload):
                continue
        if not _sort(upload, bundle, []):
            raise _wrong_kind(upload)
        if upload.suffix in TABLE_SUFFIXES:
            upload.check_size(limits.TABLE_BYTES)


def _wrong_kind(upload: Source) -> BadFile:
    return upload.fault(f"This kind of file cannot be imported. {_ACCEPTED}")


@contextmanager
def open_bundle(
    uploads: Sequence[Source],
    read_marks: Callable[[str, Sequence[Source], Bundle], None] | None = None,
) -> Iterator[Bundle]:
    """Open the uploaded files and ZIPs as one bundle of a table and its media.

    A loose file of an unknown kind is refused. Inside a ZIP it is only ignored. `read_marks` gets
    the upload's name and its files other than media, and may set the table.
    """
    bundle = Bundle()
    loose_tables: list[Source] = []
    zipped_tables: list[Source] = []
    with ExitStack() as archives:
        for upload in uploads:
            if upload.suffix != ".zip":
                if not _sort(upload, bundle, loose_tables):
                    raise _wrong_kind(upload)
                continue
            for entry in archives.enter_context(open_archive(upload)):
                if not _sort(entry, bundle, zipped_tables):
                    bundle.ignored.append((entry.name, _NOT_SHOWN))
        if read_marks:
            named = [each for each in uploads if each.suffix == ".zip"] or loose_tables or uploads
            read_marks(named[0].name, loose_tables + zipped_tables, bundle)
        bundle.table = bundle.table or _choose_table(bundle, loose_tables, zipped_tables)
        if not bundle.table and not bundle.media:
            raise BadFile(f"There is nothing to import. {_ACCEPTED}")
        yield bundle


def _sort(source: Source, bundle: Bundle, tables: list[Source]) -> bool:
    if _CLUTTER.search(source.name):
        bundle.ignored.append((source.name, "a system or hidden file"))
    elif source.suffix in TABLE_SUFFIXES | _MARKS_SUFFIXES:
        tables.append(source)
    elif source.suffix not in MEDIA_SUFFIXES:
        return False
    elif bundle.media.setdefault(source.name, source) is not source:
        raise source.fault("Two files have this path. Rename one, or ZIP them in two folders.")
    return True


def _choose_table(bundle: Bundle, loose: list[Source], zipped: list[Source]) -> Table | None:
    for source in (each for each in loose if each.suffix in _MARKS_SUFFIXES):
        raise source.fault(f"{_NO_MARKS} {_ACCEPTED}")
    bundle.ignored += [(x.name, _NOT_SHOWN) for x in zipped if x.suffix in _MARKS_SUFFIXES]
    zipped = [source for source in zipped if source.suffix in TABLE_SUFFIXES]
    if not loose and not bundle.media:
        loose, zipped = zipped, []
    if len(loose) > 1 and not zipped and (folder := read_folder(loose)):
        return folder
    if len(loose) > 1:
        names = " and ".join(quoted(source.name) for source in loose[:2])
        raise BadFile(f"{names} are both tables. Import one table at a time.")
    table = read_table(loose[0]) if loose else None
    # Beside media, notes and per-file annotations are as common as a table that names the files.
    candidates = [source for source in zipped if source.suffix != ".txt"]
    if not table and len(candidates) == 1:
        found = read_table(candidates[0])
        if any(bundle.names.matches(cell) for row in found.sample for cell in row.values()):
            table = found
    bundle.ignored += [
        (source.name, "not the one table that names the media")
        for source in zipped
        if not table or source is not table.source
    ]
    return table
