"""Filling a release's site with data that uses its features. All the workers are simulated."""

from tests.releases.filling import features_1_0, features_1_1
from tests.releases.filling.steps import Filled

#: For each release, the module whose `fill` uses the features that it added, and whose `check`
#: tries them again after the upgrade.
FEATURES = {"1.0.0": features_1_0, "1.1.0": features_1_1}


def features_of(version):
    """The modules of this release and of all earlier ones."""
    return list(FEATURES.values())[: list(FEATURES).index(version) + 1]


def fill(version, requester, receiver):
    filled = Filled(requester.token, receiver)
    for features in features_of(version):
        features.fill(requester, filled)
    return filled
