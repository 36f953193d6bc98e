import numpy as np
import pytest

from assignment import Answers, Plan, Task, Tree, constants, fit, replay
from assignment.content.verdicts import CONTENT, MODEL
from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.rating.model import RatingTask
from assignment.quality import measuring
from assignment.quality.standing_in import stand_ins
from benchmarks.model_rounds import ask_where_unsure, fit_to_model
from tests.assignment.contents import answered, clustered

TASK, N = Task(Tree.flat(4)), 1200
TRUTH, EVERY = np.arange(N) % 4, np.arange(N)


def labels_of(accuracy, seed=1):
    return answered(TRUTH, EVERY, [accuracy], seed=seed).label


def with_model(people, labels, asked=EVERY):
    machine = np.append(people.machine, True)
    rows = asked, np.full(len(asked), people.n_workers), labels[asked]
    return people.followed_by(
        Answers(*rows, n_questions=N, n_workers=len(machine), machine=machine)
    )


def test_a_models_labels_teach_content_which_labels_the_rest_and_overturns_none_of_them():
    labels, asked = labels_of(0.85), np.arange(200)
    fitted = fit_to_model(TASK, clustered(TRUTH), labels, asked)
    assert (fitted.beliefs.result[200:] == TRUTH[200:]).mean() > 0.95
    assert (fitted.beliefs.result[:200] == labels[:200]).all()
    answers = with_model(answered(TRUTH, asked[:0], [1]), labels, asked).replace(prior=fitted.prior)
    assert (
        fitted.field.decided_by(fitted.beliefs, answers).tolist()
        == [MODEL] * 200 + [CONTENT] * 1000
    )


def test_content_that_learnt_a_models_mistakes_makes_them_no_surer():
    always_confuses = np.where(TRUTH == 3, 2, TRUTH)
    taught = fit_to_model(TASK, clustered(TRUTH), always_confuses, EVERY)
    plain = fit_to_model(TASK, None, always_confuses, EVERY)
    assert taught.beliefs.confidence == pytest.approx(plain.beliefs.confidence)


def test_people_who_show_a_models_steady_mistake_keep_content_from_spreading_it():
    people = answered(TRUTH, np.arange(120), [0.95] * 3)
    answers = with_model(people, np.where(TRUTH == 3, 2, TRUTH), np.arange(120, 900))
    result = fit(TASK, answers, vectors=clustered(TRUTH)).beliefs.result
    assert (result[900:] == TRUTH[900:]).mean() > 0.93


def test_a_models_ratings_teach_content():
    task, asked = RatingTask(0, 3), np.arange(200)
    coded = Answers(asked, asked * 0, asked, n_questions=N, n_workers=1, machine=[True])
    answers = task.answers(coded, task.table(TRUTH[asked]))
    result = fit(task, answers, vectors=clustered(TRUTH, noise=0.3)).beliefs.result
    assert np.abs(result - TRUTH)[200:].mean() < 0.3


def test_the_model_is_asked_only_until_content_is_sure():
    calls, fitted = ask_where_unsure(TASK, clustered(TRUTH, noise=1.4), labels_of(0.9))[-1]
    assert calls < N / 3
    assert (fitted.beliefs.result == TRUTH).mean() > 0.9


def test_the_model_is_asked_everything_where_content_says_nothing():
    noise = np.random.default_rng(0).normal(size=(N, 8))
    assert ask_where_unsure(TASK, noise, labels_of(0.9))[-1][0] == N


def test_a_question_keeps_its_place_in_the_random_order_when_more_are_added():
    later = measuring.random_order(500)
    assert later[later < 300].tolist() == measuring.random_order(300).tolist()


def test_a_share_of_peoples_answers_goes_to_the_random_sample_in_pairs():
    record = with_model(answered(TRUTH, EVERY, [0.9] * 3, per_question=3), labels_of(0.9))
    count = replay(TASK, record, Plan(0.5, r_min=0, refit_growth=0.5)).answers.count
    measured = int(0.7 * constants.MEASURING * 600 / measuring.PEOPLE)
    assert (count[measuring.random_order(N)[:measured]] >= 2).all()


def verdict(model, questions, people=0.85, per_question=2, is_gold=np.zeros(N, bool), seed=0):  # noqa: B008
    crowd = answered(TRUTH, questions, [people] * 5, per_question, seed=seed)
    answers = with_model(crowd, labels_of(model, seed + 100)).replace(
        known=np.where(is_gold, TRUTH, -1)
    )
    (found,) = stand_ins(ChoiceTask(TASK), answers, is_gold)
    return found


@pytest.mark.parametrize(
    ("model", "size", "expected"),
    [(0.92, 200, "yes"), (0.5, 200, "no"), (0.99, 20, "too_early"), (0.75, 60, "too_early")],
)
def test_whether_a_model_could_stand_in(model, size, expected):
    found = verdict(model, measuring.random_order(N)[:size])
    assert (found.verdict, found.size) == (expected, size)
    assert ("too early" in found.sentence("It")) == (expected == "too_early")


def test_a_model_just_outside_the_margin_is_seldom_passed():
    # Beside people who are 85% right, one that is 72% right does worse on 10.4% more questions.
    sample = measuring.random_order(N)[:100]
    assert sum(verdict(0.72, sample, seed=s).verdict == "yes" for s in range(100)) <= 3


def test_questions_that_were_asked_for_looking_wrong_are_no_test_of_a_model():
    mistakes = np.flatnonzero(labels_of(0.9, 100) != TRUTH)
    assert len(mistakes) > 100
    assert verdict(0.9, mistakes).verdict == "too_early"


def test_gold_needs_only_one_persons_answer():
    found = verdict(0.95, EVERY[:150], per_question=1, is_gold=EVERY < 150)
    assert (found.verdict, found.size) == ("yes", 150)
    assert (found.model, found.people) == pytest.approx((0.95, 0.85), abs=0.06)
