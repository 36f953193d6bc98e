"""Small projects that mark texts and pictures."""

from PIL import ExifTags, Image

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer
from tests import factories
from tests.exchange.files import image, load

NAMES = ["Person", "Place"]
PETS = ["Cat", "Dog"]


def turned(size, orientation=6, format="JPEG"):
    """A picture that is stored at this size, with EXIF data that turns it."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return image(size, format, exif=exif.tobytes())


def spans_field(labels=NAMES, **settings):
    return {"key": "names", "kind": "spans", "title": "Names", "labels": labels, **settings}


def boxes_field(labels=PETS, **settings):
    """Photos that are uploaded without a table come in the column `file`."""
    field = {"key": "pets", "kind": "boxes", "title": "Pets", "column": "file"}
    return field | {"labels": labels, **settings}


def empty(owner, *specs, **settings):
    return factories.project(owner, [], 0, specs=list(specs), **{"gold_rate": 0} | settings)


def span(start, end, label="Person"):
    return {"start": start, "end": end, "label": label}


def box(x, y, width, height, label="Cat"):
    return {"x": x, "y": y, "width": width, "height": height, "label": label}


def of_texts(owner, *texts, field=None, **settings):
    project = empty(owner, field or spans_field(), **settings)
    factories.add_questions(project, [{"text": text} for text in texts])
    return setup.start(project, owner)


def of_photos(owner, *photos, field=None, **settings):
    project = empty(owner, field or boxes_field(), **settings)
    load(project, {f"{number}.jpg": photo for number, photo in enumerate(photos)})
    return setup.start(project, owner)


def given(project):
    """The main field's answers so far, in public form."""
    field, answers = project.main_field, Answer.objects.filter(project=project).order_by("pk")
    return [field.type.public(answer.values[field.key]) for answer in answers]
