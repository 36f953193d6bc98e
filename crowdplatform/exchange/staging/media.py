"""Storing the files that staged questions show."""

import io
import secrets
from collections.abc import Iterable

from crowdplatform.exchange import storage
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.bundle import Bundle
from crowdplatform.exchange.readers.images import IMAGE_SUFFIXES, read_image
from crowdplatform.exchange.readers.recordings import recording_type
from crowdplatform.exchange.readers.source import Source
from crowdplatform.exchange.staging.stage import Stage
from crowdplatform.projects.models import Media


class StagedMedia:
    def __init__(self, stage: Stage, bundle: Bundle, folder: str) -> None:
        self.stage, self.bundle, self.folder = stage, bundle, folder
        #: By path.
        self.ids: dict[str, int] = {}

    def store(self, paths: Iterable[str]) -> None:
        """A file that several questions show is stored once."""
        new = [path for path in dict.fromkeys(paths) if path not in self.ids]
        if rows := [self._stored(self.bundle.media[path]) for path in new]:
            with self.stage.step():
                Media.objects.bulk_create(rows)
            self.ids.update((row.name, row.pk) for row in rows)

    def _stored(self, source: Source) -> Media:
        if len(source.name) > limits.ID_CHARACTERS:
            raise source.fault(f"A path has at most {limits.ID_CHARACTERS} characters.")
        media = Media(project=self.stage.project, name=source.name)
        stem = f"{self.folder}/{secrets.token_hex(12)}"
        if source.suffix in IMAGE_SUFFIXES:
            picture = read_image(source)
            media.content_type = picture.content_type
            suffix = picture.content_type.removeprefix("image/")
            media.file = storage.save(f"{stem}.{suffix}", io.BytesIO(picture.content))
            media.thumbnail = storage.save(f"{stem}-small.jpeg", io.BytesIO(picture.thumbnail))
        else:
            media.content_type = recording_type(source)
            with source.open() as file:
                media.file = storage.save(stem + source.suffix, file)
        return media
