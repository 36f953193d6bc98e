"""The site's rate of encoding, as a share of the bare library's on the same model and questions.

The site's side is its background job: reading the questions and files, encoding, and storing.
Both sides are timed in CPU seconds with the model loaded, in turns, and the best turn counts.
"""

import argparse
import csv
import io
import os
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import django
from django.core.management import call_command
from PIL import Image

from benchmarks.servers import SITE_VARIABLES
from benchmarks.tables import table

TEXT_MODEL, PICTURE_MODEL = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"


@contextmanager
def scratch_database(url: str = "") -> Iterator[None]:
    """Set Django up in this process, on a new site. A `url` takes the place of SQLite."""
    with tempfile.TemporaryDirectory() as folder:
        for name in filter(SITE_VARIABLES.match, list(os.environ)):
            del os.environ[name]
        os.environ |= {
            "CROWDPLATFORM_DATA": folder,
            "DJANGO_SETTINGS_MODULE": "crowdplatform.settings",
        }
        os.environ |= {"DATABASE_URL": url} if url else {}
        django.setup()
        call_command("migrate", verbosity=0)
        yield


def bare_text(rows: list[list[str]]) -> Callable[[], object]:
    from sentence_transformers import SentenceTransformer

    model, texts = SentenceTransformer(TEXT_MODEL), ["\n".join(row[1:]) for row in rows]
    return lambda: model.encode(texts)


def bare_pictures(files: list[bytes]) -> Callable[[], object]:
    import torch
    from transformers import AutoImageProcessor, AutoModel

    processor = AutoImageProcessor.from_pretrained(PICTURE_MODEL)
    model = AutoModel.from_pretrained(PICTURE_MODEL)

    @torch.inference_mode()
    def encode() -> None:
        for start in range(0, len(files), 16):
            pictures = [Image.open(io.BytesIO(file)) for file in files[start : start + 16]]
            model(**processor(pictures, return_tensors="pt"))

    return encode


def on_the_site(model: str, name: str, upload: bytes) -> Callable[[], object]:
    from crowdplatform.accounts.models import User
    from crowdplatform.exchange.importing import imports, running
    from crowdplatform.exchange.readers.uploads.source import Source
    from crowdplatform.learning import encoding, progress
    from crowdplatform.learning.models import Encoding
    from crowdplatform.projects.lifecycle import shorthand
    from taxonomy.building import NewLabel

    owner = User.objects.create(username=name, is_staff=True)
    labels = [NewLabel("a"), NewLabel("b")]
    project = shorthand.create(owner, labels, name=name, budget=1, learn=True, encoder=model)
    job = imports.upload(project, owner, [Source.from_bytes(name, upload)])
    running.run(imports.start(job, owner, kind="questions").pk)
    project.refresh_from_db()
    encoding.pretrained.cached(model)

    def encode() -> None:
        Encoding.objects.all().delete()
        encoding.run(project.pk, seconds=3600)
        assert progress.read(project).encoded == project.question_count > 0

    return encode


def rates(count: int, turns: int, *sides: Callable[[], object]) -> list[float]:
    def seconds(side: Callable[[], object]) -> float:
        start = time.process_time()
        side()
        return time.process_time() - start

    timed = [[seconds(side) for side in sides] for _ in range(turns)]
    site, bare = (count / min(column) for column in zip(*timed, strict=True))
    return [site, bare, site / bare]


def compare(data: Path, texts: int, pictures: int, turns: int) -> list[list[object]]:
    with (data / "news/questions.csv").open(encoding="utf-8", newline="") as file:
        rows = list(islice(csv.reader(file), texts + 1))
    sheet, packed = io.StringIO(), io.BytesIO()
    csv.writer(sheet).writerows(rows)
    with zipfile.ZipFile(data / "photos/questions.zip") as photos:
        files = {name: photos.read(name) for name in photos.namelist()[:pictures]}
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)

    site = on_the_site(TEXT_MODEL, "news.csv", sheet.getvalue().encode())
    of_text = rates(texts, turns, site, bare_text(rows[1:]))
    site = on_the_site(PICTURE_MODEL, "photos.zip", packed.getvalue())
    of_pictures = rates(pictures, turns, site, bare_pictures(list(files.values())))
    return [[TEXT_MODEL, texts, *of_text], [PICTURE_MODEL, pictures, *of_pictures]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--texts", type=int, default=2000)
    parser.add_argument("--pictures", type=int, default=256)
    parser.add_argument("--turns", type=int, default=2)
    given = parser.parse_args()
    with scratch_database():
        rows = compare(given.data, given.texts, given.pictures, given.turns)
    print(table(["Model", "Questions", "Site, a second", "Library, a second", "Share"], rows))


if __name__ == "__main__":
    main()
