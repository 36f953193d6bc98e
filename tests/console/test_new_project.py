"""A new project from its data: what is proposed, what is kept of typing, and Label now."""

import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from crowdplatform import samples
from crowdplatform.exchange import tasks
from crowdplatform.exchange.importing import imports, running
from crowdplatform.exchange.models import Import, Upload
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project, Question
from taxonomy.models import Taxonomy
from tests import factories
from tests.console.scenes import url, words
from tests.console.test_project_form import as_drawn

START = reverse("admin:projects_project_add")


def upload(console, files):
    """Upload files by name, and return the address of the proposal."""
    encoded = {n: c if isinstance(c, bytes) else c.encode() for n, c in files.items()}
    sent = [SimpleUploadedFile(name, content) for name, content in encoded.items()]
    return console.post(START, {"files": sent}).url


def send(console, address, **typed):
    return console.post(address, as_drawn(console, address) | typed, follow=True)


def table(header, *rows):
    return "\n".join([header, *rows])


def pictures(*paths, **others):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for number, path in enumerate(paths):
            with archive.open(path, "w") as entry:
                Image.new("RGB", (40, 30), (number, 0, 0)).save(entry, "PNG")
        for name, text in others.items():
            archive.writestr(f"{name}.json", text)
    return file.getvalue()


SAID = [f"This is what customer number {n} had to say." for n in range(8)]
FEW_LABELLED = table(
    "id,text,sentiment", *map("{},{},{}".format, range(8), SAID, ["Bad", "good", "Good", *[""] * 5])
)
COCO = {
    "images": [{"id": 1, "file_name": "a.png", "width": 40, "height": 30}],
    "categories": [{"id": 1, "name": "Cat"}, {"id": 2, "name": "Dog"}],
    "annotations": [{"image_id": 1, "category_id": n, "bbox": [n, 1, 9, 9]} for n in (1, 2)],
}


def with_column(name, *values):
    return table(f"text,{name}", *(f'{SAID[n]},"{values[n % len(values)]}"' for n in range(8)))


@pytest.mark.parametrize(
    ("files", "job", "labels"),
    [
        ({"a.csv": FEW_LABELLED}, "classify", "Bad\ngood"),
        ({"a.csv": with_column("whatever", "yes", "no")}, "classify", "no\nyes"),
        ({"a.csv": with_column("label", "1.0", "0.0", "10.0")}, "classify", "0\n1\n10"),
        ({"a.csv": with_column("score", "0.25", "0.5")}, "classify", ""),
        ({"a.csv": with_column("tags", "b, a", "c")}, "tag", "a\nb\nc"),
        ({"a.csv": with_column("label", "b|a", "c")}, "tag", "a\nb\nc"),
        ({"a.csv": with_column("stars", "2", "10", "0")}, "rate", ""),
        ({"a.csv": table("prompt,chosen,rejected", "Why?,So.,No.")}, "compare", ""),
        ({"a.csv": table("name_left,name_right", "Oak,Oak Ltd")}, "match", "Same\nDifferent"),
        ({"a.csv": table("name,address1,address2", "Oak,1 Lane,Top")}, "duplicates", ""),
        ({"a.csv": table("name,x", "Oak,1"), "b.csv": table("firm,x", "Oak,2")}, "link", ""),
        ({"a.conll": "Oslo B-LOC\nis O\n\nAcme B-ORG\nsells O\n"}, "spans", "LOC\nORG"),
        ({"a.zip": pictures("a.png", coco=json.dumps(COCO))}, "boxes", "Cat\nDog"),
        (
            {"a.zip": pictures("dog/1.png", "dog/2.png", "cat/1.png", "cat/3.png")},
            "classify",
            "cat\ndog",
        ),
        (
            {"a.zip": pictures("train/1.png", "train/2.png", "test/1.png", "test/3.png")},
            "classify",
            "",
        ),
    ],
)
def test_the_job_and_its_labels_are_proposed_from_the_data(console, files, job, labels):
    page = console.get(upload(console, files))
    form = page.context["form"]
    assert (form.chosen, form["labels"].value()) == (job, labels)
    assert 'class="screen' in page.text
    assert not (Project.objects.exists())
    assert not (Taxonomy.objects.exists())


@pytest.mark.parametrize("name", samples.SAMPLES)
def test_each_sample_leads_to_a_hit_and_can_be_downloaded(console, requester, name):
    sample = samples.SAMPLES[name]
    reply = send(console, console.post(START, {"sample": name}).url, label="")
    project = Project.objects.get()
    assert "Question 1 of" in words(reply)
    assert "Back to the project" in words(reply)
    assert (project.name, project.state, project.paid) == (sample.name, "running", False)
    assert project.workers.get().user == requester
    for file in sample.downloads:
        content = console.get(reverse("admin:sample", args=[file])).getvalue()
        assert content == (samples.FOLDER / file).read_bytes()


