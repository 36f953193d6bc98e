"""What a matching project is made with, and what it cannot be changed into."""

import pytest
from django.core.exceptions import ValidationError

from crowdplatform.projects.fields import field_edits, label_edits
from crowdplatform.projects.lifecycle import cloning, shorthand
from tests import factories

pytestmark = pytest.mark.django_db


@pytest.fixture
def project(requester):
    return shorthand.create(requester, name="Shops", match="within", budget=50)


def test_it_aims_at_the_f_score_of_same_and_needs_no_answer_to_every_pair(project):
    assert project.labels.public == ["same", "different"]
    assert shorthand.settings_of(project)["target_label"] == "same"
    assert (project.main_field.metric, project.r_min, project.learn) == ("fscore", 0, False)


def test_a_copy_matches_in_the_same_way(project, requester):
    copy = cloning.clone(shorthand.update(project, requester, one_each=True), requester)
    assert (copy.match, copy.one_each, copy.record_count) == ("within", True, 0)


@pytest.mark.parametrize("change", [{"match": "between"}, {"match": ""}, {"learn": True}])
def test_it_stays_a_matching_project(project, requester, change):
    with pytest.raises(ValidationError) as refusal:
        shorthand.update(project, requester, **change)
    assert refusal.value.error_dict.keys() == change.keys()


def test_its_labels_keep_their_meaning(project, requester):
    same, different = (factories.label(project, name) for name in ("same", "different"))
    with pytest.raises(ValidationError, match="two labels"):
        label_edits.put_before(project, requester, different, same.pk)
    with pytest.raises(ValidationError, match="only whether two are the same"):
        field_edits.add(project, requester, {"key": "quality", "kind": "rating"})
    field_edits.add(project, requester, {"key": "why", "kind": "text", "required": False})
