"""The uploaded files as ZIPs: as they came, or laid out to train a model."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage

from crowdplatform.exchange.exports.options import Options, paged
from crowdplatform.exchange.exports.results import ResultTable
from crowdplatform.exchange.wording import distinct_name, printable_name
from crowdplatform.exchange.writers.archive import Entry
from crowdplatform.exchange.writers.text import CHUNK, write_jsonl
from crowdplatform.projects.models import Media, Project, Question

#: Pillow, and so `datasets`, reads these only with a plug-in, so the workers' copy stands in.
_NEED_A_PLUGIN = (".heic", ".heif")


def has_pictures(project: Project) -> bool:
    return Media.objects.filter(project=project, content_type__startswith="image/").exists()


def originals(project: Project, options: Options) -> Iterator[Entry]:
    """Yield each uploaded file under its own path, or a new one if an earlier file has that."""
    files, sent = _files(project), set()
    for file in files.values():
        file.name = printable_name(file.name, file.digest)
    first_named = {file.name: file.digest for file in reversed(files.values())}
    questions = Question.objects.of(project).exclude(media={})
    for number, shown in paged(questions, "number", "number", "media"):
        for file in map(files.__getitem__, shown.values()) if options.covers(number) else ():
            is_first = file.digest == first_named[file.name]
            if (
                name := file.name if is_first else distinct_name(file.name, file.digest)
            ) not in sent:
                sent.add(name)
                yield Entry(name, _content(file.original.name or file.file.name), level=0)


def imagefolder(project: Project, options: Options) -> Iterator[Entry]:
    """Return the questions that have a picture and a result, in Hugging Face's layout."""
    if not has_pictures(project):
        raise ValidationError("This project has no uploaded pictures.")
    return _imagefolder(project, options)


def _imagefolder(project: Project, options: Options) -> Iterator[Entry]:
    files = _files(project, content_type__startswith="image/")
    places = _picture_columns(project, files)
    # `datasets` makes the column `image` of `file_name`, and `image2` of `image2_file_name`.
    made = ["image", *(f"image{n}" for n in range(2, len(places) + 1))]
    links = ["file_name", *(f"{name}_file_name" for name in made[1:])]
    table = ResultTable(project, options, reserved=[*made, *links])
    # Any other column with such a name would be taken for a picture's too.
    columns = links + [name.replace("file_name", "file-name") for name in table.columns]
    label, sent = table.columns.index("label"), set()
    with tempfile.TemporaryFile() as metadata:
        for question, row in table.rows("media"):
            shown = [files.get(question.media.get(place)) for place in places]
            if row[label] is None or question.role == Question.Role.WITHDRAWN or not all(shown):
                continue
            names = []
            for file in filter(None, shown):
                is_readable = not str(file.original).endswith(_NEED_A_PLUGIN)
                stored = (is_readable and file.original.name) or file.file.name
                # Numbered, since `datasets` would put a `test_1.jpg` in a split of its own.
                names.append(name := f"{file.pk}{PurePosixPath(stored).suffix}")
                if name not in sent:
                    sent.add(name)
                    yield Entry(f"train/{name}", _content(stored), level=0)
            metadata.writelines(write_jsonl(columns, [(*names, *row)]))
        metadata.seek(0)
        yield Entry("train/metadata.jsonl", iter(partial(metadata.read, CHUNK), b""), is_huge=True)


def _files(project: Project, **wanted: str) -> dict[int | None, Media]:
    found = Media.objects.filter(project=project, **wanted).order_by("pk")
    return {file.pk: file for file in found.iterator()}


def _picture_columns(project: Project, pictures: dict[int | None, Media]) -> list[str]:
    """Return the columns in which every question with a picture has one.

    If there are no such columns, those of the first question with a picture are returned.
    """
    questions = Question.objects.of(project).exclude(media={})
    each = (
        {column for column, pk in shown.items() if pk in pictures}
        for (shown,) in paged(questions, "number", "media")
    )
    sets = list(dict.fromkeys(frozenset(columns) for columns in each if columns)) or [frozenset()]
    shared = frozenset.intersection(*sets) or sets[0]
    return [column["name"] for column in project.columns if column["name"] in shared]


def _content(name: str) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        yield from file.chunks()
