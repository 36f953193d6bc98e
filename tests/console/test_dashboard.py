import re
from decimal import Decimal

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.people import members
from crowdplatform.results.quality import workers
from crowdplatform.results.refit import summary
from crowdplatform.work import audits
from crowdplatform.work.assigning import rounds
from tests import factories
from tests.console.scenes import answer_all, refit, url, words


def dashboard(console, project):
    return words(console.get(url("dashboard", project)))


def test_it_gives_progress_spend_agreement_labels_and_confusions(console, requester):
    project = factories.project(requester, questions=4, price=Decimal("0.5"))
    for name in ("first", "second"):
        answer_all(project, name, lambda question: "yes" if question.number else "no")
        refit(project)
    answer_all(project, "third", "yes")
    factories.next_hit(factories.worker(project, "fourth"))
    refit(project)

    page = console.get(url("dashboard", project))
    text = words(page)
    assert "Results 4 for 4 questions" in text
    assert "Spent 6.00 of 100.00, and 1.50 held by HITs" in text
    assert "Answers 12 from 3 workers" in text
    assert "Krippendorff's alpha 0.45" in text  # 1 − 11 × 1 / (10 × 2)
    assert "Asking again where people differ biases it" in text
    assert "yes 3 no 1" in text
    assert "no → yes 1" in text
    assert "1 HIT in progress." in text
    assert "With 3: 4." in page.text
    assert len(page.context["curve"].points) == 2  # one answer each gives no estimate
    estimate = summary.read(project).estimate
    assert f"Accuracy, estimated {estimate:.0%} The site's own estimate" in text


def test_agreement_needs_no_caveat_where_every_question_gets_as_many_answers(console, requester):
    project = factories.project(requester, questions=4, r_min=2, r_max=2)
    for name in ("first", "second"):
        answer_all(project, name, lambda question: "yes" if question.number else "no")
    refit(project)
    text = dashboard(console, project)
    assert "Krippendorff's alpha 1.00" in text
    assert "biases it" not in text


def test_with_one_answer_a_question_and_no_gold_quality_is_unknown(console, requester):
    project = factories.project(requester, questions=4)
    answer_all(project, "only", lambda question: "yes" if question.number else "no")
    refit(project)
    assert summary.read(project).estimate is None
    assert [quality.accuracy for quality in workers.read(project).values()] == [None]
    assert "Unknown with one answer a question and no gold" in dashboard(console, project)
    assert "nothing is known of quality" in words(console.get(url("audit", project)))


def test_a_draft_lists_its_steps_and_why_it_cannot_start(console, requester):
    project = factories.project(requester, questions=200, start=False)
    assert "Raise the budget to 200" in dashboard(console, project)
    refused = console.post(url("start", project), follow=True)
    assert "A budget of 100.00 is too small" in str(*refused.context["messages"])

    setup.update(project, requester, budget=Decimal(600))
    text = dashboard(console, project)
    assert "This buys 600 answers: 3.0 for each of the 200 questions." in text
    assert "Label a few yourself" in text
    assert "The project is running." in words(console.post(url("start", project), follow=True))


def test_it_says_what_the_project_waits_for(console, requester):
    project = factories.project(requester, r_min=5)
    assert "Nobody has joined yet" in dashboard(console, project)
    for name in ("first", "second", "third"):
        factories.worker(project, name)
    assert "r_min is 5, but only 3 can answer" in dashboard(console, project)
    assert "You, to start it again" in words(console.post(url("pause", project), follow=True))


def test_a_finished_project_says_why_and_offers_its_results(console, requester):
    project = factories.project(requester, budget=Decimal(10))
    answer_all(project, "only", "yes")
    text = dashboard(console, project)
    assert "Finished. The budget is spent." in text
    assert "Download the results" in text


def test_rounds_are_charted(console, requester):
    project = factories.project(requester, policy="qf", method="mv", round_alpha=0.5)
    answer_all(project, "first", "yes")
    answer_all(project, "second", "yes")
    rounds.advance(project.pk)
    text = dashboard(console, project)
    assert "Round 1, the latest 5" in text
    assert "Answers for round 1." in text


def test_a_simulated_crowd_is_called_simulated(console, project):
    factories.work(members.enrol(project, "robot", kind="simulated"))
    assert "from 1 worker, all simulated" in dashboard(console, project)


def test_labels_beyond_the_commonest_share_a_row(console, requester):
    names = [f"label-{n}" for n in range(12)]
    project = factories.project(requester, names, questions=12, method="mv")
    answer_all(project, "only", lambda question: names[question.number])
    refit(project)
    assert "label-6 1 All the others 5" in dashboard(console, project)


def test_a_background_refresh_leaves_messages_for_the_page_they_are_meant_for(console, project):
    console.post(url("pause", project))
    assert "The project is paused" not in words(console.get(url("dashboard", project, live="")))
    assert "The project is paused" in dashboard(console, project)


def test_it_leads_with_the_next_step_from_an_empty_draft_to_an_audit(console, requester):
    project = factories.project(requester, questions=0, start=False)

    def next_step():
        refit(project)
        return re.search(r'id="next-step">(.*?)</h2>', console.get(url("dashboard", project)).text)[
            1
        ]

    assert next_step() == "Add what you want labelled"
    factories.add_questions(project, 20)
    assert next_step() == "Label a few yourself"
    setup.start(project, requester)
    assert next_step() == "Get the first answers"
    first = factories.worker(project, "first")
    factories.submit(factories.next_hit(first), "yes")
    assert next_step() == "Keep labelling"
    factories.work(first, "yes")
    assert next_step() == "Download the results, or get a second opinion"
    answer_all(project, "second", "yes")
    assert next_step() == "Find out how good the results are"
    audits.draw(project, requester, 10)
    assert next_step() == "Finish the audit"
    factories.submit(audits.next_hit(project, requester), "yes")
    assert next_step() == "Download the results, or make them better"
    setup.pause(project, requester)
    assert next_step() == "Resume when you are ready"


def test_it_shows_the_settings_that_steer_the_spending(console, requester):
    steering = {"metric": "fscore", "target_label": "yes", "f_alpha": 0.7, "r_max": 4}
    project = factories.project(requester, policy="qf", round_alpha=0.25, **steering)
    text = dashboard(console, project)
    for shown in ("Metric F-score", "f_alpha 0.7", "r_min 1", "r_max 4", "round_alpha 0.25"):
        assert shown in text
    assert "_alpha" not in dashboard(console, factories.project(requester))


def test_an_unpaid_project_shows_no_money(console, requester):
    project = factories.project(requester, questions=4, paid=False)
    answer_all(project, "only", "yes")
    text = dashboard(console, project)
    assert "Budget used 4 of 100 answers" in text
    assert not re.search(r"\d\.00|Spent", text)
