"""Arrays as bytes, for the database: a checksum, and then NumPy's `.npz`."""

import io
import zlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray


class Corrupt(Exception):
    """The bytes are not what `pack` wrote."""


def pack(arrays: Mapping[str, NDArray]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    body = buffer.getvalue()
    return _checksum(body) + body


def unpack(packed: bytes | memoryview) -> dict[str, NDArray]:
    checksum, body = bytes(packed[:4]), packed[4:]
    if not body or checksum != _checksum(body):
        raise Corrupt
    with np.lib.npyio.NpzFile(io.BytesIO(body)) as arrays:
        return dict(arrays)


def _checksum(body: bytes | memoryview) -> bytes:
    # The ZIP's own leave its directory unguarded, and are read only after NumPy's headers.
    return zlib.crc32(body).to_bytes(4)
