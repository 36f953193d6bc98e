"""Which pairs a matching project hands out."""

from crowdplatform.results.refit import refitting
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.matching import scenes


def test_nobody_is_asked_what_follows_and_a_worker_is_told_when_nothing_is_left(requester):
    copies = [row | {"id": f"{row['id']}-{n}"} for row in scenes.rows(3, alone=0) for n in range(3)]
    project = scenes.project(requester, copies, budget=500, stop_when_no_gain=False)
    worker, asked = factories.worker(project, "lone"), []

    def answer(question):
        asked.append(scenes.truth(question.data))
        return asked[-1]

    refitting.refit(project.pk)
    assert factories.work(worker, answer) == Reason.HELD  # The next refit may want more.
    refitting.refit(project.pk)
    while factories.work(worker, answer) == Reason.HELD and len(asked) < 100:
        refitting.refit(project.pk)
    assert factories.work(worker, answer) == Reason.NOTHING_LEFT
    assert [len(each) for each in scenes.clusters(project)] == [6, 6, 6]
    # Each cluster has 15 pairs, of which 5 decide the rest. The links between clusters are 3.
    assert asked.count("same") < 25
    assert asked.count("different") < 7
