"""Matching records: tables in, clusters out. See docs/matching-model.md."""

from assignment.matching.clustering import Clusters
from assignment.matching.holding import Held
from assignment.matching.matcher import Matcher
from assignment.matching.model import Outcome
from assignment.matching.pairing.proposing import given_pairs, propose
from assignment.matching.pairing.records import Records
from assignment.matching.pairs import Pairs
from assignment.matching.task import MatchTask, outcome_of

__all__ = [
    "Clusters",
    "Held",
    "MatchTask",
    "Matcher",
    "Outcome",
    "Pairs",
    "Records",
    "given_pairs",
    "outcome_of",
    "propose",
]
