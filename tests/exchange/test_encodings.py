"""Text that is not Unicode is read only in an encoding that the requester names."""

import io

import pytest
from django.core.management import CommandError, call_command

from crowdplatform.projects.models import Question
from tests.api.client import Api, file
from tests.console.test_imports import confirm, upload
from tests.exchange.files import finish, load, zipped

TURKISH = "id,text\n1,Teşekkür ederim\n".encode("cp1254")


def texts():
    return [question.data["text"] for question in Question.objects.order_by("number")]


def test_the_api_asks_for_it_and_the_project_remembers_it(empty):
    api = Api.of(empty.owner, empty)
    assert "choose its encoding" in api.import_files(file("q.csv", TURKISH))["error"]
    assert "“klingon”" in api.import_files(file("q.csv", TURKISH), encoding="klingon")["error"]
    api.import_files(file("q.csv", TURKISH), encoding="windows-1254")
    job = load(empty, {"q.zip": zipped({"q.csv": "id,text\n2,Soğuk\n".encode("cp1254")})})
    assert job.notes == ["It is not Unicode, and is read as windows-1254."]
    load(empty, "id,text\n3,Çok iyi\n")
    assert texts() == ["Teşekkür ederim", "Soğuk", "Çok iyi"]


def test_the_preview_shows_a_sample_in_each_encoding(client, empty):
    client.force_login(empty.owner)
    page = upload(client, empty, {"q.csv": TURKISH})
    samples = {name: sample for name, _, sample in page.context["seen"].encodings}
    assert "Teşekkür" in samples["cp1254"]
    assert "Teþekkür" in samples["cp1252"]
    page = client.get(page.request["PATH_INFO"], {"encoding": "cp1254"})
    assert "Teşekkür ederim" in page.text
    confirm(client, page, encoding="cp1254")
    finish(empty.imports.get())
    assert texts() == ["Teşekkür ederim"]


def test_a_command_names_its_option(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("item,worker,label\n1,a,šalta\n".encode("cp1257"))
    with pytest.raises(CommandError, match="Use --encoding"):
        call_command("aggregate", path)
    call_command("aggregate", path, "--encoding=cp1257", stdout=(out := io.StringIO()), stderr=out)
    assert "1,šalta," in out.getvalue()
