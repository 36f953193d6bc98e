"""ZIP files. Entries are only ever read, never unpacked under their own names."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean, quoted
from crowdplatform.exchange.readers.uploads.source import Source

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_ESCAPES = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@contextmanager
def open_archive(source: Source) -> Iterator[list[Source]]:
    """Open a ZIP, and give its files, named by their paths, until the block ends."""
    with source.open() as file:
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE as error:
            raise source.fault("This is not a readable ZIP. Was it cut short?") from error
        with archive:
            check_expansion(source, archive, limits.ZIP_EXPANDED_BYTES)
            entries = []
            for entry in archive.infolist():
                path = _path(entry)
                if _ESCAPES.search(path):
                    raise source.fault(f"The path {quoted(path)} leads outside the ZIP.")
                if not path.endswith("/"):
                    opener = partial(_open_entry, source, archive, entry)
                    entries.append(Source(path, entry.file_size, opener, source.encoding))
            yield entries


def check_expansion(source: Source, archive: zipfile.ZipFile, most: int) -> None:
    """Refuse a ZIP that holds too many files, or would expand too far.

    Its declared sizes can be trusted, because `zipfile` never returns more.
    """
    entries = archive.infolist()
    if len(entries) > limits.ZIP_ENTRIES:
        raise source.fault(f"It holds more than {limits.ZIP_ENTRIES:,} files. Split it.")
    allowed = min(most, max(limits.ZIP_ALLOWANCE_BYTES, limits.ZIP_RATIO * source.size))
    expanded = sum(entry.file_size for entry in entries)
    if expanded > allowed:
        raise source.fault(
            f"It would expand to {expanded // limits.MB:,} MB, and the limit for a file of its "
            f"size is {allowed // limits.MB:,} MB."
        )
    for entry in entries:
        if entry.flag_bits & _ENCRYPTED:
            raise source.fault("It is protected by a password. Make it again without one.")
        # `zipfile` bounds what it inflates at a time only for these two methods.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise source.fault("It is compressed in an unusual way. Make it again with Deflate.")


def _path(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME and not name.isascii():
        # macOS writes UTF-8 without saying so, where Windows means its old code page.
        raw = name.encode("cp437")
        name = raw.decode("cp850" if "\ufffd" in raw.decode(errors="replace") else "utf-8")
    return clean(name).replace("\\", "/").removeprefix("./")


@contextmanager
def _open_entry(
    source: Source, archive: zipfile.ZipFile, entry: zipfile.ZipInfo
) -> Iterator[IO[bytes]]:
    damaged = source.fault(f"{quoted(_path(entry))} is damaged. Make the ZIP again.")
    try:
        file = archive.open(entry)
    except (*_DAMAGE, ValueError, OSError) as error:  # A wrong offset fails as a seek.
        raise damaged from error
    try:
        with file:
            yield file
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise damaged from error
