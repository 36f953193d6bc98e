import pytest
from django.core.exceptions import ValidationError

from assignment import InputError
from taxonomy import building, rules
from taxonomy.building import NewLabel
from taxonomy.labelset import LabelSet
from taxonomy.models import Taxonomy
from taxonomy.names import MAX_DEPTH
from tests.taxonomy.trees import NATURE, assert_sound, grow, large_labels, paths_of

pytestmark = pytest.mark.django_db


def chain(depth):
    return [NewLabel(f"level {level}", level - 1) for level in range(depth)]


def test_several_roots_are_fine():
    taxonomy = grow()
    assert paths_of(taxonomy) == NATURE
    assert_sound(taxonomy)


def test_an_ambiguous_name_goes_by_its_path_and_a_slash_is_part_of_a_name():
    names = LabelSet.load(grow().pk).names
    assert {"Animal > Other", "Plant > Other", "AC/DC", "Pug"} <= set(names.shown)
    assert [names.find(text) for text in names.shown] == list(range(len(NATURE)))
    assert names.find(" plant>OTHER ") == NATURE.index("Plant > Other")
    with pytest.raises(InputError, match="Write “Animal > Other” or “Plant > Other”"):
        names.find("Other")


def test_a_name_may_hold_the_separator():
    taxonomy = building.create([NewLabel("< 5"), NewLabel("> 5")])
    assert LabelSet.load(taxonomy.pk).names.find(">5") == 1


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([NewLabel("a", 1), NewLabel("b", 0), NewLabel("c")], "cycle"),
        ([NewLabel("a"), NewLabel("b", 7)], "missing parent"),
        ([NewLabel("Cat"), NewLabel(" cat")], "listed twice"),
        ([NewLabel("a"), NewLabel("b", 0), NewLabel("a > b")], "same path"),
        ([NewLabel("a")], "at least two"),
        ([NewLabel("a"), NewLabel(" ")], "1 to 200"),
        (chain(MAX_DEPTH + 1), "levels deep"),
        (chain(5000), "levels deep"),
    ],
)
def test_a_faulty_taxonomy_is_refused_whole(labels, message):
    with pytest.raises(ValidationError, match=message):
        building.create(labels)
    assert not Taxonomy.objects.exists()


def test_the_greatest_depth_is_allowed():
    assert_sound(building.create(chain(MAX_DEPTH)))


def test_too_many_labels_are_refused(monkeypatch):
    monkeypatch.setattr(rules, "MAX_LABELS", 3)
    with pytest.raises(ValidationError, match="at most 3 labels"):
        grow()


def test_the_last_of_20000_labels_is_found():
    taxonomy = building.create(large_labels())
    labels = LabelSet.load(taxonomy.pk)
    assert labels.names.paths[labels.names.find("species 19899")] == "Family 99 > Species 19899"
    assert_sound(taxonomy)