def test_a_few_known_labels_become_gold_and_a_full_column_is_hidden(console):
    send(console, upload(console, {"customer_notes.csv": FEW_LABELLED}))
    project = Project.objects.get()
    assert (project.name, project.state, project.budget) == ("Customer notes", "draft", 24)
    assert (project.question_count, project.gold_count) == (8, 3)

    send(console, upload(console, {"a.csv": with_column("gold", "yes", "no")}))
    project = Project.objects.latest("pk")
    assert [(c["name"], c["hidden"]) for c in project.columns] == [("text", False), ("gold", True)]
    assert project.gold_count == 0


def test_labels_are_gathered_from_the_whole_of_a_sorted_file(console):
    rows = [f"This is sentence number {n}.,{'early' if n < 900 else 'late'}" for n in range(1000)]
    page = console.get(upload(console, {"a.csv": table("text,label", *rows)}))
    assert page.context["form"]["labels"].value() == "early\nlate"
    assert "We read 1,000 rows" in words(page)
    assert page.context["form"]["budget"].value() == "1000"


def test_another_template_keeps_what_was_typed_and_proposes_the_rest(console):
    address = upload(console, {"a.csv": FEW_LABELLED})
    typed = {"name": "Mine", "budget": "77", "instructions": "Be brief."}
    form = send(console, address, look="", template="spans", **typed).context["form"]
    assert {name: form[name].value() for name in typed} == typed
    assert (form["labels"].value(), form["r_min"].value()) == ("Person\nOrganisation\nPlace", "1")
    assert form["role-0-2"].value() == "hidden"

    form = send(console, address, look="", template="spans", labels="Big\nSmall").context["form"]
    assert form["labels"].value() == "Big\nSmall"
    assert not Project.objects.exists()


def test_a_proposed_budget_follows_the_price(console):
    address = upload(console, {"a.csv": FEW_LABELLED})
    page = send(console, address, look="", paid="on", price="0.05")
    assert page.context["form"]["budget"].value() == "1.2"
    assert "This buys 24 answers: 3.0 for each of the 8 questions." in words(page)


def test_matching_pairs_is_scored_by_f_score_and_refuses_a_table_without_pairs(console):
    catalogue = table("title,description", "A red kettle.,It boils water in two minutes.")
    refused = send(console, upload(console, {"a.csv": catalogue}), template="match")
    assert "choose “Find duplicates”" in words(refused)
    assert not Project.objects.exists()
    send(console, upload(console, {"a.csv": table("name_a,name_b", "Oak,Oak Ltd")}))
    field = Project.objects.get().main_field
    assert (field.metric, field.labels.shown(field.target_label_id)) == ("fscore", "Same")


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ({"role-0-1": "hidden"}, "Show workers at least one column"),
        ({"template": "rate", "lowest": "9"}, "Highest rating :"),
        ({"labels": "Bad, Good"}, "Labels : Give at least two labels, each on a line of its own"),
        ({"labels": "Poor\nGOOD"}, "“sentiment” has labels that are not among these: “Bad”. Add"),
    ],
)
def test_a_refusal_keeps_the_upload_and_makes_nothing(console, typed, reason):
    address = upload(console, {"a.csv": FEW_LABELLED})
    assert reason in words(send(console, address, **typed))
    assert (Project.objects.count(), Upload.objects.count()) == (0, 1)


def test_other_labels_are_taken_once_the_gold_column_is_hidden(console):
    address = upload(console, {"a.csv": FEW_LABELLED})
    send(console, address, **{"labels": "Poor\nFine", "role-0-2": "hidden"})
    assert (Question.objects.count(), Project.objects.get().gold_count) == (8, 0)


@pytest.mark.parametrize(("cells", "role"), [(SAID, "hidden"), (range(8), "shown")])
def test_email_addresses_start_hidden_unless_they_may_be_what_is_labelled(console, cells, role):
    rows = [f"p{n}@example.org,{cell}" for n, cell in enumerate(cells)]
    address = upload(console, {"a.csv": table("sender,body", *rows)})
    assert as_drawn(console, address)["role-0-0"] == role


def test_a_file_that_is_not_unicode_is_read_in_the_chosen_encoding(console):
    address = upload(console, {"a.csv": with_column("label", "žal", "čas").encode("cp1250")})
    assert "Which of these reads right?" in words(console.get(address))
    send(console, f"{address}?encoding=cp1250")
    assert Project.objects.get().labels.names.paths == ["čas", "žal"]
    assert Question.objects.count() == 8


def test_another_tools_answers_are_checked_before_they_are_imported(console):
    address = upload(console, {"a.conll": "Oslo B-LOC\nis O\n\nAcme B-ORG\nsells O\n"})
    assert "Check how the files are read" in words(send(console, address))
    assert Import.objects.get().can_start


def test_markup_in_the_data_stays_text(console):
    markup = "<script src=x"
    page = console.get(upload(console, {"a.csv": with_column(f"{markup} label", markup, "b")}))
    assert markup not in page.text
    assert page.text.count("&lt;script src=x") > 3


