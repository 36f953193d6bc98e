import pytest
from django.urls import reverse

from crowdplatform.projects.models import Question
from crowdplatform.results.refit import summary
from crowdplatform.work import audits
from tests import factories
from tests.console.scenes import answer_all, question, refit, url, words


@pytest.fixture
def answered(requester):
    project = factories.project(requester, questions=40, hit_size=40)
    answer_all(project, "only", "yes")
    refit(project)
    return project


def audit(console, project, size, label):
    drawn = console.post(url("audit", project), {"size": size})
    assert drawn.url == reverse("work:audit", args=[project.pk])
    factories.submit(audits.next_hit(project, project.owner), label)


def test_without_an_audit_every_screen_calls_the_figure_the_sites_own(console, answered):
    worker = answered.workers.get()
    first = worker.answers.first().question
    addresses = [url(page, answered) for page in ("dashboard", "results", "audit", "workers")]
    addresses += [url("worker", answered, worker.pk), url("question", answered, first.pk)]
    for address in addresses:
        text = words(console.get(address))
        assert "site's own estimate" in text, address
        assert "audited" not in text, address


def test_an_audit_gives_the_interval_and_the_results_that_differ(console, answered):
    wrong = []

    def label(question):
        if len(wrong) < 5:
            wrong.append(question.name)
            return "no"
        return "yes"

    audit(console, answered, 20, label)
    assert "being counted" in words(console.get(url("audit", answered)))
    refit(answered)

    measured, page = summary.read(answered).audit, console.get(url("audit", answered))
    assert "being counted" not in words(page)
    assert "Accuracy, audited 75.0%" in words(page)
    assert f"{measured.low:.1%} to {measured.high:.1%} , from 20 audited questions" in words(page)
    assert sorted(row.question.name for row, *_ in page.context["listed"]) == sorted(wrong)
    dashboard = words(console.get(url("dashboard", answered)))
    assert f"Accuracy, audited 75% {measured.low:.0%} to {measured.high:.0%}" in dashboard
    assert "recalibrated by your audit" in words(console.get(url("results", answered)))
    unaudited = Question.objects.exclude(pk__in=answered.audit_labels.values("question")).first()
    one = words(console.get(url("question", answered, unaudited.pk)))
    assert "sure, as recalibrated by your audit" in one


def test_an_unfinished_audit_can_be_taken_up_and_gives_away_no_result(console, answered):
    console.post(url("audit", answered), {"size": 20})
    page = console.get(url("audit", answered))
    assert "0 of 20 done" in words(page)
    assert "Go on labelling" in words(page)
    assert "listed" not in page.context


def test_a_sample_that_cannot_be_drawn_is_refused_with_the_reason(console, answered):
    assert "less than or equal to 2000" in words(
        console.post(url("audit", answered), {"size": 2001})
    )
    audit(console, answered, 100, "yes")
    assert "no more questions" in words(console.post(url("audit", answered), {"size": 1}))


def test_an_f_score_that_the_audit_cannot_give_is_not_passed_off_as_measured(console, requester):
    project = factories.project(requester, metric="fscore", target_label="no", method="mv")
    answer_all(project, "only", "yes")
    audit(console, project, 5, "yes")
    refit(project)
    assert "the audit's F-score is not defined" in words(console.get(url("audit", project)))
    assert "F-score, estimated" in words(console.get(url("dashboard", project)))


def test_the_differences_outlast_an_overrule_and_a_label_can_be_corrected(console, answered):
    audit(console, answered, 40, lambda asked: "no" if asked.number < 2 else "yes")
    overruled, mis_keyed = (question(answered, name).pk for name in ("q0", "q1"))
    console.post(url("question", answered, overruled), {"role": "overruled", "typed.label-": "no"})
    console.post(url("correct-audit", answered, mis_keyed), {"typed.label-": "yes"})
    assert "being counted" in words(console.get(url("audit", answered)))
    refit(answered)

    text = words(console.get(url("audit", answered)))
    assert "Accuracy, audited 97.5%" in text
    assert "1 result differs from your label" in text
    assert "q0 no Change yes Now overruled" in text
    assert "1 label was corrected afterwards" in text
    assert console.get(url("audit", answered, show="all")).context["page"].paginator.count == 40


def test_an_audit_that_later_results_have_outgrown_says_so(console, answered):
    audit(console, answered, 10, "yes")
    factories.add_questions(answered, 20)
    factories.work(answered.workers.get())
    refit(answered)
    dashboard = words(console.get(url("dashboard", answered)))
    assert "audited in part 100%" in dashboard
    assert "It covers 40 of 60 results" in dashboard
    assert "says nothing of 20 other results" in words(console.get(url("audit", answered)))


def test_a_discarded_audit_shows_no_figure_even_before_the_refit(console, answered):
    audit(console, answered, 10, "yes")
    refit(answered)
    assert "its 10 labels" in words(console.get(url("restart-audit", answered)))
    text = words(console.post(url("restart-audit", answered), follow=True))
    assert "not yet measured" in text
    assert "Start an audit" in text
