"""Warm refits of projects that are too small to get them."""

from unittest.mock import patch

import numpy as np
from django.db.models import QuerySet

from assignment import fitting
from crowdplatform.projects.models import Project
from crowdplatform.results.refit import refitting
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.warm_start import WarmStart


def refit(project_id):
    """Refit, and return whether it was warm. If so, it must have read what a fresh read gives."""
    project = Project.objects.get(pk=project_id)
    with patch.multiple(fitting, FEWEST_FOR_WARM=1, MOST_WARM_GROWTH=10):
        if start := WarmStart.of(project):
            kept, fresh = Evidence.of_project(project, start.loaded), Evidence.of_project(project)
            np.testing.assert_equal(_facts(kept), _facts(fresh))
        refitting.refit(project_id)
    return start is not None


def _facts(evidence):
    """Values are numbered as they are met, so they are compared as themselves."""
    answers, numbered = evidence.everything, ("everything", "values", "known_values")
    facts = {
        name: list(each.order_by("pk")) if isinstance(each, QuerySet) else each
        for name, each in vars(evidence).items()
        if name not in numbered
    }
    return (
        facts
        | answers.to_arrays()
        | {
            "label": [evidence.values[code] for code in answers.label],
            "known": [evidence.known_values[code] for code in answers.known],
        }
    )
