"""Audio and video, which are stored as they come and served under a type chosen here."""

import io
import re
import struct
from typing import IO

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.uploads.source import Source

_MP4 = rb"....(ftyp|moov|wide|mdat|free)"
_MPEG = rb"ID3|\0*\xff[\xe0-\xff]"
_MATROSKA = rb"\x1a\x45\xdf\xa3"

# For each suffix, the content type and how such a file begins.
RECORDINGS = {
    ".mp3": ("audio/mpeg", _MPEG),
    ".aac": ("audio/aac", _MPEG),
    ".m4a": ("audio/mp4", _MP4),
    ".wav": ("audio/wav", rb"(RIFF|RF64)....WAVE"),
    ".flac": ("audio/flac", rb"fLaC|ID3"),
    ".ogg": ("audio/ogg", rb"OggS"),
    ".oga": ("audio/ogg", rb"OggS"),
    ".opus": ("audio/ogg", rb"OggS"),
    ".mp4": ("video/mp4", _MP4),
    ".m4v": ("video/mp4", _MP4),
    ".mov": ("video/mp4", _MP4),
    ".webm": ("video/webm", _MATROSKA),
    ".ogv": ("video/ogg", rb"OggS"),
}
_RARE_CODECS = {
    **dict.fromkeys((b"hvc1", b"hev1", b"dvh1", b"dvhe"), "HEVC (H.265)"),
    **dict.fromkeys((b"apch", b"apcn", b"apcs", b"apco", b"ap4h"), "ProRes"),
    b"mp4v": "MPEG-4 Part 2",
}
_MOST_BOXES, _LONGEST_HEADER = 100, 20 * limits.MB


def recording_type(source: Source) -> str:
    source.check_size(limits.RECORDING_BYTES)
    if source.suffix not in RECORDINGS:
        raise source.fault("By its name, this is no picture, sound or film that can be shown.")
    content_type, signature = RECORDINGS[source.suffix]
    if not re.match(signature, source.head(2048), re.DOTALL):
        raise source.fault(f"This is not a {source.suffix} recording. Is it damaged or misnamed?")
    return content_type


def recording_warning(source: Source) -> str:
    """Return a warning if this is a film whose codec many browsers lack."""
    if RECORDINGS[source.suffix][0] == "video/mp4":
        with source.open() as file:
            for codec in re.findall(rb"stsd.{12}(....)", _movie_header(file), re.DOTALL):
                if name := _RARE_CODECS.get(codec):
                    return f"Many browsers cannot play {name}. Convert it to H.264."
    return ""


def _movie_header(file: IO[bytes]) -> bytes:
    """Return the start of an MP4's `moov` box, which names its codecs.

    An MP4 is a row of boxes, each with its size and type. Cameras write `moov` last.
    """
    for _ in range(_MOST_BOXES):
        size, kind = struct.unpack(">I4s", file.read(8).ljust(8, b"\0"))
        if kind == b"moov":
            return file.read(min(size, _LONGEST_HEADER))
        rest = int.from_bytes(file.read(8)) - 16 if size == 1 else size - 8
        if not 0 <= rest <= limits.RECORDING_BYTES:
            break
        file.seek(rest, io.SEEK_CUR)
    return b""
