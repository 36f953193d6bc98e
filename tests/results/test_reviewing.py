"""Stepping in on a result changes that result, and no figure about the workers."""

import random

import pytest

from crowdplatform.projects.models import Question
from crowdplatform.projects.questions import decisions
from crowdplatform.results.quality import workers
from crowdplatform.results.refit import summary
from tests import factories
from tests.console.scenes import answer_all, question, refit
from tests.factories import careful


def right_in(share, seed):
    """A simulated worker who agrees with `careful` on about this share of the questions."""

    def label(asked):
        is_right = random.Random(f"{seed} {asked.number}").random() < share
        return "yes" if (careful(asked) == "yes") == is_right else "no"

    return label


@pytest.mark.parametrize("method", ["auto", "dawid-skene"])
@pytest.mark.parametrize("role", ["overruled", "gold"])
def test_reviewing_where_a_worker_was_wrong_leaves_every_estimate_as_it_was(
    requester, role, method
):
    project = factories.project(
        requester, questions=60, hit_size=60, budget=500, method=method, decline_workers=False
    )
    poor = right_in(0.5, "poor")
    for number in range(3):
        answer_all(project, f"good-{number}", right_in(0.9, number))
    answer_all(project, "poor", poor)

    def figures():
        refit(project)
        accuracies = [each.accuracy for each in workers.read(project).values()]
        return [*accuracies, summary.read(project).krippendorff_alpha]

    before = figures()
    for missed in [q for q in Question.objects.of(project) if poor(q) != careful(q)][:24]:
        label_id = project.labels.find_id(careful(missed))
        if role == "gold":
            decisions.set_gold(project, requester, {missed.pk: {"label": label_id}}, reviewed=True)
        else:
            decisions.overrule(project, requester, missed, {"label": label_id})
    assert figures() == pytest.approx(before, abs=0.02)


@pytest.mark.parametrize("reviewed", [True, False], ids=["on its page", "by a list"])
def test_correcting_a_gold_label_marks_the_same_answers_again(requester, reviewed):
    project = factories.project(requester, questions=2, gold_rate=0.5)
    gold, (yes, no) = question(project, "q0").pk, project.labels.ids
    earlier = answer_all(project, "earlier", "no")
    decisions.set_gold(project, requester, {gold: {"label": yes}}, reviewed=True)
    later = answer_all(project, "later", "no")

    def record(worker):
        refit(project)
        quality = workers.read(project)[worker.number]
        return quality.gold_right, quality.gold_seen

    assert (record(earlier), record(later)) == ((0, 0), (0, 1))
    decisions.set_gold(project, requester, {gold: {"label": no}}, reviewed=reviewed)
    assert (record(earlier), record(later)) == ((0, 0), (1, 1))
