"""Audio and video, which are stored as they come and served under a type chosen here."""

import re

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.source import Source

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


def recording_type(source: Source) -> str:
    source.check_size(limits.RECORDING_BYTES)
    content_type, signature = RECORDINGS[source.suffix]
    if not re.match(signature, source.head(2048), re.DOTALL):
        raise source.fault(f"This is not a {source.suffix} recording. Is it damaged or misnamed?")
    return content_type
