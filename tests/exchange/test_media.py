import io
import struct
import wave
import zlib

import pytest
from django.core.exceptions import ValidationError
from PIL import ExifTags, Image

from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.models import Import
from crowdplatform.projects.lifecycle import deleting
from crowdplatform.projects.models import Media, Question
from crowdplatform.projects.questions import content
from tests.exchange.files import attempt, exported, finish, image, load, queue, zipped


def stored(media_root):
    return [path for path in media_root.rglob("*") if path.is_file()]


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    plain = image(format="PNG")
    return plain[:12] + header + struct.pack(">I", zlib.crc32(header)) + plain[33:]


def test_a_zip_gives_a_question_a_file_under_its_path_and_lists_its_clutter(empty, media_root):
    paths = ["a.jpg", "x/1.jpg", "y/1.jpg", "猫 #1.jpg"]
    clutter = {".DS_Store": "", "__MACOSX/._a.jpg": "", "page.html": "", "drawing.svg": ""}
    archive = {"photos.zip": zipped(dict.fromkeys(paths, image()) | clutter)}
    job = load(empty, archive)
    assert [path for path, _ in job.ignored] == list(clutter)
    assert [row["question"] for row in exported(empty, "results")] == paths
    assert (load(empty, archive).skipped, len(stored(media_root))) == (4, 12)
    assert all(len(path.stem) >= 24 and path.stem.isascii() for path in stored(media_root))


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_a_zip_that_does_not_state_its_encoding_keeps_its_accents(empty, encoding):
    name = "café.jpg".encode(encoding)
    stand_in = "x" * len(name[:-4]) + ".jpg"
    load(empty, {"a.zip": zipped({stand_in: image()}).replace(stand_in.encode(), name)})
    assert Question.objects.get().name == "café.jpg"


def test_a_photo_is_stored_upright_without_its_tags_and_with_a_thumbnail(empty):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "secret place"}
    small, large = (image(size, exif=exif, comment="secret") for size in [(40, 20), (1280, 640)])
    assert b"secret place" in small
    load(empty, {"a.jpg": small, "b.jpg": large})
    files = [
        file for media in Media.objects.order_by("name") for file in (media.file, media.thumbnail)
    ]
    contents = [file.read() for file in files]
    pictures = [Image.open(io.BytesIO(each)) for each in contents]
    assert [picture.size for picture in pictures] == [(20, 40), (20, 40), (640, 1280), (160, 320)]
    assert not any(picture.getexif() for picture in pictures)
    assert not any(b"secret" in each for each in contents)


@pytest.mark.parametrize(
    ("name", "mode", "options", "served"),
    [
        ("a.png", "RGBA", {}, "image/png"),
        ("a.png", "I;16", {}, "image/png"),
        ("a.tif", "CMYK", {}, "image/png"),
        ("a.jpg", "CMYK", {}, "image/jpeg"),
        ("a.webp", "RGB", {}, "image/jpeg"),
        ("a.gif", "P", {}, "image/png"),
        (
            "a.gif",
            "L",
            {"save_all": True, "append_images": [Image.new("L", (9, 9), 200)]},
            "image/webp",
        ),
    ],
)
def test_every_kind_of_image_is_stored_as_one_that_browsers_show(
    empty, name, mode, options, served
):
    buffer = io.BytesIO()
    buffer.name = name
    Image.new(mode, (9, 9)).save(buffer, **options)
    load(empty, {name: buffer.getvalue()})
    media = Media.objects.get()
    assert media.content_type == Image.open(media.file).get_format_mimetype() == served


def test_a_recording_is_kept_as_it_is_under_a_type_that_we_chose(empty):
    with wave.open(buffer := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(800))
    load(empty, {"a.zip": zipped({"Call.WAV": buffer.getvalue()})})
    media = Media.objects.get()
    assert (media.content_type, media.file.read()) == ("audio/wav", buffer.getvalue())
    assert content.parts(empty, Question.objects.get())[0].kind == "audio"


