"""A live project can switch to any policy, method and metric that it does not refuse outright."""

import itertools

import pytest

from assignment import METHODS, METRICS, POLICIES
from crowdplatform.projects.models import Project
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import refitting
from crowdplatform.work.assigning import rounds
from tests import factories
from tests.api.client import Api
from tests.api.effort import THOROUGH

LABELS = {"flat": ("Beagle", "Whippet", "Cat"), "taxonomy": factories.ANIMALS}


def pairings(shift):
    """Every policy and every method. Each shift pairs them differently."""
    if THOROUGH:
        return itertools.product(POLICIES, METHODS)
    return zip(POLICIES, itertools.islice(itertools.cycle(METHODS), shift, None), strict=False)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("shape", LABELS)
def test_each_pairing_hands_out_work_and_gives_results(requester, shape, metric):
    assert len(POLICIES) >= len(METHODS)
    project = factories.project(requester, LABELS[shape], questions=3, hit_size=3, budget=1000)
    factories.work(factories.worker(project, "first"), "Beagle")
    api, accepted = Api.of(requester, project), 0
    for policy, method in pairings(2 * list(METRICS).index(metric) + list(LABELS).index(shape)):
        settings = {"policy": policy, "method": method, "metric": metric, "target_label": "Beagle"}
        if (reply := api.send("PATCH", "", settings)).status_code != 200:
            assert "cannot be used" in reply.json()["error"]["message"]
            continue
        accepted += 1
        worker = Api(api.post("workers/", {"username": accepted}, 201)["token"])
        if POLICIES[policy].uses_rounds:
            worker.post(f"projects/{project.pk}/hits/")  # A round opens only for someone.
            rounds.advance(project.pk)
        refitting.refit(project.pk)
        hit = worker.post(f"projects/{project.pk}/hits/")["hit"]
        assert hit, settings
        assert worker.answer(hit, "Beagle")["kept"], settings
        results = Results(Project.objects.get(pk=project.pk)).overview()
        assert (results[0] >= 0).all(), settings
        assert ((results[1] >= 0) & (results[1] <= 1)).all(), settings
    assert accepted
