"""Every route, tried by everyone who might."""

import pytest
from django.db import connection
from django.urls import URLResolver

from crowdplatform.api import urls
from crowdplatform.api.routes import Missing
from tests import factories
from tests.api import scene
from tests.api.client import Api


def attempt(api, name, ids):
    """The status, and whether anything was written."""
    writes = []

    def watch(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        verb, changed = sql.split()[0], context["cursor"].rowcount > 0
        writes.append(verb == "INSERT" or (verb in ("UPDATE", "DELETE") and changed))
        return result

    with scene.undone(), connection.execute_wrapper(watch):
        reply = scene.send(api, name, ids)
        reply.getvalue()
    return reply.status_code, any(writes)


def views(patterns):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from views(pattern.url_patterns)
        elif pattern.name not in ("schema", "docs"):
            yield pattern.callback.view_class


@pytest.fixture
def ours(requester):
    return scene.build(requester)


@pytest.fixture
def theirs(other_requester):
    return scene.build(other_requester)


def test_every_route_is_in_the_schema_and_has_a_call_here():
    methods = [
        method
        for view in views(urls.urlpatterns)
        for method in ("get", "post", "put", "patch", "delete")
        if view is not Missing and hasattr(view, method)
    ]
    assert len(methods) == len(scene.operations())
    assert scene.operations().keys() == scene.CALLS.keys()


def test_each_route_serves_those_it_is_for_and_changes_nothing_for_anyone_else(ours, theirs):
    callers = {
        "owner": ours.owner,
        "other requester": theirs.owner,
        "worker": ours.worker,
        "outside worker": theirs.worker,
        "stranger": Api(),
    }
    for name, call in scene.CALLS.items():
        for role, api in callers.items():
            status, wrote = attempt(api, name, ours.ids)
            if role in call.allowed:
                assert status == 400 if call.is_refused else 200 <= status < 300, (name, role)
            else:
                # 404 wherever a 403 would tell that the thing exists.
                has_id = "{" in scene.operations()[name][1] and call.allowed != scene.ADMINISTRATOR
                refusal = 401 if role == "stranger" else 404 if has_id else 403
                assert (status, wrote) == (refusal, False), (name, role)


def test_one_project_s_ids_are_not_found_under_another_even_by_the_owner_of_both(ours, requester):
    second = scene.build(requester)
    factories.add_questions(second.project, 1)
    only_theirs = f"q{second.project.question_count - 1}"
    mixed = second.ids | {"question_id": only_theirs, "project_id": ours.project.pk}
    nested = [name for name, (_, path) in scene.operations().items() if path.count("_id}") > 1]
    assert len(nested) > 10
    for name in nested:
        assert attempt(ours.owner, name, mixed) == (404, False), name


def test_one_project_s_ids_in_a_body_are_refused_under_another(ours, requester):
    second = scene.build(requester)
    lines = [{"worker_id": second.ids["worker_id"], "amount": 1}]
    ours.owner.refusal("POST", f"projects/{ours.project.pk}/payouts/", {"key": 1, "lines": lines})
    [key, *_] = factories.next_hit(second.project.workers.get(name="worker-1")).keys
    answers = {"answers": [{"key": key, "label": "Cat"}]}
    ours.worker.refusal("POST", f"hits/{ours.ids['hit_id']}/answers/", answers)


def test_a_worker_cannot_touch_the_hit_of_another_in_the_same_project(ours):
    colleague = Api.of(factories.worker(ours.project, "worker-2").user)
    for name in ("submitHit", "returnHit"):
        assert attempt(colleague, name, ours.ids) == (404, False)


def test_a_superuser_can_do_all_that_the_owner_can(ours, other_requester, superuser):
    api = Api.of(superuser)
    for name, call in scene.CALLS.items():
        if "owner" in call.allowed and name not in ("revokeToken", "decideReview", "undoReview"):
            assert attempt(api, name, ours.ids)[0] <= (400 if call.is_refused else 299), name
