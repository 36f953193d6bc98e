"""The folder for the SQLite database, the media and the secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

KEY_FILE = "secret-key"


def create(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be written: {error.strerror}. "
            "Set CROWDPLATFORM_DATA to a folder that this user may write to."
        ) from error


def secret_key(folder: Path) -> str:
    """Return the site's key, which is generated on first use."""
    path = folder / KEY_FILE
    if not path.exists():
        create(folder)
        # It is linked into place, so that processes which start together all read one whole key.
        with tempfile.NamedTemporaryFile(dir=folder, buffering=0) as draft:
            draft.write(secrets.token_urlsafe(48).encode())
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return path.read_text().strip()
