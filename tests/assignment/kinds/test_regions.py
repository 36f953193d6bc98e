"""Merging spans and boxes. The crowds are simulated, except in the last test."""

import itertools

import numpy as np
import pytest
from scipy.special import expit

from assignment import Beliefs, Crowd, InputError, fit
from assignment.agreement.figures import measure as agreement
from assignment.kinds.field import Cell
from assignment.kinds.regions import priors
from assignment.kinds.regions.detection import OBJECT, Detection
from assignment.kinds.regions.geometry import matching
from assignment.kinds.regions.kind import MOST_MARKS
from assignment.kinds.regions.marks import Marks
from assignment.quality.audit import measure
from benchmarks import marks as benchmark
from benchmarks.marking_crowds import BOXES, SPANS, Marker, simulate

MIXED = [Marker(0.95, 0.02), Marker(), Marker(0.65), Marker(invents=0.5), Marker(names=0.5)]


def span(start, end, label="A"):
    return {"start": start, "end": end, "label": label}


def box(x, y, width, height, label="A"):
    return {"x": x, "y": y, "width": width, "height": height, "label": label}


def merged(kind, *values, **settings):
    """The result of one question, to which each worker gives one value, without confidences."""
    rows = [("q", worker, value) for worker, value in enumerate(values)]
    result = Crowd(rows, kind=kind, **settings).aggregate()["q"].label
    assert all(0 < each.pop("confidence") <= 1 for each in result)
    return result


def test_three_workers_who_disagree_give_what_two_of_them_marked():
    ann, paris, stray = span(0, 3), span(10, 15, "B"), span(20, 22)
    given = [ann, paris], [span(0, 5), paris, stray], [ann, span(10, 15)]
    assert merged("spans", *given) == [ann, paris]
    assert merged("spans", [], [], [stray]) == []
    assert merged("spans", [ann]) == [ann]


def test_boxes_are_averaged_and_a_wild_one_counts_for_little():
    near = [[box(100 + off, 50, 80, 60)] for off in (-2, 0, 2)]
    assert merged("boxes", *near) == [box(100, 50, 80, 60)]
    [found] = merged("boxes", *near, [box(125, 50, 80, 60)])
    assert 100 < found["x"] < 103


def test_objects_that_overlap_stay_apart_where_each_worker_marks_both():
    nested, piled = [span(0, 15), span(8, 15, "B")], [box(0, 0, 50, 50), box(5, 5, 50, 50)]
    assert merged("spans", nested, nested, nested[1:], nested[:1]) == nested
    assert merged("boxes", piled, piled, piled) == piled


def test_spans_do_not_overlap_in_a_result_unless_they_do_in_an_answer():
    halves, whole = [span(0, 3), span(4, 8)], [span(0, 8)]
    assert merged("spans", halves, halves, whole, whole, whole) == whole
    with pytest.raises(InputError, match="may not overlap"):
        merged("spans", halves + whole, options={"overlaps": False})


@pytest.mark.parametrize(
    ("kind", "value", "cell", "message"),
    [
        ("spans", [span(0, 3)], Cell("😀é"), "outside the text"),
        ("spans", [span(2, 2)], Cell("text"), "start < end"),
        ("spans", [span(0, 1.5)], Cell("text"), "whole numbers"),
        ("spans", [span(False, True)], Cell("text"), "whole numbers"),
        ("spans", [span(0, 1)] * (MOST_MARKS + 1), Cell("text"), "at most 5000"),
        ("boxes", [box(0, 0, 11, 5)], Cell(size=(10, 20)), "10 × 20"),
        ("boxes", [box(-1, 0, 5, 5)], Cell(), "below 0"),
        ("boxes", [box(0, 0, 0, 5)], Cell(), "above 0"),
        ("boxes", [box(0, 0, float("nan"), 5)], Cell(), "numbers of pixels"),
        ("boxes", [{"x": 1}], Cell(), "JSON list"),
    ],
)
def test_a_mark_that_cannot_be_is_refused(kind, value, cell, message):
    with pytest.raises(InputError, match=message):
        merged(kind, value, cells={"q": {"text": cell, "image": cell}})


