import csv
from urllib.parse import urljoin

import pytest
from django.urls import reverse

from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.models import Import
from crowdplatform.projects.models import Project
from tests import factories
from tests.browser.starting import create_without_data
from tests.exchange.files import finish, image, source, zipped

pytestmark = pytest.mark.browser


def test_a_zip_is_added_to_a_project_that_began_without_data(
    page, sign_in, requester, check_accessibility
):
    def click(role, name):
        page.get_by_role(role, name=name).first.click()

    sign_in(page, requester)
    create_without_data(page, name="Pets", labels="Cat\nDog", budget="10")

    files = page.get_by_label("Choose files")
    files.set_input_files({"name": "a.html", "mimeType": "text/html", "buffer": b"<p>"})
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_text("This kind of file cannot be imported").wait_for()
    check_accessibility(page)

    table = "photo,owner\nrex.jpg,a\ntom.jpg,b\n"
    entries = {"rex.jpg": image(), "tom.jpg": image(), "pets.csv": table, ".DS_Store": ""}
    files.set_input_files(
        {"name": "a.zip", "mimeType": "application/zip", "buffer": zipped(entries)}
    )
    click("button", "Upload and preview")
    page.get_by_role("group", name="owner").get_by_label("Hidden").check()
    check_accessibility(page)
    click("button", "Import questions")
    page.get_by_role("progressbar", name="Import").wait_for()
    finish(Import.objects.get())
    page.get_by_role("heading", name="2 questions added").wait_for()
    check_accessibility(page)
    click("button", "Start")
    page.get_by_role("button", name="Pause").first.wait_for()

    project = Project.objects.get(state="running")
    assert [column["hidden"] for column in project.columns] == [False, True]
    page.goto(reverse("admin:downloads", args=[project.pk]))
    check_accessibility(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Results as CSV").click()
    with download.value.path().open(newline="") as file:
        assert [row["question"] for row in csv.DictReader(file)] == ["rex.jpg", "tom.jpg"]


def test_a_preview_offers_the_encoding_and_then_the_layout(
    page, sign_in, requester, check_accessibility
):
    project = factories.project(requester, ["ano", "ne"], questions=0)
    form = "Timestamp,Name,Čerstvé?,Teplé?\n1/2/2025 9:00,Jiří,ano,ne\n1/2/2025 9:05,Věra,ano,ano\n"
    job = imports.upload(project, requester, [source("form.csv", form.encode("cp1250"))])
    sign_in(page, requester)
    page.goto(urljoin(page.url, reverse("admin:import", args=[project.pk, job.pk])))
    check_accessibility(page)
    page.get_by_role("link", name="Central Europe", exact=True).click()
    assert page.get_by_role("link", name="Row per person").get_attribute("aria-current")
    check_accessibility(page)
    page.get_by_role("link", name="Parallel lists").click()
    page.get_by_text("do not fit the layout").wait_for()
    page.get_by_role("link", name="Row per person").click()
    page.get_by_role("button", name="Import answers").click()
    page.get_by_role("progressbar", name="Import").wait_for()
    assert finish(job).added == 4
    assert sorted(project.workers.values_list("name", flat=True)) == ["Jiří", "Věra"]
