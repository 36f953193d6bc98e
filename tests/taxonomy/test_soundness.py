import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ValidationError
from django.db import connection

from taxonomy import editing
from taxonomy.labelset import LabelSet
from taxonomy.merging import merge
from tests.taxonomy.trees import assert_sound, grow


def edit_at_random(taxonomy, rng):
    """One edit, if it is allowed. Few names, so that twins meet often."""
    label, other = rng.choices(list(taxonomy.listed.values_list("pk", flat=True)), k=2)
    edits = [
        *[lambda: editing.add(taxonomy, rng.sample("abcde", 2), rng.choice([label, None]))] * 3,
        *[lambda: editing.move(taxonomy, label, other)] * 2,
        *[lambda: merge(taxonomy, label, other)] * 2,
        lambda: editing.describe(taxonomy, label, rng.choice("abcde")),
        lambda: editing.put_before(taxonomy, label, other),
        lambda: editing.retire(taxonomy, label),
        lambda: editing.restore(taxonomy, label),
        lambda: editing.delete(taxonomy, label),
    ]
    try:
        rng.choice(edits)()
    except ValidationError:
        return False
    return True


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_leaves_the_tree_sound(db, seed):
    taxonomy, bystander, rng = grow(), grow(), random.Random(seed)
    for _ in range(80):
        edit_at_random(taxonomy, rng)
        assert_sound(taxonomy)
        names = LabelSet.load(taxonomy.pk).names
        assert [names.find(text) for text in names.shown] == list(range(len(names.shown)))
    assert_sound(bystander)


def test_concurrent_edits_leave_the_trees_sound(transactional_db):
    shared = grow()

    def work(seed):
        try:
            rng, own = random.Random(seed), grow()
            return own, sum(edit_at_random(shared, rng) for _ in range(20))
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        grown, made = zip(*pool.map(work, range(8)), strict=True)
    assert sum(made) > 30
    for taxonomy in (shared, *grown):
        assert_sound(taxonomy)
