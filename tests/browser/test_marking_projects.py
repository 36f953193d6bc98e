"""Projects of spans and of boxes, from a template and an upload to a training set."""

import io
import json
import zipfile

import pytest
from django.urls import reverse
from PIL import Image

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Question, Review
from crowdplatform.results.refit import refitting
from crowdplatform.work.page import suggestions
from tests import factories
from tests.api.client import Api
from tests.browser.labelling import click, follow, press, see
from tests.browser.marking import drag, entered, on_picture, on_text, submit, surface, touch
from tests.browser.starting import create_project
from tests.exchange.files import image
from tests.marks.scenes import box, empty, given, of_photos, of_texts, span, spans_field, turned
from tests.work.scenes import signed_in

pytestmark = pytest.mark.browser


@pytest.fixture
def console(page, requester, site_url):
    session = signed_in(requester).session.session_key
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": site_url}])
    return page


def start(page, template, labels, files):
    """Make and start a project through the pages."""
    page.goto(reverse("admin:projects_project_add"))
    return create_project(page, files, template, name=template, labels=labels, budget="20")


def three_workers(new_page, open_hit, project, answer):
    """`answer` gets the page and the worker's number, for each question. The last has a phone."""
    for number in range(3):
        page = new_page("phone", has_touch=True, is_mobile=True) if number == 2 else new_page()
        open_hit(page, project, f"worker-{number}")
        for place in (1, 2):
            see(page, f"Question {place} of")
            answer(page, number)
        submit(page)
        page.close()


def download(page, project, name):
    page.goto(reverse("admin:downloads", args=[project.pk]))
    with page.expect_download() as started:
        page.get_by_role("button", name=f"as {name}").click()
    return zipfile.ZipFile(io.BytesIO(started.value.path().read_bytes()))


def test_photos_become_a_coco_file(console, new_page, open_hit):
    photos = {"turned.jpg": turned((300, 200)), "empty.jpg": image((90, 90))}
    project, size = start(console, "Draw boxes", "Cat\nDog", photos), (200, 300)

    def answer(page, worker):
        """All draw the cat, a little apart. The first misses the dog, and sees one that is not."""
        if surface(page).get_attribute("data-size") == "90 90":
            return click(page, "Nothing here")
        cat = (20 + 2 * worker, 30), (80 + 2 * worker, 110)
        dog = ((110, 200), (190, 280)) if worker else ((10, 250), (40, 290))
        for label, corners in {"Cat": cat, "Dog": dog}.items():
            points = [on_picture(page, *corner, size) for corner in corners]
            touch(page, points) if worker == 2 else drag(page, *points)
            click(page, label)
        return click(page, "Next question")

    three_workers(new_page, open_hit, project, answer)
    archive = download(console, project, "COCO")
    coco = json.loads(archive.read("annotations.json"))
    images = {each["file_name"].rpartition("/")[2]: each for each in coco["images"]}
    photo, labels = images["turned.jpg"], {each["id"]: each["name"] for each in coco["categories"]}
    assert images.keys() == photos.keys()
    assert (photo["width"], photo["height"]) == size
    assert Image.open(archive.open("images/turned.jpg")).size == size
    found = [(a["image_id"], labels[a["category_id"]], a["bbox"]) for a in coco["annotations"]]
    assert found == [
        (photo["id"], "Cat", pytest.approx([22, 30, 60, 80], abs=1.5)),
        (photo["id"], "Dog", pytest.approx([110, 200, 80, 80], abs=1)),
    ]


def test_texts_become_a_conll_file(console, new_page, open_hit):
    texts = {"emoji": "🎉 Ada Lovelace\r\nleft London", "arabic": "سافرت ليلى إلى عمان"}
    rows = "\n".join(json.dumps({"id": name, "text": text}) for name, text in texts.items())
    project = start(console, "Mark a text", "Person\nPlace", {"texts.jsonl": rows.encode()})

    def answer(page, worker):
        """The first leaves out a surname, and the second takes a town for a person."""
        if "Ada" in surface(page).inner_text():
            person, town = ("Ad", "lace" if worker else "da"), ("Lon", "don")
        else:
            person, town = ("ليل", "ى"), ("عم", "ان")
        for label, quotes in ("Person", person), ("Person" if worker == 1 else "Place", town):
            points = [on_text(page, quote) for quote in quotes]
            touch(page, points) if worker == 2 else drag(page, *points)
            click(page, label)
        click(page, "Next question")

    three_workers(new_page, open_hit, project, answer)
    conll = download(console, project, "CoNLL").read("spans.conll").decode()
    assert [text.split() for text in conll.strip().split("\n\n")] == [
        ["🎉", "O", "Ada", "B-Person", "Lovelace", "I-Person", "left", "O", "London", "B-Place"],
        ["سافرت", "O", "ليلى", "B-Person", "إلى", "O", "عمان", "B-Place"],
    ]


