"""The same words, marked elsewhere in the project, as a prior for a span and for its label."""

import zlib
from typing import NamedTuple, Self

import numpy as np

from assignment.arrays import Bools, Floats, Ints
from assignment.kinds.regions import priors
from assignment.kinds.regions.ballots import Tally
from assignment.kinds.regions.marks import Marks

# What is counted of some words, besides the times that they had each label.
_PROPOSED, _ACCEPTED, _NAMED = -3, -2, -1
_ANYWHERE = -1

#: The commonest words are kept, as far as they have so many occurrences in all.
MOST_OCCURRENCES = 20_000


def fingerprint(text: str, start: int, end: int) -> int:
    """Return a checksum of a span's words, whatever their case. It is odd if the span cuts one.

    An answer stores this with each span, so that no fit has to load a question's text.
    """
    words = text[start:end].casefold().encode(errors="replace")
    return 2 * zlib.crc32(words) + (_is_within_a_word(text, start) or _is_within_a_word(text, end))


def cuts_a_word(words: Ints) -> Bools:
    return words % 2 == 1


def _is_within_a_word(text: str, at: int) -> bool:
    """Only scripts that have case are judged. Others join words, or their particles, unspaced."""
    before, after = text[at - 1 : at], text[at : at + 1]
    if before.isupper():
        return after.isupper() or after.islower()
    return before.islower() and after.islower()


class Lexicon(NamedTuple):
    """Counts by words, and also by words and start, so that a span can leave itself out."""

    keys: Ints
    counts: Floats
    usual: float  # the share of proposed spans that are accepted

    @classmethod
    def of(cls, spans: Marks, named: Marks) -> Self:
        """`spans` are those proposed, and `named` has a row for each label proposed for a span.

        The confidence of each is the probability that it is right.
        """
        words, times = np.unique(spans.words[spans.words > 0], return_counts=True)
        usual = (spans.confidence.sum() + 1) / (len(spans.row) + 2)
        order = np.argsort(-times, kind="stable")
        words, times = words[order], times[order]
        words = words[(times > 1) & (times.cumsum() - times < MOST_OCCURRENCES)]
        spans, named = (each.take(np.isin(each.words, words)) for each in (spans, named))
        entries: list[tuple[Marks, Ints | int, Floats]] = [
            (spans, _PROPOSED, np.ones(len(spans.row))),
            (spans, _ACCEPTED, spans.confidence),
            (named, _NAMED, named.confidence),
            (named, named.label, named.confidence),
        ]
        keys = [_key(x, what, at) for x, what, _ in entries for at in (_ANYWHERE, x.edges[:, 0])]
        amounts = [amount for _, _, amount in entries for _ in range(2)]
        return cls(*Tally.of(np.concatenate(keys), np.concatenate(amounts)), usual)

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, np.intp), np.empty(0), 0.5)

    def odds(self, spans: Marks) -> Floats:
        """Return the factor by which its words raise the odds that each span is right."""
        accepted = self._elsewhere(spans, _ACCEPTED)
        refused = (self._elsewhere(spans, _PROPOSED) - accepted).clip(0)
        usual = priors.PRIOR_OCCURRENCES * np.array([self.usual, 1 - self.usual])
        return (1 + accepted / usual[0]) / (1 + refused / usual[1])

    def label_prior(self, named: Marks, frequency: Floats) -> Floats:
        """Return the probability of each span's label, before any of its own marks are seen."""
        own = (
            self._elsewhere(named, named.label) + priors.PRIOR_OCCURRENCES * frequency[named.label]
        )
        return own / (self._elsewhere(named, _NAMED) + priors.PRIOR_OCCURRENCES)

    def _elsewhere(self, spans: Marks, what: Ints | int) -> Floats:
        """Return a count for each span's words, less the mean of those that start where it does."""
        count, start = Tally(self.keys, self.counts).at, spans.edges[:, 0]
        here = count(_key(spans, what, start)) / count(_key(spans, _PROPOSED, start)).clip(1)
        return (count(_key(spans, what, _ANYWHERE)) - here).clip(0)


def _key(spans: Marks, what: Ints | int, start: Floats | int) -> Ints:
    """Return a 64-bit hash. The multipliers are large odd numbers, and the products wrap round."""
    mixed = spans.words * 0x2545F4914F6CDD1D + np.asarray(start, np.int64)
    return mixed * 0x5851F42D4C957F2D + what
