"""A sieve lets every match through, and stops most texts that have none."""

import random

from hypothesis import given
from hypothesis import strategies as st

from crowdplatform.search import sieves


@given(st.text(), st.text(), st.text(), st.text())
def test_a_text_passes_for_whatever_it_holds(before, one, between, other):
    sieve = sieves.of(before + one + between + other)
    assert sieves.passing([(7, sieve)], [one, other]) == [7]


def test_few_long_texts_pass_for_a_word_that_they_lack():
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("etaoinshrdlucmfw", k=8))

    texts = [[word() for _ in range(1000)] for _ in range(100)]
    numbered = [(number, sieves.of(" ".join(words))) for number, words in enumerate(texts)]
    passing = sieves.passing(numbered, [texts[42][0]])
    assert 42 in passing
    assert len(passing) < 10
