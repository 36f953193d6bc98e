"""Creating, changing, cloning and deleting a project."""

from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from crowdplatform.console.project_form import wording
from crowdplatform.projects.lifecycle import setup, shorthand
from crowdplatform.projects.lifecycle.cloning import copy_labels
from crowdplatform.projects.models import Answer, Project
from taxonomy.models import Taxonomy
from tests import factories
from tests.console.scenes import answer_all, url, words


def as_drawn(client, address):
    """What a browser would send for the form as it stands."""
    form = client.get(address).context["form"]
    sent = {}
    for field in form:
        if isinstance(value := field.value(), list):  # A widget of several parts.
            sent |= {f"{field.html_name}_{at}": part for at, part in enumerate(value)}
        elif value is not None and value is not False:
            sent[field.html_name] = value
        if field.field.show_hidden_initial:
            sent[field.html_initial_name] = "" if value is None else value
    return sent


def create(console, **typed):
    address = reverse("admin:without-data")
    basics = {"name": "Pets", "labels": "Cat\r\nDog", "budget": "30"}
    return console.post(address, as_drawn(console, address) | basics | typed)


def test_every_setting_is_explained_on_the_form():
    assert sorted(wording.SETTINGS) == sorted(shorthand.SETTINGS)


def test_a_name_labels_and_a_budget_are_enough(console, requester):
    reply = create(console)
    project = Project.objects.get()
    assert reply.url == url("dashboard", project)
    assert (project.owner, project.budget, project.labels.names.paths) == (
        requester,
        30,
        ["Cat", "Dog"],
    )
    untouched = set(shorthand.SETTINGS) - {"name", "budget", "paid", "show_earnings"}
    own, plain = (
        shorthand.settings_of(project),
        shorthand.settings_of(
            shorthand.create(requester, copy_labels(project.main_field), name="Plain", budget=1)
        ),
    )
    assert all(own[name] == plain[name] for name in untouched)
    assert not project.paid


@pytest.mark.parametrize(
    ("typed", "paths"),
    [
        ("Red, round\r\n\r\nAC/DC \r\n007", ["Red, round", "AC/DC", "007"]),
        (
            "Animal\r\n  Other\r\nPlant > Other",
            ["Animal", "Animal > Other", "Plant", "Plant > Other"],
        ),
    ],
)
def test_typed_labels_are_read_as_a_person_would(console, typed, paths):
    create(console, labels=typed)
    assert Project.objects.get().labels.names.paths == paths


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ({"metric": "fscore"}, "Target label : F-score needs a target label"),
        ({"metric": "fscore", "target_label": "Dgo"}, "There is no label “Dgo”"),
        ({"r_min": 3, "r_max": 2}, "r_max cannot be below r_min"),
        ({"r_min": ""}, "(r_min) : This field is required"),
        ({"paid": "on", "price": "0"}, "If nobody is paid, make the project unpaid"),
        ({"budget": ""}, "Budget : This field is required"),
        ({"labels": " "}, "Type the labels"),
        ({"labels": "Cat"}, "at least two"),
        ({"labels": "Cat\nDog\nCat"}, "row 3"),
        ({"source": "file"}, "Choose a file."),
        ({"source": "copy"}, "Choose a project."),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason_and_the_typing_kept(console, typed, reason):
    refused = create(console, **typed)
    assert reason in words(refused)
    assert 'value="Pets"' in refused.text
    assert not Taxonomy.objects.exists()


def test_a_taxonomy_with_a_cycle_is_refused_naming_the_row(console):
    file = SimpleUploadedFile("tree.csv", b"label,parent\nA,\nB,C\nC,B\n")
    assert "tree.csv, row " in words(create(console, source="file", file=file))


def test_an_uploaded_taxonomy_outlasts_a_refusal(console):
    file = SimpleUploadedFile("tree.csv", b"label,parent\nAnimal,\nDog,Animal\n")
    refused = create(console, source="file", file=file, budget="")
    assert "2 labels from tree.csv are kept" in words(refused)
    create(console, source="file", kept=refused.context["form"]["kept"].value())
    assert Project.objects.get().labels.names.paths == ["Animal", "Animal > Dog"]


def test_labels_are_copied_only_from_ones_own_projects(console, project, other_requester):
    foreign = factories.project(other_requester)
    assert "valid choice" in words(create(console, source="copy", copy=foreign.pk))
    create(console, source="copy", copy=project.pk)
    copy = Project.objects.get(name="Pets")
    assert copy.labels.names.paths == ["yes", "no"]
    assert copy.main_field.taxonomy_id != project.main_field.taxonomy_id


def test_saving_keeps_what_a_colleague_changed_meanwhile(console, project, requester):
    address = url("projects_project_change", project)
    form = as_drawn(console, address)
    setup.update(project, requester, hit_size=7)
    del form["decline_workers"]
    console.post(address, form | {"budget": "250.50"})
    project.refresh_from_db()
    assert (project.budget, project.hit_size, project.decline_workers) == (
        Decimal("250.5"),
        7,
        False,
    )
    assert "Changed budget from 100.00 to 250.50. requester" in words(
        console.get(url("log", project))
    )


def test_the_budget_cannot_go_below_what_is_spent(console, project):
    answer_all(project, "only", "yes")
    address = url("projects_project_change", project)
    refused = console.post(address, as_drawn(console, address) | {"budget": "9"})
    assert "10.00 is already spent" in words(refused)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (
            {"budget": "3", "price": "0.1"},
            "This buys 30 answers: 3.0 for each of the 10 questions.",
        ),
        ({"budget": "4"}, "too few for r_min, which takes a budget of 10.00."),
        ({"budget": "20", "r_min": "3"}, "too few for r_min, which takes a budget of 30.00."),
        ({"r_max": "2"}, "r_max will end the project with some of it unspent."),
    ],
)
def test_the_form_says_what_the_budget_buys(console, project, typed, text):
    query = {"budget": "100", "price": "1", "r_min": "1", "r_max": ""} | typed
    assert console.get(url("quote", project, **query)).json()["text"].endswith(text)


def test_a_half_typed_budget_gets_no_quote(console, project):
    query = {"budget": "10", "price": "0", "r_min": "1"}
    assert console.get(url("quote", project), query).json() == {"text": ""}


def test_a_colleagues_clone_is_their_own_empty_draft(client, busy):
    client.force_login(busy.colleague)
    client.post(busy.url("clone"))
    clone = Project.objects.get(name="Copy of Busy")
    assert (clone.owner, clone.state, clone.question_count) == (busy.colleague, "draft", 0)
    assert (clone.budget, clone.labels.names.paths) == (10_000, ["yes", "no"])


def test_deleting_warns_of_debts_and_needs_the_name(console, busy):
    address = busy.url("projects_project_delete")
    refused = words(console.post(address, {"name": "Other"}))
    assert "not this project's name" in refused
    assert "still owed 15" in refused
    form = {"name": " busy", "owed": "15"}
    assert "“Busy” is deleted" in words(console.post(address, form, follow=True))
    assert not Project.objects.exists()
    assert not Answer.objects.exists()


def test_columns_can_be_hidden_but_not_all(console, requester):
    project = factories.project(requester, questions=[{"text": "Seen", "note": "Unseen"}])
    address, kinds = url("columns", project), {"kind-0": "auto", "kind-1": "auto"}
    assert "at least one column" in words(console.post(address, kinds))
    console.post(address, kinds | {"shown-0": "on"})
    preview = console.get(reverse("work:preview", args=[project.pk])).text
    assert "Seen" in preview
    assert "Unseen" not in preview
