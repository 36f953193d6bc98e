import pytest
from django.core.exceptions import ValidationError

from assignment import InputError
from taxonomy import editing, rules
from taxonomy.labelset import LabelSet
from taxonomy.merging import merge
from taxonomy.models import Label
from tests.taxonomy.trees import NATURE, assert_sound, grow, id_of, paths_of


@pytest.fixture
def taxonomy(db):
    taxonomy = grow()
    yield taxonomy
    assert_sound(taxonomy)


@pytest.fixture
def ids(taxonomy):
    labels = LabelSet.load(taxonomy.pk)
    return dict(zip(labels.names.shown, labels.ids, strict=True))


def retired(taxonomy):
    return set(taxonomy.listed.filter(retired=True).values_list("name", flat=True))


def test_added_labels_come_last_so_that_the_others_keep_their_numbers(taxonomy, ids):
    editing.add(taxonomy, [" Collie ", "Boxer"], ids["Dog"])
    editing.add(taxonomy, ["Fungus"])
    assert paths_of(taxonomy) == [
        *NATURE,
        "Animal > Dog > Collie",
        "Animal > Dog > Boxer",
        "Fungus",
    ]


def test_a_moved_label_takes_its_children_along(taxonomy, ids):
    editing.move(taxonomy, ids["Dog"], ids["Oak"])
    assert "Plant > Oak > Dog > Pug" in paths_of(taxonomy)
    editing.move(taxonomy, ids["Dog"], None)
    assert "Dog > Pug" in paths_of(taxonomy)


def test_siblings_can_change_places(taxonomy, ids):
    editing.put_before(taxonomy, ids["AC/DC"], ids["Animal"])
    assert paths_of(taxonomy) == ["AC/DC", *NATURE[:-1]]


def test_a_rename_may_change_only_the_case(taxonomy, ids):
    editing.describe(taxonomy, ids["Dog"], "DOG")
    assert "Animal > DOG > Pug" in paths_of(taxonomy)


def test_synonyms_are_tidied(taxonomy, ids):
    editing.describe(taxonomy, ids["Dog"], "Dog", synonyms=[" hound", "Hound", "", "pooch"])
    assert Label.objects.get(pk=ids["Dog"]).synonyms == ["hound", "pooch"]


def test_retiring_reaches_down_and_restoring_reaches_up(taxonomy, ids):
    editing.retire(taxonomy, ids["Animal"])
    assert retired(taxonomy) == {"Animal", "Dog", "Pug", "Cat", "Other"}
    editing.restore(taxonomy, ids["Dog"])
    assert retired(taxonomy) == {"Cat", "Other"}


def test_two_labels_always_stay_on_offer(taxonomy, ids):
    editing.retire(taxonomy, ids["Animal"])
    for edit in (editing.retire, editing.delete):
        with pytest.raises(ValidationError, match="at least two"):
            edit(taxonomy, ids["Plant"])
    assert paths_of(taxonomy) == NATURE


def test_deleting_takes_the_children_and_the_aliases(taxonomy, ids):
    merge(taxonomy, ids["Oak"], ids["Pug"])
    editing.delete(taxonomy, ids["Dog"])
    assert not taxonomy.labels.filter(name__in=["Dog", "Pug", "Oak"]).exists()


def test_a_merged_label_is_an_alias_by_id_name_and_path(taxonomy, ids):
    merge(taxonomy, ids["Dog"], ids["Cat"])
    labels = LabelSet.load(taxonomy.pk)
    assert labels.shown(ids["Dog"]) == "Cat"
    assert labels.find_id("dog") == labels.find_id("Animal > Dog") == ids["Cat"]
    assert "Animal > Cat > Pug" in labels.names.paths
    assert Label.objects.get(pk=ids["Cat"]).synonyms == ["Dog"]


def test_aliases_follow_a_second_merge(taxonomy, ids):
    merge(taxonomy, ids["Pug"], ids["Dog"])
    merge(taxonomy, ids["Dog"], ids["Animal"])
    assert id_of(taxonomy, "Pug") == ids["Animal"]


def test_children_of_one_name_are_merged_too(taxonomy, ids):
    merge(taxonomy, ids["Plant"], ids["Animal"])
    labels = LabelSet.load(taxonomy.pk)
    assert labels.number[ids["Plant > Other"]] == labels.number[ids["Animal > Other"]]
    assert "Animal > Oak" in labels.names.paths


def test_two_aliases_of_one_name_are_ambiguous(taxonomy, ids):
    merge(taxonomy, ids["Plant > Other"], ids["Plant"])
    merge(taxonomy, ids["Animal > Other"], ids["Animal"])
    assert id_of(taxonomy, "Plant > Other") == ids["Plant"]
    with pytest.raises(InputError, match="ambiguous"):
        id_of(taxonomy, "Other")


def test_a_new_label_may_take_a_merged_one_s_name(taxonomy, ids):
    merge(taxonomy, ids["Cat"], ids["Dog"])
    [cat] = editing.add(taxonomy, ["Cat"], ids["Animal"])
    assert id_of(taxonomy, "Cat") == cat.pk


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda t, ids: editing.add(t, ["cat "], ids["Animal"]), "already a label"),
        (lambda t, ids: editing.add(t, ["Elm", "elm"]), "already a label"),
        (lambda t, ids: editing.add(t, ["Plant > Oak"]), "same path"),
        (lambda t, ids: editing.add(t, ["Puggle"], ids["Pug"]), "3 levels deep"),
        (lambda t, ids: editing.add(t, ["Live"], ids["AC/DC"]), "retired"),
        (lambda t, ids: editing.describe(t, ids["Cat"], "DOG"), "already a label"),
        (lambda t, ids: editing.describe(t, ids["Cat"], ""), "1 to 200"),
        (lambda t, ids: editing.move(t, ids["Dog"], ids["Pug"]), "under itself"),
        (lambda t, ids: editing.move(t, ids["Dog"], ids["Oak"]), "3 levels deep"),
        (lambda t, ids: editing.move(t, ids["Plant > Other"], ids["Animal"]), "already a label"),
        (lambda t, ids: editing.put_before(t, ids["Dog"], ids["Oak"]), "same parent"),
        (lambda t, ids: merge(t, ids["Dog"], ids["Dog"]), "into itself"),
        (lambda t, ids: merge(t, ids["Animal"], ids["Pug"]), "into itself"),
        (lambda t, ids: merge(t, ids["Animal"], ids["Oak"]), "3 levels deep"),
        (lambda t, ids: merge(t, ids["Cat"], ids["AC/DC"]), "retired"),
        (lambda t, ids: editing.move(t, ids["Cat"], id_of(grow(), "Oak")), "merged or deleted"),
    ],
)
def test_a_refused_edit_changes_nothing(taxonomy, ids, monkeypatch, edit, message):
    monkeypatch.setattr(rules, "MAX_DEPTH", 3)
    editing.retire(taxonomy, ids["AC/DC"])
    before = list(taxonomy.labels.order_by("pk").values())
    with pytest.raises(ValidationError, match=message):
        edit(taxonomy, ids)
    assert list(taxonomy.labels.order_by("pk").values()) == before
