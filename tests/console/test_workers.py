from datetime import timedelta

from django.db.models import F

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.results.quality import workers
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.console.scenes import answer_all, question, refit, url, words
from tests.factories import careful


def listed(console, project, **query):
    rows = console.get(url("workers", project, **query)).context["page"]
    return {row.worker.name: row.status.title for row in rows}


def change(console, worker, how):
    address = url("change-worker", worker.project, worker.pk)
    return words(console.post(address, {"change": how}, follow=True))


def test_a_workers_page_has_answers_speed_accuracy_gold_and_confusions(console, requester):
    project = factories.project(requester, questions=4, hit_size=4, method="mv", policy="uniform")
    for name in ("first", "second"):
        answer_all(project, name, careful)
    worker = factories.worker(project, "yea-sayer")
    hit = factories.next_hit(worker)
    Hit.objects.filter(pk=hit.pk).update(created_at=F("created_at") - timedelta(minutes=20))
    factories.submit(hit, "yes")
    gold = {
        question(project, f"q{n}").pk: factories.value(project, said)
        for n, said in enumerate(["no", "yes"])
    }
    decisions.set_gold(project, requester, gold)
    refit(project)

    text = words(console.get(url("worker", project, worker.pk)))
    estimate = workers.read(project)[worker.number].accuracy
    assert "Answers 4 and 0 skips Time per answer 5 min" in text
    assert f"Estimated accuracy {estimate:.0%} The site's own estimate" in text
    assert "Accuracy on gold 50% 1 of 2 right" in text
    assert "no → yes 2" in text
    assert "q2 yes no" in text
    assert "50% of 2" in words(console.get(url("workers", project)))


def test_the_list_sorts_searches_and_filters_with_undefined_figures_last(console, project):
    for name, hits in (("Bo", 1), ("al", 2), ("Cy", 0)):
        factories.work(factories.worker(project, name), hits=hits)
    refit(project)
    assert list(listed(console, project)) == ["al", "Bo", "Cy"]
    assert list(listed(console, project, order="-name")) == ["Cy", "Bo", "al"]
    for order in ("accuracy", "-accuracy", "speed", "-speed"):
        assert list(listed(console, project, order=order))[-1] == "Cy"
    assert list(listed(console, project, q="bO")) == ["Bo"]
    assert listed(console, project, status="Not started") == {"Cy": "Not started"}


def test_blocking_keeps_the_answers_and_leaving_out_drops_them(console, requester):
    project = factories.project(requester, questions=1, method="mv")
    worker = answer_all(project, "only", "no")

    def result():
        return console.get(url("results", project)).context["tiles"][0].label

    assert "Blocked. They get no HITs" in change(console, worker, "block")
    assert (factories.next_hit(worker), result()) == (Reason.BLOCKED, "no")
    assert "1.00 owed" in change(console, worker, "leave-out")
    assert (listed(console, project), result()) == ({"only": "Left out"}, "")
    change(console, worker, "block")
    assert (listed(console, project), result()) == ({"only": "Blocked"}, "no")
    change(console, worker, "unblock")
    assert factories.next_hit(worker) == Reason.NOTHING_LEFT
    assert "only Answers left out of the results. requester" in words(
        console.get(url("log", project))
    )
    assert (
        console.post(url("change-worker", project, worker.pk), {"change": "?"}).status_code == 400
    )


def test_a_declined_worker_is_explained_and_the_requester_can_override(console, requester):
    project, _, clicker = factories.team_and_clicker(requester)
    project.refresh_from_db()
    assert listed(console, project)["clicker"] == "Declined"

    assert factories.next_hit(clicker) == Reason.DECLINED
    reason = workers.read(project)[clicker.number].declined
    assert f"Declined. {reason}" in words(console.get(url("worker", project, clicker.pk)))

    assert "Always given HITs" in change(console, clicker, "always-serve")
    assert isinstance(factories.next_hit(clicker), Hit)
    assert listed(console, project)["clicker"] == "Working"
    change(console, clicker, "serve-as-usual")
    setup.update(project, requester, decline_workers=False)
    assert listed(console, project)["clicker"] == "Working"


def test_the_quiz_and_the_cap_show_even_while_paused(console, project, requester):
    decisions.set_gold(
        project, requester, {question(project, "q0").pk: factories.value(project, "yes")}
    )
    console.post(url("projects_project_change", project), {"quiz_size": 1, "worker_cap": 4})
    answer_all(project, "passer", "yes")
    failer = answer_all(project, "failer", "no")
    setup.pause(project, requester)
    assert listed(console, project) == {"passer": "At the cap", "failer": "Failed the quiz"}
    text = words(console.get(url("workers", project)))
    assert "1 question, 70% to pass" in text
    assert "Cap on one worker 4 answers" in text
    assert "Give them HITs anyway" in words(console.get(url("worker", project, failer.pk)))


def test_a_deleted_worker_is_nameless_on_every_page(console, project, requester):
    leaver = answer_all(project, "leaver", "yes")
    members.change(leaver, requester, always_serve=True)
    members.remove_user(leaver.user, requester)
    refit(project)
    addresses = [url(page, project) for page in ("dashboard", "workers", "payouts", "log")]
    addresses += [
        url("worker", project, leaver.pk),
        url("question", project, question(project, "q0").pk),
    ]
    for address in addresses:
        text = words(console.get(address))
        assert "former-worker-1" in text
        assert "leaver" not in text
