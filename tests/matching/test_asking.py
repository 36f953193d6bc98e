"""Which pairs a matching project hands out."""

from crowdplatform.projects.arms import lineup
from crowdplatform.projects.models import Answer, Question
from crowdplatform.projects.records import pairing
from crowdplatform.results.arms import fitting as arms
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting
from crowdplatform.work.assigning import boards
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.matching import scenes


def copies(requester, **settings):
    rows = [row | {"id": f"{row['id']}-{n}"} for row in scenes.rows(3, alone=0) for n in range(3)]
    return scenes.project(requester, rows, budget=500, stop_when_no_gain=False, **settings)


def on_board(project):
    with boards.current(project) as live:
        return set(live.board.questions.tolist())


def test_nobody_is_asked_what_follows_and_a_worker_is_told_when_nothing_is_left(requester):
    project = copies(requester)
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


def test_a_project_that_settles_asks_only_the_board_and_settles_every_pair(requester):
    project = copies(requester, settle_at=0.95)
    crowd, asked = factories.crowd(project, 3), []

    def answer(question):
        asked.append(question.number)
        return scenes.truth(question.data)

    for worker in crowd * 10:
        refitting.refit(project.pk)
        settling.run(project.pk)
        before, offered = len(asked), on_board(scenes.fresh(project))
        factories.work(worker, answer, hits=1)
        assert not offered or offered.issuperset(asked[before:])
    assert not Question.objects.filter(settlement=None).exists()
    assert len(set(asked)) < scenes.fresh(project).question_count / 3


def test_what_follows_is_asked_last_if_it_is_too_unsure_to_settle(requester):
    project = copies(requester, settle_at=0.999999, r_max=1)
    worker = factories.worker(project, "lone")
    for _ in range(40):
        refitting.refit(project.pk)
        settling.run(project.pk)
        factories.work(worker, lambda question: scenes.truth(question.data))
        if not Question.objects.filter(settlement=None).exists():
            break
    assert not Question.objects.filter(settlement=None).exists()


def test_an_arm_buys_nothing_that_follows_from_its_answers(requester):
    project = copies(requester, compare=["auto", "uniform"])
    worker = factories.worker(project, "lone")
    arms.refit(project.pk)
    [auto] = [view for view in lineup.views(scenes.fresh(project)) if view.arm == "auto"]
    offered = on_board(auto)
    factories.work(worker, lambda question: scenes.truth(question.data))
    [auto] = [view for view in lineup.views(scenes.fresh(project)) if view.arm == "auto"]
    assert set(Answer.objects.of(auto).values_list("question__number", flat=True)) == offered
    assert len(offered) < Answer.objects.count() / 2


def test_only_pairs_below_r_min_are_added_to_the_board(requester):
    project = copies(requester, r_min=1)
    first, second = factories.crowd(project, 2)
    factories.work(first, lambda question: scenes.truth(question.data))
    scenes.add(project, [{"id": "new", "data": scenes.rows(1, alone=0)[0]["data"]}])
    refitting.refit(pairing.catch_up(project).pk)
    offered = on_board(scenes.fresh(project))
    factories.work(second, lambda question: scenes.truth(question.data))
    assert set(second.answers.values_list("question__number", flat=True)) == offered
