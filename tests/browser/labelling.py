"""What a worker does on the labelling page, and what happens to them meanwhile."""

from datetime import timedelta

from django.utils import timezone

from crowdplatform.projects.models import Hit


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def see(page, text):
    page.get_by_text(text).filter(visible=True).first.wait_for()
    page.wait_for_load_state()  # A new page has its text before its scripts.


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).click()


def open_page(page, entry, tab=None):
    """Go to one of a project's pages by its navigation."""
    for name, title in (("Parts of this project", entry), ("Pages of this part", tab)):
        if title:
            with page.expect_navigation():
                page.get_by_role("navigation", name=name).get_by_text(title, exact=True).click()


def another_tab(page, url=None):
    tab = page.context.new_page()
    tab.goto(url or page.url)
    return tab


def expire_hits():
    Hit.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
