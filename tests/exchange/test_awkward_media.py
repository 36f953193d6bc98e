"""Files from phones, scanners and bad disks, and what is kept of them."""

import io
import json
import struct
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.importing.previews import preview
from crowdplatform.exchange.readers.media.images import read_image
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import deleting
from crowdplatform.projects.models import Media
from tests.api.client import Api, file
from tests.exchange.files import attempt, export, image, load, source, zipped

HEIC = (Path(__file__).parent / "pictures" / "turned.heic").read_bytes()


def saved(pixels, format, **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, format, **options)
    return buffer.getvalue()


def film(codec):
    def box(kind, content):
        return struct.pack(">I4s", len(content) + 8, kind) + content

    described = box(b"stsd", struct.pack(">II", 0, 1) + box(codec, bytes(78)))
    # The samples may hold any bytes, so only the header counts.
    decoy = box(b"stsd", bytes(8) + box(b"hvc1", b""))
    return box(b"ftyp", b"isom") + box(b"mdat", decoy) + box(b"moov", box(b"trak", described))


def test_a_heic_photo_is_shown_upright_without_its_tags_and_kept_whole(empty):
    load(empty, {"IMG_1.HEIC": HEIC})
    media = Media.objects.get()
    with media.file.open() as shown, media.original.open() as original:
        content = shown.read()
        assert original.read() == HEIC
    assert b"SecretCamera" in HEIC
    assert b"SecretCamera" not in content
    assert (media.content_type, Image.open(io.BytesIO(content)).size) == ("image/jpeg", (32, 64))


def test_verifying_and_deleting_cover_the_originals(empty):
    load(empty, {"a.jpg": image(), "b.jpg": image()})
    lost, kept = Media.objects.values_list("original", flat=True)
    default_storage.delete(lost)
    assert verifying.faults(empty, with_media=True) == [f"The stored file {lost} is missing."]
    deleting.delete(empty)
    assert not default_storage.exists(kept)


@pytest.mark.parametrize(
    ("format", "type", "values", "grey", "warning"),
    [
        ("PNG", "<u2", (0, 65535), (0, 255), ""),
        ("PNG", "<u2", (0, 12850), (0, 50), ""),
        ("TIFF", ">u2", (257, 12850), (1, 50), ""),
        ("TIFF", "<u2", (0, 1028), (0, 4), "nearly black"),
        ("TIFF", "<f4", (np.nan, 0.2), (0, 51), ""),
        ("TIFF", "<i4", (-1000, 3000), (0, 255), "stretched"),
    ],
)
def test_deep_pictures_share_one_scale(format, type, values, grey, warning):
    picture = read_image(source("scan.tif", saved(np.array([values], type), format)))
    assert tuple(np.asarray(Image.open(io.BytesIO(picture.content)))[0]) == grey
    assert warning in picture.warning
    assert bool(warning) == bool(picture.warning)


def test_further_pages_and_rare_codecs_are_reported_before_and_after(empty):
    page = np.zeros((4, 4), np.uint8)
    pages = saved(page, "TIFF", save_all=True, append_images=[Image.fromarray(page)])
    files = {"fax.tif": pages, "one.tif": saved(page, "TIFF")}
    files |= {"new.mov": film(b"hvc1"), "old.mp4": film(b"avc1")}
    seen = preview(imports.upload(empty, empty.owner, [source(*file) for file in files.items()]))
    first, second = load(empty, files).notes
    assert seen.warnings == [first, second]
    assert first.startswith("“fax.tif”: Only the first page")
    assert second.startswith("“new.mov”: Many browsers cannot play HEVC")


def test_a_damaged_picture_can_be_skipped(empty):
    files = {"a.zip": zipped({"bad.jpg": image((99, 99))[:300], "good.jpg": image()})}
    assert "go on without damaged files" in attempt(empty, files).error
    job = load(empty, files, choices={"skip_unreadable": True})
    assert (job.added, job.skipped, Media.objects.get().name) == (1, 1, "good.jpg")
    assert job.ignored == [["bad.jpg", "This is not a readable image. Is it damaged or misnamed?"]]


def test_the_training_set_has_each_picture_that_has_a_result(empty):
    red = image()
    load(empty, {"test_1.jpg": red, "b.heic": HEIC, "unanswered.jpg": image()})
    load(empty, "id,worker,label\ntest_1.jpg,ann,yes\nb.heic,ann,no\n", "answers")
    with zipfile.ZipFile(io.BytesIO(export(empty, "imagefolder", "zip"))) as archive:
        rows = map(json.loads, archive.read("train/metadata.jsonl").splitlines())
        pictures = {row["label"]: archive.read(f"train/{row['file_name']}") for row in rows}
        assert len(archive.namelist()) == 3
    assert pictures["yes"] == red
    assert Image.open(io.BytesIO(pictures["no"])).format == "JPEG"


@pytest.mark.parametrize("name", ["q.csv", "q.zip"])
def test_an_upload_to_a_full_disk_says_so(empty, client, monkeypatch, name):
    client.force_login(empty.owner)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: Path("/dev/full").open("w+b"))  # noqa: SIM115
    files = [SimpleUploadedFile(name, b"text\nHello\n")]
    reply = client.post(reverse("admin:imports", args=[empty.pk]), {"files": files})
    assert "No space left on device" in reply.text
    assert not empty.imports.exists()


@pytest.mark.parametrize("name", ["photo", "notes.txt"])
def test_a_correction_with_a_file_of_another_kind_is_refused(project, name):
    form = {"column": "text", "file": file(name, "x"), "keep_answers": "true"}
    reply = Api.of(project.owner, project).upload("files/q0/", 400, **form)
    assert "no picture, sound or film" in reply["error"]["message"]
