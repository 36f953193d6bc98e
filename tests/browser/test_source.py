import pytest

from tests.work.form_scenes import comparison

pytestmark = pytest.mark.browser


def test_one_key_shows_formatted_text_as_it_was_typed(page, open_hit, check_accessibility):
    open_hit(page, comparison(good="**Bold**, and 2*3*4"))
    source = page.locator(".source pre", has_text="**Bold**, and 2*3*4").first
    assert page.get_by_text("Bold, and 2*3*4").first.is_visible()
    assert not source.is_visible()
    page.keyboard.press("=")
    source.wait_for()
    check_accessibility(page)
