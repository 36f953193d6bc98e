"""The pages of a matching project, for requesters and for workers."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from crowdplatform.exchange.importing import running
from crowdplatform.projects.models import Question
from crowdplatform.projects.people import sharing
from crowdplatform.projects.records import columns
from crowdplatform.results.matching.grouping import Grouping
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits
from crowdplatform.work.page import differences
from tests import factories
from tests.api.client import Api, file
from tests.console.scenes import url, values_of, words
from tests.console.test_every_page import MARKUP, PLAIN_PAGES
from tests.matching import scenes
from tests.site.test_offered import refused


@pytest.fixture
def console(client, requester):
    client.force_login(requester)
    return client


@pytest.fixture
def shops(requester):
    return scenes.project(requester)


def number(project, name):
    return scenes.record(project, name).number


@pytest.mark.parametrize(
    ("cells", "marks"),
    [
        (["Café Müller, CX-120", "CX120 cafe MULLER"], [[], []]),
        (["12 High Street, Leek", "21 High St Leek"], [["12", "Street"], ["21", "St"]]),
        (["red old oak inn", "the inn"], [["red old oak"], ["the"]]),
        (["東京都港区", "東京都北区"], [["港"], ["北"]]),
        (["दिल्ली बाज़ार", "दिल्ली सदन"], [["बाज़ार"], ["सदन"]]),
        (["Oak", ""], [[], []]),
        (["(03) 5555-0101", "0355550101", ""], [[], [], []]),
        (["03-5555-0101", "03-5555-0102"], [["0101"], ["0102"]]),
        (["123456.75", "12345675"], [["123456.75"], ["12345675"]]),
    ],
)
def test_only_words_that_the_other_record_lacks_are_marked(cells, marks):
    marked = differences.marked(cells)
    assert [[text for text, differs in cell if differs] for cell in marked] == marks
    assert ["".join(text for text, _ in cell) for cell in marked] == cells


def test_a_worker_sees_the_two_records_and_nothing_that_is_hidden(client, requester):
    cells = [
        {"name": f"Old Oak {end}", "town": "Leek", "cluster": "c77"} for end in ("Inn", MARKUP)
    ]
    project = scenes.project(requester, [{"id": f"id-{n}", "data": c} for n, c in enumerate(cells)])
    client.force_login(factories.worker(project, "w").user)
    page = client.get(reverse("work:hit", args=[project.pk]))
    assert "Record A Record B name ≠ Old Oak Inn Old Oak" in words(page)
    assert "town = Leek Leek" in words(page)
    assert "<mark>Inn</mark>" in page.text
    assert "record-pair" in page.text.partition("</head>")[0]
    assert not re.search("c77|id-0|<script src=x", page.text)


def test_other_projects_load_none_of_its_styles(client, worker):
    client.force_login(worker.user)
    assert "record-pair" not in client.get(reverse("work:hit", args=[worker.project_id])).text


@pytest.mark.parametrize("has_records", [False, True])
def test_every_page_stands_and_markup_stays_text(console, requester, has_records):
    records = [{"id": f"{n}{MARKUP}", "data": {MARKUP: f"Oak {MARKUP}"}} for n in range(3)]
    project = scenes.project(requester, records * has_records, start=has_records)
    if has_records:
        console.post(url("split", project), {"record": 0, "other": 1})
    for page in PLAIN_PAGES:
        reply = console.get(url(page, project), follow=True)
        assert reply.status_code == 200, page
        assert "<script src=x" not in reply.text, page


def test_pages_run_as_many_queries_for_many_records_as_for_few(console, requester):
    def counts(project):
        found = {}
        for page in ("clusters", "records", "dashboard"):
            console.get(url(page, project))
            with CaptureQueriesContext(connection) as queries:
                console.get(url(page, project))
            found[page] = len(queries)
        return found

    few, many = (counts(scenes.project(requester, scenes.rows(n))) for n in (12, 60))
    assert all(abs(few[page] - many[page]) <= 1 for page in few)  # One may have no suggestion.
    assert max(many.values()) <= 25


@pytest.mark.parametrize("role", ["viewer", "reviewer"])
def test_a_role_is_offered_only_what_it_can_use(console, shops, other_requester, role):
    console.post(url("split", shops), {"record": number(shops, "b0")})
    sharing.set_role(shops, shops.owner, other_requester, sharing.Colleague[role.upper()])
    console.force_login(other_requester)
    for page in ("clusters", "records"):
        assert list(refused(console, role, url(page, shops))) == []
    assert ("Split off" in words(console.get(url("clusters", shops)))) == (role == "reviewer")


def test_the_gallery_lists_the_least_sure_first_and_can_be_searched(console, shops):
    cards = console.get(url("clusters", shops)).context["cards"]
    assert len(cards) == 12
    sure = [round(card.confidence, 6) for card in cards]
    assert sure == sorted(sure)
    assert sure[0] < sure[-1]

    def listed(**query):
        cards = console.get(url("clusters", shops, **query)).context["cards"]
        return [[line.record.name for line in card.lines] for card in cards]

    assert listed(q=scenes.record(shops, "b3").data["address"].upper()) == [["a3", "b3"]]
    assert listed(show="alone", order="added") == [["a9"], ["a10"], ["a11"]]
    assert listed(record=number(shops, "b5")) == [["a5", "b5"]]
    assert listed(record=10**30) == listed(show="odd") == listed(q="%") == []


def test_a_card_says_where_workers_were_outvoted_until_it_is_mended(console, shops):
    pairs = Question.objects.filter(project=shops).order_by("-number")
    unlike, *others = [q.name for q in pairs if scenes.truth(q.data) == "different"][:9]
    same = [f"a{n} | b{n}" for n in range(9)]
    # Gold shows that each of the two workers always says the same thing.
    api = Api.of(shops.owner, shops)
    gold = dict.fromkeys(same[1:], "same") | dict.fromkeys(others, "different")
    api.post("gold/", [{"question": name, "label": label} for name, label in gold.items()])
    rows = [f"{name},no,different" for name in [*same, *others]]
    rows += [f"{name},yes,same" for name in [unlike, *gold]]
    text = "\n".join(["question,worker,label", *rows])
    api.import_files(file("answers.csv", text), kind="answers")
    refitting.refit(shops.pk)
    assert scenes.clusters(shops) == scenes.true_clusters()

    page = console.get(url("clusters", shops))
    cards = page.context["cards"]
    assert [(a.name, b.name) for card in cards for a, b in card.disputes] == [("a0", "b0")]
    assert "Workers said that a0 and b0 are different" in words(page)
    said = {each.line.record.name for card in cards for each in card.suggestions if each.is_said}
    assert said == set(unlike.split(" | "))

    api.post("clusters/join/", {"records": [{"id": "a0"}, {"id": "b0"}]}, 201)
    assert "are different" not in words(console.get(url("clusters", shops)))


def test_an_audit_of_every_pair_gives_an_exact_precision(console, requester):
    project = scenes.project(requester, scenes.rows(4, alone=1))
    refitting.refit(project.pk)
    audits.draw(project, requester, 100)
    while hit := audits.next_hit(scenes.fresh(project), requester):
        factories.submit(hit, lambda question: scenes.truth(question.data))
    refitting.refit(project.pk)
    assert "found that are right. It is exact." in words(console.get(url("audit", project)))


def test_a_reviewer_splits_joins_and_undoes_without_losing_their_place(console, shops):
    reply = console.post(url("split", shops, show="matched"), {"record": number(shops, "b0")})
    assert reply.url == url("clusters", shops, show="matched")
    console.post(url("join", shops), {"record": number(shops, "a9"), "id": " b0 "})
    assert {"a9", "b0"} in scenes.clusters(shops)
    for mend in shops.mends.order_by("-pk"):
        console.post(url("undo-mend", shops, mend.pk))
    assert scenes.clusters(shops) == scenes.true_clusters()
    refusal = console.post(url("join", shops), {"record": 0, "id": "nobody"}, follow=True)
    assert "There is no record “nobody”" in words(refusal)


def test_a_large_project_shows_a_mend_before_its_refit(console, shops, monkeypatch):
    refitting.refit(shops.pk)
    monkeypatch.setattr("crowdplatform.results.refit.catching_up.SMALL", 0)
    console.post(url("split", shops), {"record": number(shops, "a0")})
    console.post(url("join", shops), {"record": [number(shops, "a0"), number(shops, "b1")]})
    at_once = scenes.clusters(shops)
    assert at_once == scenes.true_clusters(range(2, 9)) | {frozenset({"a0", "a1", "b1"})}
    assert "still being worked into" in words(console.get(url("clusters", shops)))
    refitting.refit(shops.pk)
    assert not Grouping.of(scenes.fresh(shops)).is_behind


def test_an_upload_is_previewed_and_its_columns_are_picked(console, requester):
    project = scenes.project(requester, [], match="between", start=False)
    text = "ref,name,entity_id,notes\nr1,Old Oak,1,x\nr1,Swan,2,y\n"
    address = console.post(url("imports", project), {"files": file("inns.csv", text)}).url
    preview = console.get(f"{address}?side=right")
    assert [c.role for c in preview.context["seen"].columns] == [
        "shown",
        "shown",
        "hidden",
        "shown",
    ]
    assert "gold" not in values_of(preview, "role-0")
    chosen = {"kind": "records", "side": "right", "role-0": "id"}
    assert "row 3: An earlier record also has the id" in words(console.post(address, chosen))
    console.post(address, chosen | {"role-0": "hidden"})
    running.run(project.imports.get().pk)
    project.refresh_from_db()
    assert (project.records_by_side, columns.shown(project, "right")) == (
        {"right": 2},
        ["name", "notes"],
    )
    assert "Now add the left table" in words(console.get(url("records", project)))


def test_a_column_that_is_unticked_is_hidden_on_both_sides_and_compared_no_more(console, shops):
    form = console.get(url("records", shops)).context["form"]
    listed = {field.name: field.value() for field in form.hidden_fields()}
    assert "nothing to compare" in words(console.post(url("records", shops), listed))
    address = next(key for key, name in listed.items() if name == "left.address")
    console.post(url("records", shops), listed | {address.replace("listed", "used"): "on"})
    shops.refresh_from_db()
    assert columns.rows(shops) == [("address", "address")]
    assert shops.pairing_due_at is not None


def test_records_are_deleted_by_ticking_them_or_as_a_whole_table(console, requester):
    project = scenes.project(requester, match="between")
    console.post(url("delete-records", project), {"record": number(project, "a0")})
    assert scenes.clusters(project) == scenes.true_clusters(range(1, 9))
    console.post(url("delete-records", project), {"table": "right"})
    project.refresh_from_db()
    assert (project.records_by_side, project.question_total) == ({"left": 11}, 0)
    assert [column["name"] for column in project.columns] == ["left.name", "left.address"]
    assert scenes.clusters(project) == set()
    scenes.add(project, [row for row in scenes.rows(between=True) if row["side"] == "right"])
    assert scenes.clusters(project) == scenes.true_clusters(range(1, 9))


def test_the_audit_gives_precision_and_recall_and_says_what_it_cannot_sample(console, shops):
    refitting.refit(shops.pk)
    audits.draw(shops, shops.owner, 15)  # Too few to cover every match, so there are intervals.
    while hit := audits.next_hit(scenes.fresh(shops), shops.owner):
        factories.submit(hit, lambda question: scenes.truth(question.data))
    refitting.refit(shops.pk)
    for page in ("dashboard", "audit"):
        text = words(console.get(url(page, shops)))
        assert re.search(r"Precision, audited 100% [^.]+. The 95% interval is \d+%\sto\s100%", text)
        assert re.search(r"Recall, audited \S+% [^.]+\. The 95% interval is \d+%\sto\s100%", text)
    assert "allowance for matches that were never proposed" in text
    figures = Api.of(shops.owner, shops).get("summary/")["matching"]
    assert scenes.clusters(shops) == scenes.true_clusters()
    assert (figures["clusters"], figures["precision"]["value"]) == (9, 1)
    assert figures["recall"]["low"] < figures["recall"]["value"]
