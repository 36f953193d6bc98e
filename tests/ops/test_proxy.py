"""Behind a real nginx, with HTTPS and under /crowd/, set up as the operators' guide says."""

import re

import pytest
import requests

from benchmarks.clients import Api, Page, Visitor
from benchmarks.servers import ROOT, Site
from crowdplatform.accounts.rate_limits import limits
from tests.ops.hosting import Nginx
from tests.ops.visiting import answer_a_hit, pictures_of, signed_in

pytestmark = pytest.mark.services


class _From(requests.adapters.HTTPAdapter):
    """All of 127.0.0.0/8 is loopback, which gives each visitor an address of their own."""

    def __init__(self, address):
        self._address = address
        super().__init__()

    def init_poolmanager(self, *arguments, **options):
        super().init_poolmanager(*arguments, source_address=(self._address, 0), **options)


class Hosted:
    def __init__(self, nginx, site):
        self.nginx, self.url = nginx, f"{nginx.url}/crowd"
        self.requester = Api(self.url, site.token("requester"))
        self.requester.session.verify = nginx.certificate

    def visitor(self, address="127.0.0.1"):
        visitor = Visitor()
        visitor.session.verify = self.nginx.certificate
        visitor.session.mount("https://", _From(address))
        return visitor


@pytest.fixture(scope="module")
def hosted(demo):
    guide = (ROOT / "docs/operators.md").read_text()
    location = re.search(r"```nginx\n(.*?)```", guide, re.DOTALL)[1]
    nginx = Nginx()
    with Site(CROWDPLATFORM_URL=f"{nginx.url}/crowd/") as site:
        site.run("restore", demo.backup)
        location = location.replace("http://127.0.0.1:8000", site.serve().url)
        with nginx.serving(f"proxy_read_timeout 30s; {location}"):
            yield Hosted(nginx, site)


def assert_stays_inside(hosted, page):
    for url in [*page.links, *page.assets, *(form.action for form in page.forms)]:
        assert url.startswith(f"{hosted.url}/"), f"{url} on {page.url}"


def test_a_worker_joins_by_link_and_labels(hosted):
    link = hosted.requester.post("projects/1/invitations/", {})["url"]
    assert link.startswith(f"{hosted.url}/join/")
    visitor = hosted.visitor()
    form = next(form for form in visitor.open(link).forms if "username" in form.choices)
    passwords = {name: "seven purple herons" for name in form.choices if "password" in name}
    page = visitor.submit(form, username="newcomer", **passwords)
    assert pictures_of(page)
    assert_stays_inside(hosted, page)
    answer_a_hit(visitor, page.url, typed="Fish")
    assert {(cookie.secure, cookie.path) for cookie in visitor.session.cookies} == {
        (True, "/crowd")
    }


def test_every_page_that_a_requester_can_reach_works_under_a_strict_policy(hosted, demo):
    visitor = signed_in(
        f"{hosted.url}/admin/", "admin", demo.passwords["admin"], hosted.visitor("127.0.0.2")
    )
    waiting, kinds, assets = [f"{hosted.url}/admin/"], set(), set()
    while waiting:
        url = waiting.pop().partition("#")[0]
        # One page of each kind is enough.
        if (kind := re.sub(r"\?.*|\d+", "", url)) in kinds:
            continue
        kinds.add(kind)
        reply = visitor.session.get(url)
        assert reply.status_code == 200, url
        assert reply.url.startswith(f"{hosted.url}/")
        assert "max-age" in reply.headers["Strict-Transport-Security"]
        if "html" in reply.headers["Content-Type"]:
            assert "default-src 'self'" in reply.headers["Content-Security-Policy"]
            assert "unsafe" not in reply.headers["Content-Security-Policy"]
            page = Page(reply)
            assert_stays_inside(hosted, page)
            waiting += page.links
            assets.update(asset for asset in page.assets if "/static/" in asset)
    assert len(kinds) > 15
    for asset in assets:
        assert visitor.session.get(asset).status_code == 200, asset


def test_the_api_gives_public_addresses(hosted):
    page = hosted.requester.get("projects/1/questions/?limit=1")
    assert page["next"].startswith(f"{hosted.url}/api/v1/projects/1/questions/")
    picture = hosted.requester.session.get(page["results"][0]["media"]["image"])
    assert picture.headers["Content-Type"] == "image/jpeg"


def test_guesses_count_against_the_real_address_whatever_a_client_claims(hosted, demo):
    guesser, right = hosted.visitor("127.0.0.3"), demo.passwords["worker"]
    for guess in range(limits.GUESSES):
        guesser.session.headers["X-Forwarded-For"] = f"127.0.1.{guess}"
        assert "Sign out" not in guesser.sign_in(f"{hosted.url}/", "worker", "a guess").text
    guesser.session.headers["X-Forwarded-For"] = "127.0.0.4"
    with pytest.raises(requests.HTTPError, match="429"):
        guesser.sign_in(f"{hosted.url}/", "worker", right)
    signed_in(f"{hosted.url}/", "worker", right, hosted.visitor("127.0.0.4"))


def test_100_000_results_stream_through_a_proxy_that_waits_30_seconds(hosted):
    questions = {f"q{number}": {"text": "?"} for number in range(100_000)}
    project = hosted.requester.start_project(
        questions, name="Large", labels=["a", "b"], budget=100_000
    )
    reply = hosted.requester.send("GET", f"projects/{project}/results.csv", stream=True)
    assert reply.headers["Transfer-Encoding"] == "chunked"
    names = [line.partition(b",")[0].decode() for line in reply.iter_lines(2**16) if line]
    assert names[1:] == list(questions)


def test_tls_may_end_at_a_load_balancer_before_a_proxy_that_reports_http(demo):
    balancer, inner = Nginx(), Nginx(tls=False)
    with Site(CROWDPLATFORM_URL=balancer.url, CROWDPLATFORM_PROXIES=2) as site:
        site.run("restore", demo.backup)
        passing_to = """location / {{
            proxy_pass {};
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Proto $scheme;
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        }}""".format
        with inner.serving(passing_to(site.serve().url)), balancer.serving(passing_to(inner.url)):
            visitor = Visitor()
            visitor.session.verify = balancer.certificate
            signed_in(balancer.url, "worker", demo.passwords["worker"], visitor)
            page = answer_a_hit(visitor, f"{balancer.url}/projects/2/")
    assert page.url.startswith(balancer.url)
