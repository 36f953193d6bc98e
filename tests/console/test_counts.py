"""The figures on the requester's pages are those that a count by hand gives."""

from django.db.models.signals import post_init

from crowdplatform.projects.models import Answer
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.work import audits
from tests import factories
from tests.console.scenes import answer_all, refit, url, words
from tests.exchange.files import exported, load
from tests.feed.scenes import overrule, question


def test_deleted_and_discarded_answers_count_only_in_the_cost(console, requester):
    project = factories.project(requester, hit_size=10)
    for name in ("first", "second"):
        answer_all(project, name, factories.careful)
    factories.submit(
        factories.next_hit(factories.worker(project, "third")),
        lambda asked: "yes" if asked.name == "q0" else None,
    )
    correcting.delete(project, requester, [question(project, "q0").pk])
    correcting.correct(project, requester, question(project, "q1"), keep_answers=False)

    report = words(console.get(url("report", project)))
    assert "Questions 9 Answers 16 Workers 2 Cost 21.00" in report
    assert "The median worker gave 8 answers, and the busiest gave 50% of all" in report
    assert "Answers 16 from 2 workers" in words(console.get(url("dashboard", project)))


def test_a_finished_dashboard_says_what_leaving_out_a_worker_has_cost(console, requester):
    project = factories.project(requester, budget=10)
    first, second = factories.crowd(project, 2)
    factories.work(first, hits=1)
    factories.work(second)
    assert "Still needed" not in words(console.get(url("dashboard", project)))

    members.change(first, requester, left_out=True)
    text = words(console.get(url("dashboard", project)))
    assert "3 questions have fewer than r_min, and 3 have no result from any worker" in text
    assert "raise the budget to 13.00" in text


def test_the_dashboard_looks_for_comments_in_no_imported_answer(console, requester):
    specs = [
        {"key": "verdict", "kind": "choice", "labels": ["yes", "no"]},
        {"key": "why", "kind": "text"},
    ]
    project = factories.project(requester, specs=specs, hit_size=1)
    rows = "".join(f"q{n},earlier,yes,Imported\n" for n in range(10))
    load(project, f"question,worker,verdict,why\n{rows}", "answers")
    factories.work(factories.worker(project, "new"), {"verdict": "no", "why": "Typed"}, hits=1)
    refit(project)

    loaded = []

    def count(instance, **_):
        loaded.append(instance)

    post_init.connect(count, sender=Answer)
    try:
        assert "Typed" in words(console.get(url("dashboard", project)))
    finally:
        post_init.disconnect(count, sender=Answer)
    assert len(loaded) == 1


def test_a_withdrawn_question_does_not_count_in_alpha(console, requester):
    project = factories.project(requester, hit_size=10)
    answer_all(project, "first", factories.careful)
    answer_all(project, "second", lambda asked: factories.careful(asked) if asked.number else "yes")
    decisions.withdraw(project, requester, question(project, "q0"))
    refit(project)
    assert "Krippendorff's alpha 1.00" in words(console.get(url("dashboard", project)))
    report = words(console.get(url("report", project)))
    assert "alpha (nominal) is 1.00" in report
    assert "over 9 questions" in report


def test_the_audit_lists_the_results_that_it_measured(console, requester):
    project = factories.project(requester, questions=3, r_max=1)
    first, second = factories.crowd(project, 2)
    factories.work(first, lambda asked: "yes" if asked.number else None)
    factories.work(second, "yes")
    audits.draw(project, requester, 3)
    factories.submit(audits.next_hit(project, requester), factories.careful)
    overrule(project, "q2", "no")
    members.change(second, requester, left_out=True)
    project.refresh_from_db()

    rows = {
        row["question"]: (row["result"], row["mistake"].lower())
        for row in exported(project, "audit")
    }
    assert rows == {"q0": ("", "false"), "q1": ("yes", "false"), "q2": ("yes", "true")}
    text = words(console.get(url("audit", project, show="all")))
    for said in ("no Change No result", "yes Change yes", "no Change yes Now overruled"):
        assert said in text