def test_a_mark_is_right_by_its_label_and_its_overlap_and_each_object_counts_once():
    def row(x, label=0):
        return (x, 0, x + 30, 10, label, 0, 0)

    given = [[row(10)], [row(11)], [row(0, 1)], [row(0), row(1)], []]
    marks = BOXES.marks(BOXES.table(given), BOXES.table([[row(0)]] * 5))
    assert marks == pytest.approx([1, 0, 0, 2 / 3, 0])


def test_matching_is_the_greedy_one_over_every_pair():
    rng = np.random.default_rng(0)
    lows = rng.random((2, 300, 2)) * 60
    one, other = np.concatenate([lows, lows + 8 + rng.random(lows.shape) * 4], axis=2)
    sides = np.minimum(one[:, None, 2:], other[:, 2:]) - np.maximum(one[:, None, :2], other[:, :2])
    shared, areas = sides.clip(0).prod(2), [(x[:, 2:] - x[:, :2]).prod(1) for x in (one, other)]
    group = np.arange(300) % 3
    iou, expected = shared / (areas[0][:, None] + areas[1] - shared) * (group[:, None] == group), []
    while iou.max() >= 0.5:
        expected.append(pair := np.unravel_index(iou.argmax(), iou.shape))
        iou[pair[0]] = iou[:, pair[1]] = 0
    assert len(expected) > 50
    assert set(zip(*matching(one, group, other, group, 0.5), strict=True)) == set(expected)


def test_the_chance_of_an_object_is_that_of_bayes_rule():
    """Each way in which three workers may mark a place, against an integral over a fine grid."""
    patterns = list(itertools.product([0, 1], repeat=3))[1:]
    places = [span(10 * at, 10 * at + 5) for at in range(len(patterns))]
    rows = [
        (0, w, list(itertools.compress(places, x))) for w, x in enumerate(np.transpose(patterns))
    ]
    rate = np.array([[-9, -4, 1.5], [-11, -3, 0.5], [-12, -5, -0.5]])
    believed = Detection(SPANS.candidates(Crowd(rows, kind="spans").answers), rate, 4, 2)

    grid = np.linspace(-6, 6, 601)
    density = np.exp(-(grid**2) / 2) / np.exp(-(grid**2) / 2).sum()
    chance = expit(rate[:, :, None] - np.outer(priors.DIFFICULTY, grid))
    for pattern, exists in zip(patterns, believed.exists, strict=True):
        likelihood = np.where(np.reshape(pattern, (3, 1, 1)), chance, 1 - chance).prod(axis=0)
        weights = likelihood @ density * priors.ABUNDANCE
        assert exists == pytest.approx(weights[OBJECT] / weights.sum(), abs=0.005)


@pytest.fixture(scope="module", params=[SPANS, BOXES], ids=["spans", "boxes"])
def crowd(request):
    answers, truth = simulate(request.param, MIXED, 400, 3, size=5)
    return request.param, answers, truth, fit(request.param, answers)


def test_no_other_cut_has_a_better_expected_fscore(crowd):
    task, answers, _, fitted = crowd
    beliefs = fitted.posterior
    candidates = Marks.of(beliefs.label, task.axes)

    def at(cut):
        return task.expected(
            candidates.take(candidates.confidence > cut).table(400), beliefs, answers
        )

    assert max(np.linspace(0.05, 0.95, 19), key=at) == pytest.approx(fitted.model.cut, abs=0.06)
    assert at(fitted.model.cut) >= max(map(at, np.linspace(0.05, 0.95, 19))) - 1e-9


def test_objects_confidence_is_near_the_share_that_is_right(crowd):
    """These workers share no errors, so no allowance for those is due."""
    task, _, truth, fitted = crowd
    ours = Marks.of(fitted.posterior.result, task.axes)
    gap = ours.confidence.copy()
    gap[task.right(ours, Marks.of(truth, task.axes))] -= 1
    assert np.mean([abs(gap[x].mean()) for x in np.array_split(ours.confidence.argsort(), 5)]) < 0.1


def test_the_order_of_the_answers_changes_nothing(crowd):
    task, answers, _, fitted = crowd
    again = fit(task, answers.take(np.random.default_rng(0).permutation(len(answers))))
    assert np.concatenate(again.beliefs.result) == pytest.approx(
        np.concatenate(fitted.beliefs.result)
    )


