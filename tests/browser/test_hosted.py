"""The main flows on a hosted site: `serve`, PostgreSQL, Redis, a Celery worker and SMTP."""

import csv
import io
import re
from types import SimpleNamespace

import pytest
from django.urls import reverse

from benchmarks.servers import Postgres, Redis, Site, passwords, wait_for
from tests.browser.labelling import click, press, see
from tests.browser.starting import create_without_data
from tests.factories import PASSWORD
from tests.mail_server import MailServer

pytestmark = [
    pytest.mark.browser,
    pytest.mark.services,
    pytest.mark.filterwarnings("ignore:Session.login_data is deprecated"),
]
SOUNDS = {"miaow": "cat", "woof": "dog", "purr": "cat", "growl": "dog"}


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    mail = MailServer(tmp_path_factory.mktemp("mail"))
    variables = {"EMAIL_URL": mail.url, "SSL_CERT_FILE": mail.certificate}
    with (
        Postgres() as postgres,
        Redis() as redis,
        Site(DATABASE_URL=postgres.url, REDIS_URL=redis.url, **variables) as site,
    ):
        web = site.serve()
        yield SimpleNamespace(site=site, web=web, celery=site.celery_worker(), mail=mail)


@pytest.fixture
def site_url(hosted):
    return hosted.web.url


def fill(page, fields):
    for label, text in fields.items():
        page.get_by_label(label, exact=True).fill(text)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def wait_for_task(hosted, name):
    wait_for(lambda: re.search(rf"\.{name}\[.*succeeded", hosted.celery.log), f"Celery's {name}")


def test_from_a_new_project_to_its_results(hosted, page, new_page):
    page.goto(reverse("admin:index"))
    fill(page, {"Username": "admin", "Password": passwords(hosted.web)["admin"]})
    click(page, "Sign in")
    create_without_data(page, name="Sounds", labels="cat\ndog", budget="4")
    table = "id,text\n" + "".join(f"{sound},{sound}\n" for sound in SOUNDS)
    file = {"name": "sounds.csv", "mimeType": "text/csv", "buffer": table.encode()}
    page.get_by_label("Choose files").set_input_files(file)
    click(page, "Upload and preview")
    click(page, "Import questions")
    wait_for_task(hosted, "run_import")
    see(page, "4 questions added")
    click(page, "Start")
    follow(page, "Invite workers")
    click(page, "Make a link")

    worker = new_page("phone")
    worker.goto(page.get_by_label("Invitation link").input_value())
    fill(worker, {"Username": "worker-1", "Password": PASSWORD, "Type it again": PASSWORD})
    press(worker, "Enter")
    worker.wait_for_selector(".stepped")
    for number in range(1, 5):
        see(worker, f"Question {number} of 4")
        sound = worker.locator(".part:visible").inner_text().strip()
        press(worker, "1" if SOUNDS[sound] == "cat" else "2")
        worker.reload()
        worker.wait_for_selector(".stepped")
    click(worker, "Submit")
    see(worker, "This project is finished.")

    wait_for_task(hosted, "refit")
    follow(page, "Dashboard")
    follow(page, "Download the results")
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("CSV")).first.click()
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert {row["question"]: row["label"] for row in rows} == SOUNDS
    hosted.site.run("verify")


def test_a_password_link_comes_once_the_mail_server_is_back(hosted, page, check_accessibility):
    hosted.site.run("createsuperuser", "--noinput", "--username=second", "--email=me@example.org")
    hosted.site.sql("UPDATE accounts_user SET password = 'forgotten' WHERE username = 'second'")
    page.goto(reverse("accounts:reset"))
    page.get_by_label("Email").fill("me@example.org")
    click(page, "Send the link")
    see(page, "no link has been sent yet")
    check_accessibility(page)
    with hosted.mail:
        [link] = wait_for(lambda: hosted.mail.links, "the mail")
    wait_for_task(hosted, "send_reset_mail")
    page.goto(link)
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    press(page, "Enter")
    see(page, "Your password is set")
