import csv
import io

import pytest

from crowdplatform.llm.endpoints import Endpoint
from tests import factories
from tests.api.client import Api
from tests.console.scenes import refit, url, words
from tests.llm.endpoint import KEY
from tests.llm.real_model import MODEL, LlamaServer
from tests.llm.scenes import work

REVIEWS = {
    "positive": ["I love it. It is wonderful!", "Great, and it works perfectly.", "Excellent!"],
    "negative": ["I hate it. It is terrible!", "Awful, and it broke at once.", "Very bad."],
}


@pytest.mark.pretrained
def test_a_real_model_goes_from_the_form_to_the_results(client, requester, settings):
    texts = [*REVIEWS["positive"], *REVIEWS["negative"], "Far too long. " * 2000]
    instructions = "Is the review positive or negative?"
    rows = [{"review": text} for text in texts]
    project = factories.project(requester, list(REVIEWS), rows, instructions=instructions)
    client.force_login(requester)

    with LlamaServer(KEY) as server:
        settings.LLM_ENDPOINTS = {"default": Endpoint("default", server.url, KEY)}
        form = client.get(url("add-model", project)).context["form"]
        filled = {field.name: field.value() for field in form if field.value() is not None}
        filled |= {"endpoint": "default", "model": MODEL, "reasons": "", "try": "sample"}
        client.post(url("add-model", project), filled)
        model = work(project.model_workers.get())
        assert "Answered 6" in words(client.get(url("model", project, model.pk)))
        client.post(url("start-model", project, model.pk))
        work(model)

    assert [(each.question.name, each.outcome) for each in model.replies.failed()] == [
        ("q6", "too_long")
    ]
    # The server took the schema, gave probabilities and billed each call, within its bound.
    assert (model.unsupported, model.calls, model.unbilled_calls, model.surplus) == ([], 6, 0, 0)
    # So small a model errs, but it finds the good reviews far likelier to be positive.
    positive = factories.value(project, "positive")
    chances = [
        answer.confidence if answer.values == positive else 1 - answer.confidence
        for answer in model.worker.answers.order_by("question__number")
    ]
    assert min(chances[:3]) > 0.8
    assert sum(chances[3:]) / 3 < 0.6

    refit(project)
    download = Api.of(requester, project).download("results.csv")
    results = list(csv.DictReader(io.StringIO(download.decode("utf-8-sig"))))
    assert [row["decided_by"] for row in results[:6]] == ["model"] * 6
    assert "The model decided 6 results" in words(client.get(url("dashboard", project)))
