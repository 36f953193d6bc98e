import pandas

from benchmarks.servers import wait_for
from crowdplatform.classifier import Classifier
from crowdplatform.client import Client
from tests.learning.scenes import TOPICS, headlines


def test_the_client_labels_new_items_saves_the_classifier_and_holds_results(served, tmp_path):
    client, labels = (
        Client(served["CROWDPLATFORM_URL"], served["CROWDPLATFORM_TOKEN"]),
        list(TOPICS),
    )
    project = client.create_project("Headlines", labels=labels, budget=10)
    project.add_questions({"id": n} | row for n, row in enumerate(headlines(80)))
    project.add_answers({"question": n, "worker": "a", "label": labels[n % 2]} for n in range(60))
    wait_for(lambda: project.request("GET", "learning/")["content"], "learning")

    new = pandas.DataFrame(headlines(10, first=100)).rename_axis("key")
    found = project.predict(new, id="key", batch=4)
    assert [(row["question"], row["label"]) for row in found] == [
        (str(n), labels[n % 2]) for n in range(10)
    ]
    project.download_classifier(tmp_path / "classifier.zip")
    saved = Classifier.load(tmp_path / "classifier.zip").predict(new)
    assert [each.confidence for each in saved] == [row["confidence"] for row in found]

    assert project.keep_results()["delivered_at"]
    project.update_results()
    assert project.delivered() == {"delivered_at": None, "outdated": 0}
