"""Single sign-on in Chromium, through a provider on loopback."""

import pytest
from playwright.sync_api import expect

from benchmarks.servers import Site, free_port, passwords
from crowdplatform.projects.people import members
from tests.factories import PASSWORD
from tests.provider.server import LEADS, OPERATORS

pytestmark = pytest.mark.browser


def test_without_passwords_a_lead_signs_in_and_a_worker_joins(
    new_page, provider, project, settings, check_accessibility
):
    settings.PASSWORDS = False
    lead, worker = new_page(), new_page("phone")
    lead.goto("/admin/tokens/")
    expect(lead.get_by_label("Password")).to_have_count(0)
    check_accessibility(lead)
    provider.sign_in(lead, "lead", groups=[LEADS])
    assert lead.url.endswith("/admin/tokens/")
    lead.get_by_role("button", name="Sign out").click()
    expect(lead.get_by_role("link", name="Continue with Example ID")).to_be_visible()

    worker.goto(f"/join/{members.invite(project, project.owner).secret}/")
    provider.sign_in(worker, "worker-1")
    worker.get_by_role("button", name="Join and start").click()
    expect(worker.get_by_text("Question").first).to_be_attached()
    assert not project.workers.get(name="worker-1").user.is_requester


def test_a_requester_connects_their_account_and_keeps_their_project(
    page, provider, project, sign_in, check_accessibility
):
    sign_in(page, project.owner)
    page.goto("/account/")
    provider.sign_in(page, "lead", link="Connect this account", groups=[LEADS])
    check_accessibility(page)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Connect this account").click()
    expect(page.get_by_text("You sign in through your organisation.")).to_be_visible()

    page.get_by_role("button", name="Sign out").click()
    provider.sign_in(page, "lead", groups=[LEADS])
    expect(page.get_by_role("link", name=project.name)).to_be_visible()


def test_a_new_site_under_a_path_gets_its_administrator_from_the_provider(page, provider_server):
    port = free_port()
    url = f"http://localhost:{port}/crowd"
    client = provider_server.register(url)
    with Site(
        CROWDPLATFORM_URL=url,
        CROWDPLATFORM_PASSWORDS=0,
        CROWDPLATFORM_OIDC_ISSUER=f"{provider_server.url}/",
        CROWDPLATFORM_OIDC_CLIENT_ID=client["client_id"],
        CROWDPLATFORM_OIDC_CLIENT_SECRET=client["client_secret"],
        CROWDPLATFORM_OIDC_ADMINISTRATORS=f"groups={OPERATORS}",
    ) as site:
        assert passwords(site.serve("--port", port)) == {}
        page.goto(f"{url}/")
        provider_server.sign_in(page, "operator", link="single sign-on", groups=[OPERATORS])
        page.get_by_role("link", name="Users").click()
        expect(page.get_by_role("row")).to_contain_text(["Username", "operator"])
        assert site.sql("SELECT username FROM accounts_user") == [("operator",)]
