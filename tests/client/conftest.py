import pytest

from benchmarks.servers import Site
from tests.llm.endpoint import StandIn


def judge_a_review(request):
    return {"label": "positive" if "Lovely" in request.item else "negative"}


@pytest.fixture(scope="package")
def served():
    """The variables by which a client finds a site that runs its own background jobs."""
    with StandIn(judge_a_review) as endpoint, Site(**endpoint.variables) as site:
        web = site.serve()
        yield {"CROWDPLATFORM_URL": web.url, "CROWDPLATFORM_TOKEN": site.token()}
