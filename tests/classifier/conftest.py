import csv
import io

import pytest
from django.core.management import call_command

from crowdplatform.classifier import Classifier
from tests.api.client import Api


class Taken:
    """A project's classifier, by way of the site, the command and the library."""

    def __init__(self, project, folder):
        self.api, self.folder = Api.of(project.owner, project), folder
        self.path = folder / "classifier.zip"
        self.path.write_bytes(self.api.download("classifier.zip"))
        self.library = Classifier.load(self.path)

    def by_site(self, items):
        body = [{"id": f"n{place}", "data": item} for place, item in enumerate(items)]
        return self.api.post("predict/", body)["results"]

    def by_command(self, name, content, *options):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        out = io.StringIO(newline="")
        call_command(
            "predict", self.path, self.folder / name, *options, stdout=out, stderr=io.StringIO()
        )
        return list(csv.DictReader(io.StringIO(out.getvalue())))

    def table(self, items):
        writer = csv.DictWriter(text := io.StringIO(), ["id", *items[0]])
        writer.writeheader()
        writer.writerows({"id": f"n{place}"} | item for place, item in enumerate(items))
        return text.getvalue()


@pytest.fixture
def take(tmp_path):
    return lambda project: Taken(project, tmp_path)
