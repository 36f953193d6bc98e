"""The requester's own vectors: NumPy's `.npz`, with `ids` and `vectors`, read without pickle.

Each array is judged by its header and then read a page at a time, so that memory depends neither
on what a small file expands to nor on the size of a large one.
"""

import shutil
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from typing import IO
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean, quoted
from crowdplatform.exchange.readers.uploads.source import BadFile, Source

MOST_BYTES = 4_000 * limits.MB
MOST_DIMENSIONS = 4_096
_PAGE = 2_000
_HOW = "Save it with numpy.savez(path, ids=np.array(ids, dtype=str), vectors=vectors)."


class Vectors:
    """A matrix that waits in a temporary file. Slicing it reads those rows."""

    def __init__(self, file: IO[bytes]) -> None:
        self.shape, self._by_column, self.dtype = _header(file)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def fill(self, file: IO[bytes]) -> None:
        shutil.copyfileobj(file, self._file)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[NDArray]:
        for start in range(0, len(self), _PAGE):
            yield from self._rows(start, start + _PAGE)

    def __getitem__(self, rows: slice) -> NDArray:
        start, stop, step = rows.indices(len(self))
        size = max(_PAGE // step, 1) * step
        pages = (self._rows(at, min(at + size, stop)) for at in range(start, stop, size))
        return np.vstack([page[::step].copy() for page in pages])

    def _rows(self, start: int, stop: int) -> NDArray:
        (length, width), count = self.shape, min(stop, len(self)) - start
        if self._by_column:  # As a data frame's `to_numpy` gives it.
            return np.stack([self._read(at * length + start, count) for at in range(width)], 1)
        return self._read(start * width, count * width).reshape(count, width)

    def _read(self, first: int, count: int) -> NDArray:
        self._file.seek(first * self.dtype.itemsize)
        return np.frombuffer(self._file.read(count * self.dtype.itemsize), self.dtype, count)


def read_vectors(source: Source) -> tuple[list[str], Vectors]:
    """Return the questions' ids, all distinct, and a row of finite numbers for each."""
    try:
        with source.open() as file, ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                most = MOST_BYTES // limits.MB
                raise source.fault(f"It holds more than {most:,} MB. Save it as float16.")
            if missing := {"ids.npy", "vectors.npy"} - set(archive.namelist()):
                raise source.fault(f"It has no array `{min(missing)[:-4]}`. {_HOW}")
            with archive.open("ids.npy") as ids_file, archive.open("vectors.npy") as numbers:
                ids, vectors = _ids(source, ids_file), Vectors(numbers)
                _check_shape(source, vectors, len(ids))
                vectors.fill(numbers)
        for start in range(0, len(ids), _PAGE):
            for at in np.flatnonzero(~np.isfinite(vectors[start : start + _PAGE]).all(axis=1)):
                raise source.fault(
                    f"The vector of {quoted(ids[start + at])} has NaN or infinity. Mend such "
                    "rows, or leave them out."
                )
    except BadFile:
        raise
    except (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError):
        raise source.fault(f"This is not an .npz, or it was cut short. {_HOW}") from None
    except OSError as error:
        raise source.fault(f"It cannot be unpacked ({error.strerror}).") from error
    return ids, vectors


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """Return an array's shape, whether it is stored column by column, and its type."""
    is_first_version = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0)(file)


def _ids(source: Source, file: IO[bytes]) -> list[str]:
    shape, _, dtype = _header(file)
    if len(shape) != 1 or dtype.kind not in "USiu":
        raise source.fault(f"`ids` must be a list of texts or whole numbers. {_HOW}")
    if shape[0] > limits.ROWS or dtype.itemsize > 4 * limits.ID_CHARACTERS:
        most = f"{limits.ROWS:,} ids, of at most {limits.ID_CHARACTERS} characters"
        raise source.fault(f"A file has at most {most}.")
    ids: dict[str, None] = {}
    for start in range(0, shape[0], _PAGE):
        count = min(_PAGE, shape[0] - start)
        for each in np.frombuffer(file.read(count * dtype.itemsize), dtype, count).tolist():
            name = clean(each.decode(errors="replace") if isinstance(each, bytes) else str(each))
            if name in ids:
                raise source.fault(f"The id {quoted(name)} is listed twice. Keep one vector.")
            ids[name] = None
    return list(ids)


def _check_shape(source: Source, vectors: Vectors, count: int) -> None:
    if len(vectors.shape) != 2 or len(vectors) != count or min(vectors.shape) < 1:
        raise source.fault(
            f"`vectors` has the shape {vectors.shape}. It needs a row of numbers for each of the "
            f"{count:,} ids."
        )
    if vectors.dtype.kind not in "fiub":
        raise source.fault("`vectors` must hold real numbers. Convert it with astype('float32').")
    if vectors.shape[1] > MOST_DIMENSIONS:
        raise source.fault(f"A vector has at most {MOST_DIMENSIONS:,} numbers. Reduce them by PCA.")
