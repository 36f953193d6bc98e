import pytest
from django.urls import reverse

from crowdplatform.classifier import Classifier
from tests.browser.labelling import open_page
from tests.learning.scenes import taught

pytestmark = pytest.mark.browser


def test_a_requester_tries_the_classifier_and_downloads_it(
    page, sign_in, requester, live_server, check_accessibility
):
    project = taught(requester)
    sign_in(page, requester)
    page.goto(live_server.url + reverse("admin:dashboard", args=[project.pk]))
    open_page(page, "Automation", "Learning")
    card = page.locator("#classifier")
    card.get_by_label("text").fill("The striker's late goal won the league")
    card.get_by_role("button", name="Try it").click()
    assert "sport, with a confidence of" in card.get_by_role("status").inner_text()
    check_accessibility(page)
    with page.expect_download() as download:
        card.get_by_role("link", name="Download the classifier").click()
    assert download.value.suggested_filename == "classifier.zip"
    assert Classifier.load(download.value.path()).predict(["bank profit"])[0].label == "money"
