"""Building a form: templates, the Fields page, and the labels of any field."""

import pytest
from django.urls import reverse

from assignment.kinds import KINDS
from crowdplatform.console.new_project.templates import TEMPLATES
from crowdplatform.projects.fields import field_edits, field_specs, values
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Project
from crowdplatform.projects.questions import content
from crowdplatform.work import intake
from taxonomy.models import Label
from tests import factories
from tests.console.scenes import question, url, words
from tests.console.test_project_form import as_drawn

RULES = TEMPLATES["moderate"].initial["labels"]
ROW = {"prompt": "Why?", "left": "**So**", "right": "No", "by_left": "x", "by_right": "y"}


def from_template(console, name, **typed):
    address = reverse("admin:without-data")
    drawn = as_drawn(console, address) | {"template": name, "labels": "Cat\nDog"}
    reply = console.post(address, drawn | {"name": name, "budget": 30} | typed)
    assert reply.status_code == 302, words(reply)
    return Project.objects.latest("pk")


def send(console, address, **typed):
    """The form as it is drawn, with these changes. None unticks a box."""
    sent = as_drawn(console, address) | typed
    return console.post(address, {k: v for k, v in sent.items() if v is not None}, follow=True)


def spec(project, key):
    project.refresh_from_db()
    return field_specs.spec_of(project, project.fields[key])


def answer(project, **given):
    hit = factories.next_hit(factories.worker(project, f"worker-{Answer.objects.count()}"))
    intake.submit(hit, dict.fromkeys(hit.keys, intake.Response(values.clean(project, given))))


@pytest.fixture
def moderation(console, requester):
    project = from_template(console, "moderate", hit_size=2, learn="", r_min=1, labels=RULES)
    factories.add_questions(project, 2)
    return setup.start(project, requester)


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("classify", ["choice"]),
        ("tag", ["multi"]),
        ("rate", ["rating"]),
        ("compare", ["preference", "rating", "rating", "text"]),
        ("spans", ["spans"]),
        ("boxes", ["boxes"]),
        ("moderate", ["choice", "multi", "rating", "text"]),
    ],
)
def test_a_template_makes_a_project_that_can_be_set_up_and_started(console, name, kinds):
    project = from_template(console, name)
    assert [field.kind for field in project.fields.values()] == kinds
    columns = ["response_a", "response_b", "model_a", "model_b", "text", "file"]
    factories.add_questions(project, [dict.fromkeys(columns, "x")])
    assert setup.problems(project) == []
    for page in ("dashboard", "fields", "labels", "projects_project_change"):
        assert "cannot start" not in words(console.get(url(page, project)))
    has_metric = (
        "metric" in console.get(url("projects_project_change", project)).context["form"].fields
    )
    assert has_metric == TEMPLATES[name].has_one_metric == (kinds == ["choice"])


def test_a_template_keeps_the_labels_and_the_metric_that_were_typed(console):
    typed = {"labels": "Yes\nNo", "metric": "fscore", "target_label": "Yes"}
    chosen = spec(from_template(console, "classify", **typed), "label")
    assert (chosen["metric"], chosen["target_label"]) == ("fscore", "Yes")
    project = from_template(console, "moderate", labels="Rude\nLong")
    assert project.fields["reasons"].labels.names.paths == ["Rude", "Long"]


def test_a_comparison_says_what_it_lacks_until_its_columns_are_picked(console):
    project = from_template(console, "compare")
    assert "looks for the columns response_a," in words(console.get(url("imports", project)))
    factories.add_questions(project, [ROW])
    assert "which the questions do not have" in words(console.get(url("imports", project)))
    address = url("field", project, "better")
    assert "response_a (missing)" in words(console.get(address))
    assert "two different" in words(send(console, address, between_0="left", between_1="left"))

    picked = {"between_0": "left", "between_1": "right"}
    page = words(send(console, address, **picked, systems_0="by_left", systems_1="by_right"))
    project.refresh_from_db()
    assert "cannot start" not in page
    assert setup.problems(project) == []
    shown = {part.column: part.format for part in content.parts(project, question(project, "q0"))}
    assert shown == {"prompt": "text", "left": "text", "right": "text"}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_added_with_its_own_settings_and_saved_unchanged(console, requester, kind):
    project = factories.project(requester, questions=[ROW])
    address = url("add-field", project, kind=kind)
    offered = console.get(address).context["form"].fields
    assert offered.keys() >= KINDS[kind].options.keys()
    assert ("metric" in offered) == KINDS[kind].has_metric
    typed = {"title": "2nd <b>look?", "labels": "a\nb", "between_0": "left", "between_1": "right"}
    assert "Added “2nd <b>look?”" in words(send(console, address, column="left", **typed))
    before = spec(project, "nd_blook")
    assert (before["kind"], before["required"], before["weight"]) == (kind, True, 1)
    assert "Saved" in words(send(console, url("field", project, "nd_blook")))
    assert spec(project, "nd_blook") == before


