"""Storing the files that staged questions show."""

import io
import secrets
from collections import defaultdict
from collections.abc import Iterable

from crowdplatform.exchange.files import storage
from crowdplatform.exchange.importing.staging.stage import Stage
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.media.images import IMAGE_SUFFIXES, read_image
from crowdplatform.exchange.readers.media.recordings import recording_type, recording_warning
from crowdplatform.exchange.readers.uploads.bundle import Bundle
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.exchange.wording import about_files
from crowdplatform.projects.models import Media, Project
from crowdplatform.upright import upright_size


class StagedMedia:
    def __init__(self, stage: Stage, bundle: Bundle, folder: str, skip_unreadable: bool) -> None:
        self.stage, self.bundle, self.folder = stage, bundle, folder
        self.skip_unreadable = skip_unreadable
        #: By path.
        self.ids: dict[str, int] = {}
        #: Why each file that was skipped cannot be read, by path.
        self.unreadable: dict[str, str] = {}
        #: The paths that each warning is about.
        self._warnings: defaultdict[str, list[str]] = defaultdict(list)
        self._digests: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        return [about_files(paths, warning) for warning, paths in self._warnings.items()]

    def store(self, paths: Iterable[str]) -> None:
        """Store these files of the upload. One that several questions show is stored once."""
        rows = []
        for path in dict.fromkeys(paths):
            try:
                if path not in self.ids and path not in self.unreadable:
                    rows.append(self._stored(self.bundle.media[path]))
            except BadFile as fault:
                self._pass_over(path, fault)
        if rows:
            with self.stage.step():
                Media.objects.bulk_create(rows)
            self.ids.update((row.name, row.pk) for row in rows)

    def differs(self, path: str, media_id: int | None) -> bool:
        """Whether the uploaded file is another than this stored one, whatever their names."""
        stored = Media.objects.filter(pk=media_id or 0).values_list("digest", flat=True).first()
        try:
            # Release 1.0.0 kept no digests, so its files go by their names alone.
            return bool(stored) and self.digest(path) != stored
        except BadFile as fault:
            self._pass_over(path, fault)
            return False

    def digest(self, path: str) -> str:
        if path not in self._digests:
            self._digests[path] = self.bundle.media[path].digest()
        return self._digests[path]

    def _pass_over(self, path: str, fault: BadFile) -> None:
        if not self.skip_unreadable:
            advice = "You can go on without damaged files (in the API, skip_unreadable=true)."
            raise BadFile(f"{fault} {advice}") from fault
        self.unreadable[path] = str(fault).removeprefix(f"{path}: ")

    def _stored(self, source: Source) -> Media:
        media, warning = stored(self.stage.project, source, self.folder)
        if warning:
            self._warnings[warning].append(source.name)
        return media


def stored(project: Project, source: Source, folder: str) -> tuple[Media, str | None]:
    """Write its files to the storage. Returns the row, unsaved, and any warning."""
    if len(source.name) > limits.ID_CHARACTERS:
        raise source.fault(f"A path has at most {limits.ID_CHARACTERS} characters.")
    media = Media(project=project, name=source.name)
    stem = f"{folder}/{secrets.token_hex(12)}"
    if source.suffix in IMAGE_SUFFIXES:
        picture = read_image(source)
        media.content_type, warning = picture.content_type, picture.warning
        suffix = picture.content_type.removeprefix("image/")
        media.file = storage.save(f"{stem}.{suffix}", io.BytesIO(picture.content))
        media.thumbnail = storage.save(f"{stem}-small.jpeg", io.BytesIO(picture.thumbnail))
        with source.open() as file:
            media.original = storage.save(f"{stem}-original{source.suffix}", file)
        with source.open() as file:
            media.width, media.height = upright_size(file)
    else:
        media.content_type, warning = recording_type(source), recording_warning(source)
        with source.open() as file:
            media.file = storage.save(stem + source.suffix, file)
    media.digest = source.digest()
    return media, warning
