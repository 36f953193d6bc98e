"""A field's probabilities, as a column for each label or as one that lists the likely ones."""

import json
from typing import Any

import numpy as np

from assignment.beliefs import likeliest
from crowdplatform.exchange.exports.options import rounded
from crowdplatform.projects.models import Field
from crowdplatform.results.refit.reporting import Reported

#: With more labels than this, the distribution is one column.
MOST_LABEL_COLUMNS = 200


def names(field: Field) -> list[str]:
    labels = field.type.label_names()
    return ["distribution"] if len(labels) > MOST_LABEL_COLUMNS else [f"p({x})" for x in labels]


def columns(reported: Reported, *, typed: bool) -> list[list[Any]]:
    """Return the cells of the distribution's columns, as a list for each of `names`."""
    if not (labels := reported.field.type.label_names()):
        return []
    label, probability, of_others = reported.field.type.distribution(reported.beliefs)
    if len(labels) <= MOST_LABEL_COLUMNS:
        shares = of_others[:, None].astype(float).repeat(len(labels), axis=1)
        np.put_along_axis(shares, label.astype(int), probability, axis=1)
        return rounded(shares.T)
    label, probability = likeliest(label, probability, label.shape[1])
    listed = (
        {labels[x]: p for x, p in zip(row, shares, strict=True) if p}
        for row, shares in zip(label.tolist(), rounded(probability), strict=True)
    )
    if typed:
        return [[[{"label": x, "probability": p} for x, p in row.items()] for row in listed]]
    return [[json.dumps(row, ensure_ascii=False) for row in listed]]
