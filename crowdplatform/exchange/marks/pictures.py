"""Finding the picture that a file of boxes means."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from PIL import Image

from crowdplatform.exchange.readers.media.images import IMAGE_SUFFIXES
from crowdplatform.exchange.readers.tables.cells import listing, quoted
from crowdplatform.exchange.readers.uploads.bundle import FileNames
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.wording import distinct_name
from crowdplatform.upright import Size, upright_size


class Picture(NamedTuple):
    path: str
    #: The id of the question that shows it, or that will.
    question: str
    size: Size | None


class Shown(NamedTuple):
    """A picture that a project has."""

    question: str
    digest: str
    size: Size | None


class Pictures:
    """The pictures of an upload, and those that its project has. A command has no project."""

    def __init__(
        self, media: Mapping[str, Source], shown: Callable[[], Mapping[str, Shown]] | None = None
    ) -> None:
        self.uploaded = {path: x for path, x in media.items() if x.suffix in IMAGE_SUFFIXES}
        self._read_shown, self._found = shown, dict[str, Picture]()

    def named(self, given: str, likelier: str = "", otherwise: str = "") -> Picture:
        """Return the picture that a file names. Any name may lack its folders or its suffix.

        `likelier` is tried before the `given` name, and `otherwise` after it.
        """
        names = list(filter(None, (likelier, given, otherwise)))
        for paths in (self._uploaded_names, self._shown_names):
            for name in names:
                suffixed = (path for end in IMAGE_SUFFIXES for path in paths.matches(name + end))
                if len(found := paths.matches(name) or sorted(suffixed)) > 1:
                    raise ValueError(f"{quoted(name)} could be {listing(found, 2, ' or ')}.")
                if found:
                    return self.at(found[0])
        if url := next((name for name in names if "://" in name), ""):
            return Picture(url, "", None)
        if not self._read_shown:
            return Picture(given, given, None)
        raise ValueError(
            f"The picture {quoted(given)} is neither in the upload nor in the project. "
            "Upload the pictures with their boxes."
        )

    def size_of(self, name: str) -> Size | None:
        try:
            return self.named(name).size
        except ValueError:
            return None

    def at(self, path: str) -> Picture:
        if path not in self.uploaded:
            return Picture(path, self._shown[path].question, self._shown[path].size)
        if path not in self._found:
            self._found[path] = Picture(path, self._question(path), _size(self.uploaded[path]))
        return self._found[path]

    def _question(self, path: str) -> str:
        """Return the id of the question that shows an uploaded picture.

        Data sets reuse names such as `1.jpg`, so a stored picture of that name must be the same
        file too.
        """
        namesakes = self._shown_names.by_name.get(PurePosixPath(path).name.casefold())
        if not namesakes:
            return path
        digest = self.uploaded[path].digest()
        shown = map(self._shown.__getitem__, namesakes)
        same = (each.question for each in shown if each.digest in (digest, ""))
        return next(same, distinct_name(path, digest) if path in self._shown else path)

    @cached_property
    def _shown(self) -> Mapping[str, Shown]:
        return self._read_shown() if self._read_shown else {}

    @cached_property
    def _shown_names(self) -> FileNames:
        return FileNames(self._shown)

    @cached_property
    def _uploaded_names(self) -> FileNames:
        return FileNames(self.uploaded)


def frame(picture: Picture, width: float, height: float) -> Size | None:
    """Return the picture's size, having checked it against the one that a file states, if any."""
    if width and height and picture.size not in (None, (width, height)):
        size = "{} × {}".format(*picture.size or ())
        raise ValueError(
            f"The boxes were drawn on {width:g} × {height:g} pixels, but {quoted(picture.path)} "
            f"is {size} when upright. Was it resized, or did the tool ignore its EXIF rotation?"
        )
    return picture.size or ((int(width), int(height)) if width and height else None)


def _size(source: Source) -> Size | None:
    """Return a picture's upright size, or None if it is damaged.

    A damaged picture is refused or skipped later, when it is stored.
    """
    try:
        with source.open() as file:
            return upright_size(file)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
