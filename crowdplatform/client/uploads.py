"""Writing files as a multipart form on disk, so that an upload of any size needs little memory."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from urllib3.fields import format_multipart_header_param
from urllib3.filepost import choose_boundary


@contextmanager
def form(fields: Mapping[str, Any], name: str, paths: Iterable[Path]) -> Iterator[dict[str, Any]]:
    """Give the options of a request that posts a multipart form.

    The files go under `name`, and a list repeats its field.
    """
    boundary = choose_boundary()
    with tempfile.TemporaryFile() as body:

        def begin(**names: str) -> None:
            named = "; ".join(format_multipart_header_param(*pair) for pair in names.items())
            body.write(f"--{boundary}\r\nContent-Disposition: form-data; {named}\r\n\r\n".encode())

        for key, value in fields.items():
            for each in value if isinstance(value, list | tuple) else [value]:
                if each is not None:
                    begin(name=key)
                    body.write(f"{str(each).lower() if type(each) is bool else each}\r\n".encode())
        for path in paths:
            begin(name=name, filename=f"{path.resolve().name}.zip" if path.is_dir() else path.name)
            with _zipped(path) if path.is_dir() else path.open("rb") as file:
                shutil.copyfileobj(file, body)
            body.write(b"\r\n")
        body.write(f"--{boundary}--\r\n".encode())
        content_type = f"multipart/form-data; boundary={boundary}"
        yield {"data": body, "headers": {"Content-Type": content_type}}


@contextmanager
def _zipped(folder: Path) -> Iterator[IO[bytes]]:
    """Zip a folder. Its files keep their paths within it, and hidden files are left out."""
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            for path in sorted(folder.rglob("*")):
                inner = path.relative_to(folder)
                if path.is_file() and not any(part.startswith(".") for part in inner.parts):
                    archive.write(path, inner)
        file.seek(0)
        yield file
