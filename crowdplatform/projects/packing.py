"""Arrays as bytes, for the database. The format is NumPy's `.npz`, which has checksums."""

import io
from collections.abc import Mapping
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray


class Corrupt(Exception):
    """The bytes are not what `pack` wrote."""


def pack(arrays: Mapping[str, NDArray]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(packed: bytes | memoryview) -> dict[str, NDArray]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(packed)) as arrays:
            return dict(arrays)
    except (BadZipFile, EOFError, ValueError) as error:
        raise Corrupt(str(error)) from error