def test_a_reviewer_edits_the_merged_marks(console, requester, check_accessibility):
    project = of_photos(requester, image((200, 100)), r_min=2)
    for worker, label in zip(factories.crowd(project, 3), ["Cat", "Cat", "Dog"], strict=True):
        factories.submit(factories.next_hit(worker), [box(10, 10, 50, 50, label)])
    Question.objects.get().skips.create(worker=factories.worker(project, "flagger"), flagged=True)
    refitting.refit(project.pk)
    console.goto(reverse("admin:review", args=[project.pk]))
    check_accessibility(console)
    press(console, "] 2")
    drag(
        console, on_picture(console, 100, 20, (200, 100)), on_picture(console, 150, 90, (200, 100))
    )
    press(console, "1 Enter")
    see(console, "Corrected")
    assert Review.objects.get().state == Review.State.CORRECTED
    known = project.main_field.type.public(Question.objects.get().known["pets"])
    assert known == [box(10, 10, 50, 50, "Dog"), box(100, 20, 50, 70)]


def test_an_auditor_marks_blind_and_can_mend_a_slip(console, requester):
    project = of_texts(requester, "Ada met Charles")
    factories.submit(factories.next_hit(factories.worker(project, "first")), [span(0, 3)])
    refitting.refit(project.pk)
    Api.of(requester, project).post("audit/", {"size": 1})
    console.goto(reverse("work:audit", args=[project.pk]))
    assert entered(console) is None
    console.mouse.click(*on_text(console, "met"))
    press(console, "Enter")
    submit(console)
    refitting.refit(project.pk)
    console.goto(reverse("admin:audit", args=[project.pk]))
    follow(console, "Change your label")
    see(console, "Your audit label")
    click(console, "Remove: Person, met")
    console.mouse.click(*on_text(console, "Charles"))
    click(console, "Correct the label")
    see(console, "is saved")
    assert project.main_field.type.public(project.audit_labels.get().values["names"]) == [
        span(8, 15)
    ]


def test_a_worker_can_start_from_a_models_marks(page, open_hit, requester, monkeypatch):
    monkeypatch.setattr(suggestions, "BLIND_SHARE", 0)
    project = of_texts(requester, "Ada met Charles", show_suggestions=True)
    predicted = [{"question": "q0", "label": [span(0, 3), span(4, 7, "Place")]}]
    Api.of(requester, project).post("predictions/", predicted, 201)
    open_hit(page, project)
    see(page, "Person, Place")
    assert (entered(page), page.locator(".band.faint").count()) == (None, 2)
    click(page, "Start from these marks")
    press(page, "[ Delete Enter")
    submit(page)
    assert given(project)[-1] == [span(0, 3)]


def test_two_fields_take_turns_on_one_text_and_one_may_be_conditional(page, open_hit, requester):
    verdict = {"key": "verdict", "labels": ["Fine", "Rude"]}
    insults = spans_field(["Mild", "Harsh"], key="insults", title="Insults")
    insults["shown_if"] = {"field": "verdict", "value": "Rude"}
    project = empty(requester, verdict, insults, spans_field())
    factories.add_questions(project, [{"text": "Ada is a fool"}])
    open_hit(page, setup.start(project, requester))
    assert surface(page).get_attribute("aria-label") == "Names"
    press(page, "2")
    page.mouse.click(*on_text(page, "fool"))
    press(page, "2 Enter")
    page.mouse.click(*on_text(page, "Ada"))
    press(page, "Enter")
    submit(page)
    [answer] = Api.of(requester, project).rows("answers/")
    marks = {"insults": [span(9, 13, "Harsh")], "names": [span(0, 3)]}
    assert answer["values"] == {"verdict": "Rude", **marks}