def test_saving_the_one_field_of_a_project_leaves_it_untitled_and_required(console, project):
    send(console, url("field", project, "label"), method="mv")
    assert (spec(project, "label")["method"], project.main_field.title) == ("mv", "")
    assert project.main_field.required


def test_a_title_in_any_script_gets_a_key_of_its_own(console, project):
    for title in ("猫", "犬", "Label"):
        send(console, url("add-field", project, kind="text"), title=title)
    project.refresh_from_db()
    assert list(project.fields) == ["label", "text", "text_2", "label_2"]


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ({"min": 7}, "Highest : The highest rating must be above the lowest"),
        ({"key": "Verdict"}, "already a field"),
        ({"weight": -1}, "Weight : Ensure"),
        ({"shown_if": "reasons"}, "Choose the answer to “Which rules does it break?”"),
    ],
)
def test_a_field_that_cannot_work_is_refused_and_the_typing_kept(
    console, moderation, typed, reason
):
    reply = send(console, url("add-field", moderation, kind="rating"), title="Urgency", **typed)
    assert reason in words(reply)
    assert 'value="Urgency"' in reply.text
    assert len(Project.objects.get().fields) == 4


def test_a_field_is_made_optional_conditional_and_lighter_and_back(console, moderation):
    address = url("field", moderation, "severity")
    [tags] = console.get(address).context["form"].conditions["reasons"].controls
    spam = {tags.name: moderation.fields["reasons"].labels.find_id("Spam")}
    page = words(send(console, address, required=None, weight=0.5, shown_if="reasons", **spam))
    assert "Optional Weight 0.5 Asked only where “Which rules does it break?” is “Spam”" in page
    assert spec(moderation, "severity")["shown_if"] == {"field": "reasons", "value": ["Spam"]}
    send(console, address, shown_if="")
    assert spec(moderation, "severity")["shown_if"] is None


def test_the_pages_say_what_happens_to_questions_that_are_answered(console, moderation):
    address = url("add-field", moderation, kind="rating")
    assert "already answered" not in words(console.get(address))
    answer(moderation, verdict="Remove", reasons=["Spam"], severity=2)
    setup.update(moderation, moderation.owner, r_max=1)
    page = words(console.get(address))
    assert "2 questions are already answered" in page
    assert "it has 28 answers left. If the field is always required, the earlier answers" in page
    assert "If it is not, raise r_max first, since 2 of them have reached it" in page
    assert "No question is asked again" in words(
        console.get(url("add-field", moderation, kind="text"))
    )

    address = url("field", moderation, "severity")
    assert "so it cannot be removed" in words(console.get(address))
    send(console, address, max=10, max_text="Dire", shown_if="")
    assert [spec(moderation, "severity")[name] for name in ("max", "max_text")] == [5, "Dire"]
    for key in ("severity", "comment"):
        console.post(url("remove-field", moderation, key))
    assert list(Project.objects.get().fields) == ["verdict", "reasons", "severity"]


def test_fields_move_but_never_before_the_one_that_they_depend_on(console, moderation):
    def move(key, direction):
        address = url("move-field", moderation, key)
        return words(console.post(address, {"direction": direction}, follow=True))

    assert "so it must come later" in move("verdict", "down")
    move("severity", "up")
    move("comment", "down")
    assert list(Project.objects.get().fields) == ["verdict", "severity", "reasons", "comment"]
    field_edits.change(moderation, moderation.owner, "severity", shown_if=None)
    assert "Results now open on “How severe is it?”" in move("severity", "up")


def test_the_label_editor_serves_each_field_that_has_labels(console, moderation):
    answer(moderation, verdict="Remove", reasons=["Spam", "Hate"], severity=2)
    top = url("labels", moderation, field="reasons")
    assert console.post(top, {"edit": "add", "names": "Fraud"}).url == top
    assert "Fraud" in words(console.get(top))
    assert "Fraud" not in words(console.get(url("labels", moderation)))
    assert "Fraud" in console.get(url("label-matches", moderation, field="reasons", q="fr")).text

    spam, fraud = (Label.objects.get(name=name) for name in ("Spam", "Fraud"))
    merged = console.post(
        url("label", moderation, spam.pk), {"edit": "merge", "into": "Fraud"}, follow=True
    )
    assert "2 answers · merged into it: Spam" in words(merged)
    assert "0 answers" in words(
        console.get(url("label", moderation, Label.objects.get(name="Keep").pk))
    )
    across = console.post(url("label", moderation, fraud.pk), {"edit": "merge", "into": "Keep"})
    assert "There is no label “Keep”" in words(across)
    assert console.get(url("labels", moderation, field="severity")).status_code == 404
