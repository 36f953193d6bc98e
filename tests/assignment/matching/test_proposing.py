"""From records to pairs."""

import numpy as np
import pytest

from assignment import InputError
from assignment.matching import Matcher, Pairs, Records, propose
from assignment.matching.pairing import terms
from assignment.matching.pairing.likeness import Comparer
from assignment.matching.pairing.records import folded
from benchmarks import matching_tables as made
from benchmarks.matching import held, scored


def people(size, seed=0):
    return list(made.one_table(made.World(seed), made.person, size, 0.4).left.values())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café  K-9", "cafe k9"),
        ("STRASSE", "Straße"),
        ("ＡＢＣ１２", "abc12"),
        ("Ёлка", "елка"),
        ("مُحَمَّد ١٢", "محمد 12"),
        ("a,b", "a b"),
    ],
)
def test_case_accents_width_and_the_script_of_digits_never_matter(one, other):
    assert folded(one) == folded(other) != ""


def test_vowel_signs_that_are_part_of_the_spelling_are_kept():
    assert folded("कम") != folded("काम")


@pytest.mark.parametrize(
    ("syllables", "thing"),
    [(made.LATIN, made.address), (made.CYRILLIC, made.person), (made.CHINESE, made.company)],
)
def test_few_pairs_hold_nearly_all_matches_in_any_script(syllables, thing):
    tables = made.one_table(made.World(1, syllables), thing, 600, 0.4)
    matcher = Matcher(tables.left)
    assert held(matcher, tables) >= 0.98
    assert len(matcher.pairs) < 10 * 600


def test_a_sample_of_the_terms_does_as_well_where_there_is_too_much_text(monkeypatch):
    monkeypatch.setattr(terms, "MOST_CHARACTERS", 10_000)
    tables = made.two_tables(made.World(2), made.person, 400, 0.7)
    matcher = Matcher(tables.left, tables.right)
    assert held(matcher, tables) >= 0.98
    assert scored(matcher, tables.truth) > 0.95


def test_columns_of_other_names_are_aligned_by_their_cells_and_pairs_cross_the_tables():
    tables = made.two_tables(made.World(3), made.person, 200, 0.7)
    right = [dict(reversed(row.items())) | {"shelf": "x"} for row in tables.right.values()]
    left = [row | {"note": "zzz"} for row in tables.left.values()]
    side = np.arange(len(left) + len(right)) < len(right)
    pairs = propose(Records(right + left, side))
    assert dict(pairs.aligned.tolist()) == {name: name[::-1] for name in left[0] if name != "note"}
    assert not side[pairs.one].any()
    assert side[pairs.other].all()


def test_later_records_are_paired_with_earlier_ones_whose_pairs_keep_their_numbers():
    rows = people(200)
    earlier = Pairs.from_arrays(propose(Records(rows)).to_arrays()).extended(0, 199)
    pairs = propose(Records([{}, *rows[1:], *people(50, seed=1), rows[7]]), earlier)
    assert pairs.find(earlier.one, earlier.other).tolist() == list(range(len(earlier)))
    assert pairs.find(250, 7) >= len(earlier)
    assert 0 not in pairs.one[len(earlier) :]


def test_hundreds_of_copies_make_one_cluster_without_all_their_pairs():
    rows = people(200) + [{"given": "Zed", "surname": "Quux", "city": "Nowhere"}] * 400
    matcher = Matcher(dict(enumerate(rows)))
    assert len({matcher.clusters()[n].cluster for n in range(200, 600)}) == 1
    assert len(matcher.pairs) < 400 * 399 / 2


def test_a_wide_table_has_no_more_measures_than_a_fit_can_afford():
    rows = [
        {f"{name}{n}": cell[n:] for n in range(8) for name, cell in row.items()}
        for row in people(60)
    ]
    pairs = propose(Records(rows))
    assert len(pairs.aligned) > 30
    assert pairs.likeness.shape[1] < 200


def test_amounts_are_compared_by_size_and_a_blank_says_nothing():
    prices = ["$1,299.00", "1300", "12.99", "", None, float("nan")]
    records = Records([{"price": price} for price in prices])
    one, other = np.zeros(5, int), np.arange(1, 6)
    near, far, *blank = Comparer(records, one, other).measures(one, other)[-1]
    assert near > 0.99 > 0.05 > far
    assert np.isnan(blank).all()


@pytest.mark.parametrize(
    "records",
    [Records([]), Records([{"a": "x"}]), Records([{"a": "oak"}, {"a": "oak"}], [False, False])],
)
def test_records_with_nobody_to_match_have_no_pairs(records):
    assert len(propose(records)) == 0


def test_records_with_nothing_to_compare_are_refused():
    with pytest.raises(InputError, match="nothing to compare"):
        propose(Records([{"a": "-"}, {"a": " "}]))