def test_a_table_names_its_files_loosely_and_a_url_is_left_to_the_browser(empty):
    table = (
        "id,photo,note\n1,A.JPG,x\n2,C:\\set\\x\\1.jpg,y\n3,a.jpg,z\n4,https://example.org/b.jpg,\n"
    )
    files = dict.fromkeys(["set/a.jpg", "set/x/1.jpg", "set/y/1.jpg"], image())
    job = load(empty, {"set.zip": zipped(files | {"set/list.csv": table})})
    assert job.ignored == [["set/y/1.jpg", "no row of the table names it"]]
    photos = [content.parts(empty, q)[0] for q in Question.objects.order_by("number")]
    names = dict(Media.objects.values_list("pk", "name"))
    assert [(part.kind, part.text, names.get(part.media_id)) for part in photos] == [
        ("image", "", "set/a.jpg"),
        ("image", "", "set/x/1.jpg"),
        ("image", "", "set/a.jpg"),
        ("image", "https://example.org/b.jpg", None),
    ]
    assert len(names) == 2


@pytest.mark.parametrize(
    "table", ["id,gold\na.jpg,yes\n", "file,label\na.jpg,yes\n", "id,note\na.jpg,x\n"]
)
def test_a_question_that_is_one_file_goes_by_its_name(empty, table):
    load(empty, {"a.jpg": image(), "list.csv": table})
    question = Question.objects.get()
    assert (question.name, content.parts(empty, question)[0].kind) == ("a.jpg", "image")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"z.jpg": b"<html><script></script>"}, "z.jpg: This is not a readable image"),
        ({"z.jpg": image((300, 300))[:700]}, "z.jpg: This is not a readable image"),
        ({"z.png": png_claiming(9_000, 9_000)}, "more than 80 million pixels"),
        ({"z.png": png_claiming(90_000, 90_000)}, "more than 80 million pixels"),
        ({"z.mp4": b"<html><script></script>"}, "not a .mp4 recording"),
        ({"t.csv": "id,photo\n1,0.jpg\n2,b.jpg\n"}, "row 3: The file “b.jpg” is not in the upload"),
        ({"t.csv": "id,text\n1,hello\n"}, "No column of the table names the uploaded files"),
        ({"t.csv": "photo\nb.jpg\n", "z.zip": zipped({"x/b.jpg": "", "y/b.jpg": ""})}, "could be"),
    ],
)
def test_one_bad_file_stops_the_import_and_leaves_no_media(empty, media_root, files, message):
    job = attempt(empty, {f"{n}.jpg": image() for n in range(26)} | files)
    assert message in job.error
    assert not Question.objects.exists()
    assert not Media.objects.exists()
    assert stored(media_root / "questions") == []


@pytest.mark.parametrize(
    ("name", "upload", "message"),
    [
        ("page.html", b"<script></script>", "cannot be imported"),
        ("drawing.svg", b"<svg/>", "cannot be imported"),
        ("a.zip", zipped({"../a.jpg": b""}), "leads outside"),
        ("a.zip", zipped({"x\\..\\..\\a.jpg": b""}), "leads outside"),
        ("a.zip", zipped({"/a.jpg": b""}), "leads outside"),
        ("a.zip", zipped({"a.jpg": bytes(60_000_000)}), "would expand to 60 MB"),
        ("a.zip", zipped({"a.jpg": image()})[:-30], "not a readable ZIP"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_dangerous_upload_is_refused_before_it_is_stored(
    empty, media_root, name, upload, message
):
    with pytest.raises(ValidationError, match=message):
        queue(empty, {name: upload})
    assert stored(media_root) == []


def test_an_unwritable_media_folder_gives_a_clear_error_and_loses_nothing(empty, media_root):
    # A file in a folder's place, because permissions do not hold the root user back.
    media_root.write_text("")
    with pytest.raises(ValidationError, match="media storage cannot be written to"):
        queue(empty, {"a.jpg": image()})
    assert not Import.objects.exists()

    media_root.unlink()
    job = queue(empty, {"a.jpg": image()})
    (media_root / "questions").write_text("")
    assert "media storage cannot be written to" in finish(job).error
    (media_root / "questions").unlink()
    assert finish(imports.start(job, empty.owner, "questions")).added == 1


def test_deleting_a_project_deletes_its_uploads(
    empty, media_root, django_capture_on_commit_callbacks
):
    load(empty, {"a.jpg": image()})
    queue(empty, {"b.jpg": image()})
    with django_capture_on_commit_callbacks(execute=True):
        deleting.delete(empty)
    assert stored(media_root) == []


def test_media_needs_no_folder_of_its_own(empty, settings, media_root):
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": memory}
    load(empty, {"a.zip": zipped({"a.jpg": image()}), "list.csv": "photo\na.jpg\n"})
    assert Image.open(Media.objects.get().file).size == (8, 8)
    assert not media_root.exists()
