"""An import's files in Django's storage, which may be a folder or a bucket."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers.uploads.source import BadFile, Source

logger = logging.getLogger(__name__)

_RANGE_BYTES = 2**18


def save(name: str, content: IO[bytes]) -> str:
    with _reporting("written to"):
        return default_storage.save(name, File(content))


def keep_uploads(job: Import, uploads: Sequence[Source]) -> None:
    for position, upload in enumerate(uploads):
        with upload.open() as file:
            save(f"{job.upload_folder}/{position}", file)


def uploads_of(job: Import, *, in_parts: bool = False) -> list[Source]:
    """Return the files that were uploaded for an import.

    With `in_parts`, only the bytes that are read are fetched from a bucket.
    """
    opener = _open_in_parts if in_parts and settings.S3_BUCKET else _open
    encoding = job.choices.get("encoding", "")
    return [
        Source(name, size, partial(opener, f"{job.upload_folder}/{position}"), encoding)
        for position, (name, size) in enumerate(job.files)
    ]


def clear(folder: str) -> None:
    """Delete every file in a folder of the storage.

    It goes by the storage's own list, since a crash may leave a file that no row names.
    """
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            for name in default_storage.listdir(folder)[1]:
                default_storage.delete(f"{folder}/{name}")
            default_storage.delete(folder)
    except Exception:
        logger.exception("The files in %s could not be deleted.", folder)


def clear_after_delete(instance: Import, **signal: Any) -> None:
    for folder in (instance.upload_folder, instance.media_folder):
        transaction.on_commit(partial(clear, folder))


@contextmanager
def _open(name: str) -> Iterator[IO[bytes]]:
    with _reporting("read"):
        stored = default_storage.open(name)
        file: Any = stored.file
    with stored:
        yield file


@contextmanager
def _open_in_parts(name: str) -> Iterator[IO[bytes]]:
    """Open a file in the bucket, fetching only the bytes that are read.

    The storage's own file would download the whole object first.
    """
    from smart_open import s3  # It comes with the extra `s3`.

    with _reporting("read"):
        stored: Any = default_storage.open(name)
        place, client = (stored.obj.bucket_name, stored.obj.key), stored.obj.meta.client
        file: Any = s3.open(*place, "rb", client=client, range_chunk_size=_RANGE_BYTES)
    with file:
        yield file


@contextmanager
def _reporting(verb: str) -> Iterator[None]:
    try:
        yield
    except BadFile:
        raise
    except Exception as error:  # Each kind of storage has errors of its own.
        logger.error("The media storage cannot be %s: %s", verb, error)
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise ValidationError(
            f"The site's media storage cannot be {verb} ({cause}). Nothing was imported. "
            "Ask whoever runs the site to mend it, and then try again.",
            code="storage",
        ) from error
