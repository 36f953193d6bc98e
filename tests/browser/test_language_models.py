import pytest

from tests import factories
from tests.browser.labelling import open_page
from tests.console.scenes import url
from tests.llm.endpoint import StandIn
from tests.llm.scenes import answers, work

pytestmark = pytest.mark.browser


def test_a_requester_tries_a_model_and_starts_it(
    page, sign_in, requester, settings, check_accessibility
):
    project = factories.project(requester, questions=25)
    with StandIn(lambda request: {"label": "yes", "reason": "It seems so."}) as server:
        settings.LLM_ENDPOINTS = {"default": server.endpoint}
        sign_in(page, requester)
        page.goto(url("dashboard", project))
        open_page(page, "Automation", "Language models")
        page.get_by_role("link", name="Add a model").click()
        page.get_by_label("Model", exact=True).fill("tiny-1")
        check_accessibility(page)
        page.get_by_role("button", name="Try it on 20 questions").click()
        page.get_by_text("20 questions to go").wait_for()

        model = work(project.model_workers.get())
        page.get_by_text("The other 5 questions would take about 550 tokens").wait_for()
        check_accessibility(page)
        page.get_by_role("button", name="Start the model").click()
        page.get_by_role("button", name="Pause the model").wait_for()
        assert len(answers(work(model))) == 25
