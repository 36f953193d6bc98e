"""A requester sets up a webhook, sees it fail and has it tried again."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from crowdplatform.webhooks import sending
from crowdplatform.webhooks.models import Webhook
from tests.feed.scenes import overrule, settled_project
from tests.receiver import Receiver

pytestmark = pytest.mark.browser


def test_a_webhook_from_its_form_to_its_log(
    page, sign_in, requester, settings, check_accessibility
):
    project, _ = settled_project(requester)
    sign_in(page, requester)
    with Receiver() as receiver:
        settings.WEBHOOK_HOSTS = [(receiver.host, receiver.server_port)]
        page.goto(reverse("admin:webhooks", args=[project.pk]))
        check_accessibility(page)
        page.get_by_label("Address").fill(receiver.url)
        page.get_by_role("button", name="Add the webhook").click()
        secret = page.get_by_label("Signing secret").input_value()
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_text("A test is on its way.")).to_be_visible()
        overrule(project, "q1")
        receiver.replies = [204, 503]
        sending.run(Webhook.objects.get().pk)

        page.reload()
        expect(page.get_by_text("It replied with status 503.")).to_be_visible()
        check_accessibility(page)
        page.get_by_role("button", name="Try now").click()
        expect(page.get_by_text("It is on its way.")).to_be_visible()
        sending.run(Webhook.objects.get().pk)
        page.get_by_role("link", name="results.settled").click()
        expect(page.get_by_text("Delivered", exact=True)).to_be_visible()
        assert receiver.payloads(secret)[-1]["data"]["results"][0]["question"] == "q1"
