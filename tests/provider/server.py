"""A real OpenID Connect provider on loopback. The fixture `provider` points the site at it."""

import sys
from dataclasses import replace

import requests

from benchmarks.servers import ROOT, Server
from crowdplatform.accounts.sign_on.provider import Provider, Rule

LEADS, OPERATORS = "leads", "operators"


class IdentityProvider(Server):
    """Members of `LEADS` are requesters, and those of `OPERATORS` administrators."""

    def __init__(self):
        super().__init__(ready="Ready")
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, "-m", "tests.provider.site", self.port, self.folder]
        self.options = {"cwd": ROOT}

    def register(self, site_url):
        """The site's `client_id` and `client_secret`."""
        return self._post("clients", redirect_uri=f"{site_url}/sign-on/callback/")

    def serve(self, settings, site_url):
        """Set the site up as its operator would."""
        self._settings = settings
        settings.SIGN_ON = Provider(
            issuer=self.url,
            name="Example ID",
            scopes="openid profile email",
            allowed=None,
            requesters=Rule.parse(f"groups={LEADS}"),
            administrators=Rule.parse(f"groups={OPERATORS}"),
            **self.register(site_url),
        )
        return self

    def configure(self, **changes):
        self._settings.SIGN_ON = replace(self._settings.SIGN_ON, **changes)

    def remove(self, subject):
        self._post("remove", sub=subject)

    def replace_key(self):
        self._post("key")

    def sign_in(self, page, subject, link="Example ID", **claims):
        """In a browser that shows the site's sign-in page, or an invitation."""
        self.set_claims(subject, claims)
        page.get_by_role("link", name=link).click()
        page.get_by_label("Subject").fill(subject)
        page.get_by_role("button", name="Authorize").click()
        page.wait_for_url(lambda url: not url.startswith(f"{self.url}/"))

    def reply_to(self, address, subject, **claims):
        """Without a browser: where one that was sent to this address is sent back to."""
        assert address.startswith(f"{self.url}/")
        self.set_claims(subject, claims)
        reply = requests.post(address, {"sub": subject}, allow_redirects=False, timeout=20)
        return reply.headers["Location"]

    def set_claims(self, subject, claims):
        self._post("claims", **{"sub": subject, "preferred_username": subject} | claims)

    def _post(self, route, **body):
        return requests.post(f"{self.url}/{route}/", json=body, timeout=20).json()
