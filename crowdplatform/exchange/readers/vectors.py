"""The requester's own vectors: NumPy's `.npz`, with `ids` and `vectors`, read without pickle."""

import zlib
from collections import Counter
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean, quoted
from crowdplatform.exchange.readers.uploads.source import Source

MOST_BYTES = 4_000 * limits.MB
MOST_DIMENSIONS = 4_096
_HOW = "Save it with numpy.savez(path, ids=np.array(ids, dtype=str), vectors=vectors)."


def read_vectors(source: Source) -> tuple[list[str], NDArray]:
    """The questions' ids, all distinct, and a row of finite numbers for each."""
    ids, vectors = _arrays(source)
    if ids.ndim != 1 or ids.dtype.kind not in "USiu":
        raise source.fault(f"`ids` must be a list of texts or whole numbers. {_HOW}")
    if vectors.ndim != 2 or len(vectors) != len(ids) or not vectors.size:
        raise source.fault(
            f"`vectors` has the shape {vectors.shape}. It needs a row of numbers for each of the "
            f"{len(ids):,} ids."
        )
    if vectors.dtype.kind not in "fiub":
        raise source.fault("`vectors` must hold real numbers. Convert it with astype('float32').")
    if vectors.shape[1] > MOST_DIMENSIONS:
        raise source.fault(f"A vector has at most {MOST_DIMENSIONS:,} numbers. Reduce them by PCA.")
    texts = np.strings.decode(ids, errors="replace") if ids.dtype.kind == "S" else ids
    names = [clean(str(text)) for text in texts.tolist()]
    if len(set(names)) < len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise source.fault(f"The id {quoted(repeated)} is listed twice. Keep one of its vectors.")
    if len(unsound := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise source.fault(
            f"The vector of {quoted(names[unsound[0]])} has NaN or infinity ({len(unsound):,} in "
            "all). Mend those rows, or leave them out."
        )
    return names, vectors


def _arrays(source: Source) -> tuple[NDArray, NDArray]:
    try:
        with source.open() as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            entries = arrays.zip.infolist() if arrays.zip else []
            if sum(entry.file_size for entry in entries) > MOST_BYTES:
                problem = f"It holds more than {MOST_BYTES // limits.MB:,} MB. Save it as float16."
            elif missing := {"ids", "vectors"} - set(arrays.files):
                problem = f"It has no array `{min(missing)}`. {_HOW}"
            else:
                return np.asarray(arrays["ids"]), np.asarray(arrays["vectors"])
    except (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, MemoryError):
        problem = f"This is not an .npz of plain arrays: Python objects are not read. {_HOW}"
    raise source.fault(problem)