def test_gains_foretell_where_another_answer_raises_the_fscore(crowd):
    task, answers, truth, fitted = crowd
    before = fitted.posterior_of(answers.take(np.arange(len(answers)) % 3 < 2))
    gains = [fitted.model.gain(before, worker) for worker in range(len(MIXED))]
    gain = np.choose(answers.worker[2::3], gains)

    def mistakes(beliefs):
        earned, possible = task.audited_parts(beliefs.result, truth)
        return possible - earned

    mended = mistakes(before) - mistakes(fitted.posterior)
    least, _, most = (mended[third].mean() for third in np.array_split(gain.argsort(), 3))
    assert most > 2 * max(least, 0.1)
    assert gains[0].mean() > 1.3 * gains[2].mean()


def test_each_workers_own_fault_gets_its_badge(crowd):
    task, _, _, fitted = crowd
    kind = Crowd([], ["A", "B", "C"], kind="spans" if task.axes == 1 else "boxes").kind
    habits = [kind.habits(fitted.model, worker) for worker in range(len(MIXED))]
    badges = [[habit.badge for habit in each if habit.badge] for each in habits]
    assert badges[:2] == [[], []]
    assert badges[3:] == [["Marks too much"], ["Mislabels"]]
    assert habits[2][0].sentence.startswith(("Misses a third", "Misses two fifths"))


def test_agreement_counts_objects_and_then_places():
    rows = [(q, w, [span(q, q + 5, "AB"[w])]) for q in range(20) for w in range(2)]
    crowd = Crowd(rows, kind="spans")
    found = agreement(crowd.answers, crowd.field_task().levels_of)
    assert found.overall.alpha == pytest.approx(0)
    assert found.other_levels == {"places": 1}


def test_the_same_words_elsewhere_settle_a_tied_label():
    texts = {n: f"{'x' * n} Paris or Ann" for n in range(12)}

    def both(n, label):
        return [span(n + 1, n + 6, label), span(n + 10, n + 13, "person")]

    rows = [(n, w, both(n, "place")) for n in range(1, 12) for w in "ab"]
    rows += [(0, "c", both(0, "place")), (0, "d", both(0, "person"))]
    cells = {n: {"text": Cell(text)} for n, text in texts.items()}
    blind, read = (
        Crowd(rows, kind="spans", cells=x).aggregate()[0].label[0] for x in (None, cells)
    )
    assert read["label"] == "place"
    assert read["confidence"] > blind["confidence"] + 0.2


def test_a_span_that_cuts_a_word_loses_a_tie_unless_everyone_gave_it():
    rows = [(n, w, [span(0, 7)]) for n in range(2, 60) for w in "ab"]
    rows += [(0, "a", [span(0, 6)]), (0, "b", [span(0, 7)]), *((1, w, [span(0, 6)]) for w in "ab")]
    cells = {n: {"text": Cell(f"Word{'abcdefgh'[n % 8]}{'abcdefgh'[n // 8]}s")} for n in range(60)}
    results = Crowd(rows, kind="spans", cells=cells).aggregate()
    assert [results[n].label[0]["end"] for n in (0, 1)] == [7, 6]


def test_an_audits_interval_holds_the_fscore_of_all_objects(crowd):
    task, _, truth, fitted = crowd
    parts = np.array(task.audited_parts(fitted.beliefs.result, truth))
    true, rng, zeros = (
        task.score(fitted.beliefs, truth),
        np.random.default_rng(0),
        np.zeros(400, int),
    )
    labels = Beliefs(zeros[:, None], zeros[:, None], zeros, zeros)

    def audit(sample):
        wrong = task.audited_truth(fitted.beliefs.result[sample], truth[sample])
        return measure(task.audited_task, labels, sample, wrong, parts=parts[:, sample], draws=2000)

    audits = [audit(rng.permutation(400)[:60]) for _ in range(60)]
    assert np.mean([each.low <= true <= each.high for each in audits]) >= 0.93
    assert np.mean([each.high - each.low for each in audits]) < 0.12
    whole = audit(np.arange(400))
    assert (whole.low, whole.value, whole.high) == pytest.approx([true] * 3)


@pytest.mark.parametrize(
    ("name", "least"), [("entities", 0.76), ("opinions", 0.57), ("boxes", 0.79)]
)
def test_the_recorded_crowds_merge_well(recorded_data, name, least):
    crowd, truth = benchmark.load(recorded_data / name, benchmark.SETS[name])
    results = crowd.aggregate()
    assert results.score(truth) >= least
    assert benchmark.calibration_error(results, truth) <= 0.1
