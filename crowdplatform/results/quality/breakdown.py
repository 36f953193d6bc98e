"""One field's audit, broken down by label and by the source of the evidence."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignment import Fit, tables
from assignment.kinds.kind import Stored
from assignment.quality import shares, sources
from assignment.quality.sampling import OUTSIDE
from assignment.quality.sources import Source
from crowdplatform.projects.models import Field, Project
from crowdplatform.results.quality.measuring import Unaided, true_values
from crowdplatform.results.refit.field_evidence import FieldEvidence
from crowdplatform.results.refit.reporting import Reported

#: In a larger taxonomy only the commonest labels get a share.
MOST_LABELS = 300


@dataclass(frozen=True)
class Share:
    """The share of the questions that have a label, or one below it."""

    value: Stored
    #: By the results as they are told, and as the audit corrects that.
    reported: float
    share: float
    low: float | None = None
    high: float | None = None
    #: Of the crowd's results.
    precision: float | None = None
    recall: float | None = None


@dataclass(frozen=True)
class Sample:
    """The audited questions that have a result."""

    crowd: Unaided
    #: Those with a true value, a table of the values, and those that should have no result.
    labelled: NDArray
    truth: NDArray
    not_asked: NDArray

    @classmethod
    def of(cls, project: Project, field: Field, crowd: Unaided) -> "Sample | None":
        counts = (crowd.strata != OUTSIDE) & crowd.told.has_result
        given, not_asked = true_values(project, field, counts)
        if not given:
            return None
        truth = field.table(list(given.values()))
        return cls(crowd, np.array(list(given)), truth, np.array(not_asked, int))

    @property
    def numbers(self) -> NDArray:
        return np.concatenate([self.labelled, self.not_asked])

    @property
    def covered(self) -> NDArray:
        """The numbers of the results that the sample speaks for."""
        strata = self.crowd.strata
        return np.flatnonzero(self.crowd.told.has_result & np.isin(strata, strata[self.numbers]))


def label_shares(evidence: FieldEvidence, told: Reported, sample: Sample | None) -> list[Share]:
    """Return the shares, commonest first, of the values that the field's kind can filter by."""
    kind, counts = told.field.type, told.has_result & ~evidence.whole.is_withdrawn
    if not (kind.filters() and counts.any()):
        return []
    distinct, which = tables.distinct(told.result[counts])
    sizes = np.bincount(which)
    found = [(v, float(sizes @ kind.matches(distinct, v) / sizes.sum())) for v, _ in kind.filters()]
    found = sorted(found, key=lambda pair: -pair[1])[:MOST_LABELS]
    if sample is None:
        return [Share(value, share, share) for value, share in found]

    is_known = counts & (sample.crowd.strata == OUTSIDE) & evidence.answers.is_known
    measured = _measured(told.field, [v for v, _ in found], sample, told.result[is_known])
    rows = [[None if np.isnan(x) else x for x in row] for row in np.transpose(measured).tolist()]
    return [Share(*pair, *row) for pair, row in zip(found, rows, strict=True)]  # type: ignore[arg-type]


def _measured(field: Field, wanted: list[Stored], sample: Sample, known: NDArray) -> shares.Shares:
    """`known` are the values that the requester had given before the draw, which count exactly."""
    kind, crowd, covered = field.type, sample.crowd, sample.covered
    n_strata, results = crowd.strata.max() + 1, crowd.told.result
    distinct, which = tables.distinct(results[covered])
    cells, sizes = np.unique(which * n_strata + crowd.strata[covered], return_counts=True)

    def counts(value: Stored) -> list[NDArray]:
        def of(numbers: NDArray, weights: NDArray | None = None) -> NDArray:
            says = kind.matches(results[numbers], value)
            return shares.tally(says, crowd.strata[numbers], n_strata, weights)

        says = kind.matches(distinct, value)[cells // n_strata]
        whole = shares.tally(says, cells % n_strata, n_strata, sizes)
        return [whole, of(sample.numbers), of(sample.labelled, kind.matches(sample.truth, value))]

    whole, seen, true = np.swapaxes([counts(value) for value in wanted], 0, 1)
    exact = np.array([kind.matches(known, value).sum() for value in wanted])
    found = shares.measure(whole, seen, true, exact, len(known))
    # Each label is measured on its own. Where every question has just one, the shares must add up.
    n_true = np.sum([kind.matches(sample.truth, value) for value in wanted], axis=0)
    if (n_true == 1).all() and whole[:, 0].sum() == len(covered) and not len(sample.not_asked):
        found = found._replace(share=(found.share / found.share.sum()).clip(found.low, found.high))
    return found


def source_scores(fit: Fit, evidence: FieldEvidence, sample: Sample) -> list[Source]:
    order = np.argsort(sample.labelled)
    numbers, strata = sample.labelled[order], sample.crowd.strata
    own = strata[numbers]
    weights = np.bincount(strata[sample.covered])[own] / np.bincount(strata[sample.numbers])[own]
    prior = (fit.content and fit.content.alone) or fit.prior
    said = evidence.unaided(numbers).replace(prior=prior and prior.select(numbers))
    return sources.score(fit, said, sample.crowd.told.result[numbers], sample.truth[order], weights)


def named(project: Project, scores: list[Source]) -> list[dict[str, Any]]:
    """Return the scores with each source's `name`, and the name of any that it adds nothing to."""
    numbers = [each.worker for each in scores if each.worker is not None]
    models = dict(project.workers.filter(number__in=numbers).values_list("number", "name"))
    names = [each.kind if each.worker is None else models.get(each.worker, "") for each in scores]
    return [
        vars(each)
        | {
            "name": name,
            "adds_nothing_to": None if each.matched_by is None else names[each.matched_by],
        }
        for each, name in zip(scores, names, strict=True)
    ]
