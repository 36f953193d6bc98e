"""No page offers a link or a button that the user's role would be refused."""

from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

import pytest
from django.urls import resolve

from crowdplatform.projects.access import rule
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.people import sharing
from tests import factories
from tests.console.scenes import Busy
from tests.site.scene import ROUTES, Scene
from tests.site.test_roles import GRANTED


class Offers(HTMLParser):
    """The method and the address of each link and each form's button."""

    def __init__(self, page):
        super().__init__()
        self.form, self.found = {}, set()
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self.form = attrs
        elif tag == "a":
            self.found.add(("GET", attrs["href"]))
        elif tag == "button" and attrs.get("type") != "button":
            method = attrs.get("formmethod", self.form.get("method", "get")).upper()
            self.found.add((method, attrs.get("formaction", self.form.get("action", ""))))


def refused(client, role, address):
    reply = client.get(address)
    if reply.status_code != 200 or "text/html" not in reply["Content-Type"]:
        return
    for method, target in Offers(reply.text).found:
        url = urlsplit(urljoin(address, target))
        if method != "DIALOG" and not url.netloc:
            route = resolve(url.path)
            if rule.declared_by(route.func).by_method[method] not in GRANTED[role]:
                yield address, method, url.path


@pytest.mark.parametrize("role", ["viewer", "reviewer", "manager"])
def test_a_role_is_offered_only_what_it_can_use(client, requester, role):
    scene, busy = Scene(requester), Busy(requester)
    setup.pause(busy.project, requester)
    others = [factories.project(requester, questions=n, start=False) for n in (0, 3)]
    for project in (scene.project, busy.project, *others):
        sharing.set_role(project, requester, scene.manager, sharing.Colleague[role.upper()])
    client.force_login(scene.manager)

    pages = [route for route in ROUTES if route.pattern.startswith("/admin/projects/project/<")]
    addresses = [scene.address(route) for route in pages]
    addresses += [busy.url("question"), busy.url("worker")]
    for project in (busy.project, *others):
        plain = [route.pattern for route in pages if route.pattern.count("<") == 1]
        addresses += [each.replace("<int:project_id>", str(project.pk)) for each in plain]
    assert [offer for address in addresses for offer in refused(client, role, address)] == []
