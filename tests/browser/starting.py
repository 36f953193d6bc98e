"""Making a project through the pages, from the page New project."""

from playwright.sync_api import expect

from crowdplatform.projects.models import Project
from tests.browser.labelling import click, see


def choose_files(page, files):
    """Upload files, given as bytes by name, and wait for the proposal."""
    chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    page.get_by_label("Choose files").set_input_files(chosen)
    see(page, "What a worker will see")


def choose_job(page, job):
    radio = page.get_by_role("radio", name=job)
    if not radio.is_checked():
        with page.expect_response(lambda reply: reply.request.method == "POST"):
            radio.check()


def fill(page, **typed):
    for name, text in typed.items():
        page.locator(f"#id_{name}").fill(text)


def create_project(page, files, job=None, **typed):
    """Make and start a project. `typed` goes by the names of the form's fields."""
    choose_files(page, files)
    if job:
        choose_job(page, job)
    fill(page, **typed)
    click(page, "Create project")
    click(page, "Start")
    expect(page.get_by_text("The project is running.")).to_be_visible()
    return Project.objects.latest("pk")


def create_without_data(page, **typed):
    """Make a draft, and go on to the page that adds questions."""
    page.get_by_role("link", name="Start without data").click()
    fill(page, **typed)
    click(page, "Create project")
    page.get_by_role("link", name="Add questions").first.click()
