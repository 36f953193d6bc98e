"""The reading and reviewing pages of a project that has several fields."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import escape

from crowdplatform.projects.fields import values
from crowdplatform.work import audits, intake
from crowdplatform.work.assigning import handout
from tests import factories
from tests.console.scenes import answer_all, question, refit, url, values_of, words
from tests.console.several_fields import answered, truth

FIELDS = ["verdict", "tags", "severity", "better"]


@pytest.fixture
def project(requester):
    return answered(requester)


def shown(console, project, **filters):
    tiles = console.get(url("results", project, **filters)).context["tiles"]
    return [tile.question.number for tile in tiles]


def known(project, name):
    public = values.public(project, question(project, name).known)
    return {key: value for key, value in public.items() if value is not None}


def addresses(project):
    first, worker = question(project, "q1").pk, project.workers.last().pk
    pages = [(page,) for page in ("dashboard", "results", "audit", "workers", "learning")]
    return [
        url("question", project, first),
        url("leaderboard", project),
        *(
            url(page, project, *ids, field=field.key)
            for page, *ids in [*pages, ("worker", worker)]
            for field in project.fitted_fields
        ),
    ]


def test_the_gallery_shows_every_field_and_filters_and_sorts_by_one(console, project):
    text = words(console.get(url("results", project, q="q2")))
    assert re.search("Verdict fine .* Tags rude, false .* Severity 3.* Better b ", text)
    assert "Reason, the latest of 3: Reason 2" in text

    def matching(**filters):
        return shown(console, project, order="added", **filters)

    assert matching(label="harmful") == [1, 3, 5]
    assert matching(field="tags", label="false") == [2, 5]
    assert matching(field="tags", label="[]") == [0, 3]
    assert matching(field="severity", label="2") == [1, 5]
    assert matching(field="better", label="B") == [2, 5]
    assert shown(console, project, field="severity", order="highest")[:2] == [3, 2]
    assert shown(console, project, field="severity", order="lowest")[-2:] == [2, 3]
    refused = console.get(url("results", project, field="severity", label="9"))
    assert "Give a number from 1 to 5." in words(refused)
    downloads = console.get(url("downloads", project, field="tags", label="rude"))
    assert downloads.context["selected"] == 4


def test_a_ticked_tile_becomes_gold_in_every_field(console, project):
    ticked = values_of(console.get(url("results", project, q="q0")), "question")
    console.post(url("make-gold", project), {"question": ticked})
    assert question(project, "q0").role == "gold"
    assert known(project, "q0") == truth(0) | {"severity": pytest.approx(1, abs=0.5)}
    stale = console.post(url("make-gold", project), {"question": f"{ticked[0]}:A"}, follow=True)
    assert "The fields have just changed" in words(stale)


def test_a_questions_page_has_each_result_each_answer_and_the_comments(console, project):
    text = words(console.get(url("question", project, question(project, "q1").pk)))
    assert re.search(r"Tags rude \S+ sure to be right in every tag", text)
    assert re.search(r"Standard error 0\.\d+\. The 95% interval is [\d.]+ to [\d.]+\.", text)
    assert re.search("careful-0 Saw [ab] as A, [ab] as B harmful rude 2 a", text)
    assert re.search("biased Saw [ab] as A, [ab] as B harmful rude, false, off topic 3", text)
    assert "Reason 1 careful-1" in text


def test_fields_are_overruled_and_given_back_one_at_a_time(console, project):
    address = url("question", project, question(project, "q1").pk)

    def overrule(**given):
        form = {f"label.{key}-": value for key, value in given.items()}
        return console.post(address, form | {"role": "overruled"}, follow=True)

    assert "Give the right value first." in words(overrule())
    refused = overrule(severity="9", tags="none")
    assert "Give a number from 1 to 5." in words(refused)
    assert re.search('value="none"[^>]* checked', refused.text)
    assert known(project, "q1") == {}

    assert "stays open for its other fields" in words(overrule(severity="5", tags="none"))
    assert known(project, "q1") == {"severity": 5, "tags": []}
    assert shown(console, project, show="overruled") == [1]
    overrule(severity="4")
    assert known(project, "q1") == {"severity": 4}
    console.post(address, {"role": "gold", "label.better-": "tie"})
    assert (question(project, "q1").role, known(project, "q1")) == ("gold", {"better": "tie"})


def test_an_audit_measures_each_field_and_can_be_corrected(console, project, requester):
    audits.draw(project, requester, 6)
    hit = audits.next_hit(project, requester)
    responses = {}
    for key, asked in zip(hit.keys, handout.questions_of(hit), strict=True):
        said = truth(asked.number) | ({"severity": 5} if asked.number == 0 else {})
        responses[key] = intake.Response(factories.value(project, said))
    intake.submit(hit, responses)
    refit(project)

    text = words(console.get(url("audit", project, field="severity")))
    assert "Tags 100% Accuracy, audited" in text
    assert "Severity: Accuracy, audited 83.3%" in text
    assert "only if it is within 0.5 of the true rating" in text
    assert "q0 5 Change 1" in text

    address = url("correct-audit", project, question(project, "q0").pk, field="severity")
    assert re.search('value="5"[^>]* checked', console.get(address).text)
    console.post(address, {"label.severity-": "1"})
    refit(project)
    assert "audited 100.0%" in words(console.get(url("audit", project, field="severity")))
    assert "q0 Blank" in words(console.get(url("audit", project, field="tags", show="all")))


def test_the_dashboard_charts_each_field_in_its_own_way(console, project):
    pages = {key: console.get(url("dashboard", project, field=key)) for key in FIELDS}
    assert "rude 4 false 2 None 2" in words(pages["tags"])
    links = {bar.label: bar.url for bar, _ in pages["tags"].context["label_bars"]}
    assert len(console.get(links["None"]).context["tiles"]) == 2
    assert "Questions by rating. With 1: 2. With 2: 2. With 3: 1." in pages["severity"].text
    assert "a 4 b 2" in words(pages["better"])
    assert "See the whole leaderboard" in words(pages["better"])
    assert "Reason 2 careful-2" in words(pages["verdict"])


def test_the_leaderboard_ranks_the_systems_and_only_their_project_has_its_tab(console, project):
    page = console.get(url("leaderboard", project))
    places = page.context["chart"].places
    assert [place.entry.system for place in places] == ["best", "middling", "worst"]
    assert all(0 <= start < value < end <= 100 for _, (start, value, end), *_ in places)
    assert all(place.best <= rank <= place.worst for rank, place in enumerate(places, 1))
    assert ">Leaderboard</a>" in page.text
    plain = console.get(url("leaderboard", factories.project(project.owner)))
    assert "ranks no systems" in words(plain)
    assert ">Leaderboard</a>" not in plain.text


def test_a_workers_habits_are_named_in_each_field(console, requester):
    project = answered(requester, questions=48)
    biased = project.workers.get(name="biased")
    for key, badge, sentence in [
        ("tags", "Ticks too much", "that do not apply"),
        ("severity", "Rates high", "above its result"),
        ("better", "Favours the first", "pick the one shown first"),
    ]:
        listed = words(console.get(url("workers", project, field=key)))
        assert f"biased {badge}" in listed
        assert listed.count(badge) == 1
        assert sentence in words(console.get(url("worker", project, biased.pk, field=key)))


def test_queries_do_not_grow_with_the_project_and_markup_stays_text(console, project, requester):
    markup = "<script src=x"

    def counts(of):
        for address in addresses(of):
            console.get(address)  # Loads the labels, which a process keeps.
            with CaptureQueriesContext(connection) as queries:
                page = console.get(address)
            assert page.status_code == 200, address
            assert markup not in page.text, address
            yield len(queries)

    large = answered(requester, questions=24, text=markup)
    assert list(counts(large)) == list(counts(project))
    assert escape(f"best{markup}") in console.get(url("leaderboard", large)).text


def test_a_conditional_field_says_why_it_has_no_result(console, requester):
    when = {"field": "verdict", "value": "bad"}
    specs = [
        {"key": "verdict", "labels": ["good", "bad"]},
        {"key": "harm", "kind": "rating", "min": 0, "max": 100, "shown_if": when},
    ]
    project = factories.project(requester, specs=specs, questions=2)
    answer_all(project, "only", "good")
    text = words(console.get(url("question", project, question(project, "q0").pk)))
    assert "Harm No result It is asked only where “Verdict” is “bad”" in text


@pytest.mark.parametrize(
    ("kind", "said", "reads"), [("text", "Looks odd", "Looks odd"), ("rating", 4, "Only ")]
)
def test_a_project_without_labels_has_every_page(console, requester, kind, said, reads):
    project = factories.project(requester, specs=[{"key": "only", "kind": kind}], questions=2)
    assert "nan" not in words(console.get(url("dashboard", project))).split()
    answer_all(project, "only", said)
    refit(project)
    for address in addresses(project):
        assert not {"nan", "nan%"} & set(words(console.get(address)).split()), address
    assert reads in words(console.get(url("results", project)))
