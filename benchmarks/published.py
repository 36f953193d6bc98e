"""The figures that the BTSK paper prints (Han et al., CIKM 2017, Table 1)."""

from typing import NamedTuple

COLUMNS = ("random", "s-weight", "c-weight", "sc-weight", "qf")


class Row(NamedTuple):
    uniform: float
    changes: tuple[float, ...]  # per cent against uniform, one for each of COLUMNS

    def change(self, policy: str) -> float:
        return self.changes[COLUMNS.index(policy)] if policy in COLUMNS else 0

    def value(self, policy: str) -> float:
        return self.uniform * (1 + self.change(policy) / 100)


TABLE_1 = {
    "mv": {
        "accuracy": Row(0.170, (-4.79, 0.00, -1.80, 1.20, 12.57)),
        "coherence": Row(0.340, (-2.90, -1.67, -0.85, 0.04, 5.45)),
        "hit-rate": Row(0.537, (-2.16, -2.08, 0.00, -0.19, 1.89)),
    },
    "mww": {
        "accuracy": Row(0.208, (-6.98, -1.46, -6.34, -6.34, -13.17)),
        "coherence": Row(0.380, (-1.30, -2.32, -4.08, -2.62, -2.61)),
        "hit-rate": Row(0.547, (0.82, -1.86, -2.60, 0.19, 1.67)),
    },
    "mwk": {
        "accuracy": Row(0.351, (-4.99, 3.19, 2.03, 8.41, 13.62)),
        "coherence": Row(0.393, (-2.79, 1.74, 1.84, 5.95, 8.28)),
        "hit-rate": Row(0.415, (-1.27, 0.25, 1.72, 4.41, 5.64)),
    },
    "mwk-plus": {
        "accuracy": Row(0.352, (-5.06, 2.89, 0.87, 8.09, 12.72)),
        "coherence": Row(0.405, (-3.72, 0.15, -0.18, 3.72, 5.67)),
        "hit-rate": Row(0.436, (-2.94, -2.33, -0.70, 0.93, 2.10)),
    },
    "mwc": {
        "accuracy": Row(0.301, (-5.44, 0.68, 0.34, 6.08, 9.46)),
        "coherence": Row(0.364, (-4.65, -0.54, -0.68, 2.47, 6.97)),
        "hit-rate": Row(0.404, (-4.37, -1.51, -1.76, 0.50, 5.28)),
    },
    "profull": {
        "accuracy": Row(0.270, (-4.32, -4.51, -1.13, 3.01, 9.40)),
        "coherence": Row(0.389, (-1.97, -2.94, -1.30, -0.88, 3.56)),
        "hit-rate": Row(0.493, (0.74, -1.03, -0.21, -1.65, 1.65)),
    },
}
