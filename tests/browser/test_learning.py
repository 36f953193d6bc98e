import csv
import io

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image

from crowdplatform.exchange.models import Import
from crowdplatform.learning import encoding
from crowdplatform.projects.models import Project
from tests import factories
from tests.browser.labelling import open_page
from tests.browser.starting import choose_files, fill
from tests.exchange.files import finish, zipped
from tests.learning.scenes import catch_up

pytestmark = [pytest.mark.browser, pytest.mark.pretrained]
PATTERNS = ("Stripes", "Spots")
COUNT, ANSWERS = 48, 24


def picture(number):
    """Its colours, angle and scale are random, so that only the pattern tells its label."""
    rng = np.random.default_rng(number)
    angle, (y, x) = rng.uniform(0, np.pi), np.mgrid[:96, :96] / rng.uniform(2, 5)
    across, along = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    inked = np.sin(across) + np.sin(along) > 0.8 if number % 2 else np.sin(across) > 0
    pixels = np.where(inked[..., None], rng.integers(0, 110, 3), rng.integers(150, 256, 3))
    file = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(file, "jpeg")
    return file.getvalue()


def truth(name):
    return PATTERNS[int(name[:2]) % 2]


def test_a_zip_of_pictures_gets_more_results_than_answers(
    page, sign_in, requester, check_accessibility
):
    sign_in(page, requester)
    pictures = zipped({f"{number:02}.jpg": picture(number) for number in range(COUNT)})
    choose_files(page, {"fabrics.zip": pictures})
    fill(page, labels="\n".join(PATTERNS), budget=str(ANSWERS))
    page.get_by_text("content will decide the rest").wait_for()
    page.get_by_role("button", name="Create project").click()
    page.get_by_text("The project is created.").wait_for()
    finish(Import.objects.get())
    page.reload()
    page.get_by_role("button", name="Start").first.click()
    page.get_by_role("progressbar", name="Questions encoded").wait_for()

    project = Project.objects.get()
    encoding.run(project.pk, seconds=600)
    catch_up(project)
    factories.work(factories.worker(project, "worker"), lambda question: truth(question.name))
    catch_up(project)

    open_page(page, "Automation", "Learning")
    page.get_by_text(f"dinov2-small, for pictures. {COUNT} questions encoded").wait_for()
    check_accessibility(page)
    page.get_by_role("link", name="Content", exact=True).click()
    page.get_by_text("By content").first.wait_for()
    check_accessibility(page)
    page.get_by_role("link", name=".jpg").first.click()
    page.get_by_role("heading", name="Similar questions").wait_for()
    check_accessibility(page)

    page.goto(reverse("admin:downloads", args=[project.pk]))
    with page.expect_download() as download:
        page.get_by_role("button", name="Results as CSV").click()
    with download.value.path().open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert sum(row["decided_by"] == "content" for row in rows) == COUNT - ANSWERS
    assert sum(row["label"] == truth(row["question"]) for row in rows) >= COUNT - 2
