"""The inference methods. A new one is a file here and a line in `METHODS`."""

from assignment.inference.auto import Auto
from assignment.inference.dawid_skene import DawidSkene
from assignment.inference.glad import Glad
from assignment.inference.method import Method
from assignment.inference.minimax_entropy import MinimaxEntropy
from assignment.inference.mwk import KnowledgeVote, KnowledgeVotePlus, WeightedVote
from assignment.inference.one_coin import OneCoin
from assignment.inference.profull import ProFull
from assignment.inference.voting import ConfidenceVote, MajorityVote

METHODS: dict[str, type[Method]] = {
    "auto": Auto,  # type: ignore[type-abstract]
    "mv": MajorityVote,
    "mww": WeightedVote,
    "mwk": KnowledgeVote,
    "mwk-plus": KnowledgeVotePlus,
    "mwc": ConfidenceVote,
    "profull": ProFull,
    "one-coin": OneCoin,
    "dawid-skene": DawidSkene,
    "glad": Glad,
    "minimax-entropy": MinimaxEntropy,
}