def test_an_upload_is_its_owners_alone_and_makes_one_project(console, client, other_requester):
    address = upload(console, {"a.csv": FEW_LABELLED})
    client.force_login(other_requester)
    assert client.get(address).url == START
    drawn = as_drawn(console, address)
    for _ in range(2):
        console.post(address, drawn)
    assert Project.objects.count() == 1


def test_an_abandoned_upload_is_deleted(console):
    upload(console, {"a.csv": FEW_LABELLED})
    kept = Upload.objects.get()
    file = f"{kept.as_import().upload_folder}/0"
    assert default_storage.exists(file)
    assert not tasks.discard_upload.due()
    Upload.objects.update(created_at=timezone.now() - timedelta(days=2))
    for run in tasks.discard_upload.take_due():
        tasks.discard_upload(run.subject)
    assert not (default_storage.exists(file))
    assert not (Upload.objects.exists())


def test_a_large_upload_is_waited_for_and_only_a_press_goes_on_unasked(console, monkeypatch):
    monkeypatch.setattr(imports, "_LARGE", 1)
    waiting = send(console, upload(console, {"a.csv": FEW_LABELLED}), label="")
    assert "Getting your questions ready" in words(waiting)
    running.run(Import.objects.get().pk)
    address = url("label-now", Project.objects.get())
    assert "data-sends-itself" in console.get(address).text
    assert "data-sends-itself" not in console.get(address).text
    assert Project.objects.get().state == "draft"


def test_label_now_joins_once_and_leaves_a_paused_project_paused(console, requester):
    project = factories.project(requester, start=False)
    for _ in range(2):
        assert "Question 1 of" in words(console.post(url("label-now", project), follow=True))
    assert project.workers.count() == 1
    setup.pause(project, requester)
    console.post(url("label-now", project))
    assert Project.objects.get().state == "paused"


def test_label_now_says_why_a_project_cannot_start(console, requester):
    project = factories.project(requester, start=False, budget=2)
    assert "is too small" in words(console.post(url("label-now", project), follow=True))
    assert not project.workers.exists()


def test_signing_in_at_the_sites_address_leads_to_where_one_can_start(requester):
    def landing(user):
        client = Client()
        form = {"username": user.username, "password": factories.PASSWORD}
        return client.post(client.get("/").url, form, follow=True).request["PATH_INFO"]

    assert landing(requester) == START
    factories.project(requester)
    assert landing(requester) == reverse("admin:projects_project_changelist")
    assert landing(factories.user("worker")) == "/"


def test_a_worker_is_not_shown_the_way_to_the_dashboard(client, worker):
    client.force_login(worker.user)
    page = words(client.get(reverse("work:hit", args=[worker.project_id])))
    assert "Question 1 of" in page
    assert "Back to the project" not in page


@pytest.mark.parametrize(
    ("response", "is_set_out"),
    [("It is **so**.", True), ("- One\n- Two", True), ("# Square\nx = 2 ** n ** 2", False)],
)
def test_both_responses_are_markdown_if_either_is(console, response, is_set_out):
    rows = table("response_a,response_b", f'"{response}",Plain.')
    hit = send(console, upload(console, {"a.csv": rows}), label="")
    assert hit.text.count("text formatted side") == 2 * is_set_out


def test_a_column_for_each_worker_gives_the_labels_and_is_not_passed_over(console):
    rows = table("id,text,rater_1,rater_2", "1,One is here.,x,y", "2,Two is here.,y,y")
    assert "Import answers" in words(send(console, upload(console, {"a.csv": rows})))
    assert Project.objects.get().labels.names.paths == ["x", "y"]


def test_a_very_wide_table_lists_some_columns_and_imports_all(console):
    rows = table(",".join(f"c{n}" for n in range(120)), ",".join(["v"] * 120))
    address = upload(console, {"a.csv": rows})
    assert "the first 100 of 120" in words(console.get(address))
    console.post(address, {"labels": "a\nb"})
    assert len(Project.objects.get().columns) == 120


def test_the_preview_lines_up_two_tables_that_name_their_columns_differently(console):
    firms = [("Hollis Pianos", "Bristol"), ("Ромашка", "Москва"), ("Holt Bakery", "Leeds")]
    files = {
        "crm.csv": table("Company,Town", *(f"{name} Ltd,{town}" for name, town in firms)),
        "ledger.csv": table("city,supplier,owed", *(f"{town},{name},12" for name, town in firms)),
    }
    page = console.get(upload(console, files))
    text = words(page)
    assert "Company / supplier ≠ Hollis Pianos Ltd Hollis Pianos" in text
    assert "Town / city = Bristol Bristol owed Empty 12" in text
    assert "Columns of ledger.csv , the right table" in text
    assert 'value="gold"' not in page.text


def test_two_tables_with_nothing_to_compare_still_have_a_preview(console):
    files = {"a.csv": table("one,two", "-,?", "?,-"), "b.csv": table("three,four", "!,-", "-,!")}
    assert "Record A" in words(console.get(upload(console, files)))
