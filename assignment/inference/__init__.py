"""The inference methods. A new one is a file here and a line in `METHODS`."""

from assignment.inference.auto import Auto
from assignment.inference.dawid_skene import DawidSkene
from assignment.inference.method import Method
from assignment.inference.one_coin import OneCoin
from assignment.inference.voting import ConfidenceVote, MajorityVote

METHODS: dict[str, type[Method]] = {
    "auto": Auto,
    "mv": MajorityVote,
    "mwc": ConfidenceVote,
    "one-coin": OneCoin,
    "dawid-skene": DawidSkene,
}
