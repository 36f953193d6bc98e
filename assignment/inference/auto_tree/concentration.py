"""How much weight a Dirichlet prior deserves, learnt from the counts that it smooths."""

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from assignment.arrays import Floats, sum_by

# The weights that are tried, as multiples of one count for each label.
MULTIPLES = np.geomspace(1e-4, 1e2, 19)


def concentration(counts: sparse.coo_array, shares: Floats, n_labels: int) -> Floats:
    """Return each row's likeliest weight w, if its chances come from Dirichlet(w × shares).

    The logarithm of w is standard normal about one count for each label, which decides where the
    counts cannot.
    """
    rows, totals, share = counts.shape[0], counts.sum(axis=1), shares[counts.col]
    log_posterior = []
    for multiple in MULTIPLES:
        weight = multiple * n_labels
        cells = gammaln(counts.data + weight * share) - gammaln(weight * share)
        whole = gammaln(weight) - gammaln(totals + weight)
        log_posterior.append(sum_by(counts.row, cells, rows) + whole - np.log(multiple) ** 2 / 2)
    return n_labels * MULTIPLES[np.argmax(log_posterior, axis=0)]
