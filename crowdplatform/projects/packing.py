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
    buffer.write(bytes(4))  # The checksum's place. Adding it afterwards would copy the rest.
    np.savez(buffer, allow_pickle=False, **arrays)
    with buffer.getbuffer() as packed:
        packed[:4] = _checksum(packed[4:])
    return buffer.getvalue()


def unpack(packed: bytes | memoryview) -> dict[str, NDArray]:
    checksum, body = bytes(packed[:4]), memoryview(packed)[4:]
    if not body or checksum != _checksum(body):
        raise Corrupt
    with np.lib.npyio.NpzFile(io.BytesIO(packed)) as arrays:  # A ZIP may begin with anything.
        return dict(arrays)


def _checksum(body: bytes | memoryview) -> bytes:
    # The ZIP's own leave its directory unguarded, and are read only after NumPy's headers.
    return zlib.crc32(body).to_bytes(4)
