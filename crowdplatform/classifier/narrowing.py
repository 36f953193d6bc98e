"""Cutting the built-in encoder down to what a classifier needs, before it leaves the site.

The whole encoder lists runs of characters that only one question has, and a small project's
questions could be pieced together from its 256 topics. A classifier needs only the directions that
its weights lie in, and a vector's length, which a few random directions measure well enough
(Johnson and Lindenstrauss, 1984). The narrow encoder is also several times smaller and faster.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import linalg

from assignment.content.predictor import Predictor
from crowdplatform.learning.encoders.builtin import DIMENSIONS, BuiltIn

#: A run of characters is kept only if at least this many questions have it.
FEWEST_QUESTIONS = 3
#: The commonest topics, which hold most of a vector's length, and the directions for the rest.
MAIN_TOPICS, RANDOM_DIRECTIONS = 16, 32


def narrowed(
    encoder: BuiltIn, fitted_to: int, predictors: Mapping[str, Predictor]
) -> tuple[BuiltIn, dict[str, Predictor]]:
    """Return an encoder and predictors that give nearly the same scores as these.

    `fitted_to` is at most the number of questions that the encoder was fitted to.
    """
    weights = [each.weights[:DIMENSIONS].astype(float) for each in predictors.values()]
    exact = linalg.orth(np.hstack([*weights, np.eye(DIMENSIONS, MAIN_TOPICS)]), rcond=1e-7)
    rest = linalg.null_space(exact.T)
    if rest.shape[1] > RANDOM_DIRECTIONS:
        shape = rest.shape[1], RANDOM_DIRECTIONS
        turn = np.linalg.qr(np.random.default_rng(0).standard_normal(shape)).Q
        rest = rest @ turn * np.sqrt(shape[0] / shape[1])

    is_common = (1 + fitted_to) * np.exp(-encoder.rarity) > FEWEST_QUESTIONS - 0.5
    topics = encoder.topics[is_common] @ np.hstack([exact, rest]).astype(np.float32)
    onto = np.hstack([exact, np.zeros_like(rest)]).T

    def moved(each: Predictor) -> Predictor:
        own = np.vstack([onto @ each.weights[:DIMENSIONS], each.weights[DIMENSIONS:]])
        return replace(each, weights=own.astype(np.float32))

    narrow = BuiltIn(encoder.runs[is_common].astype(np.int32), encoder.rarity[is_common], topics)
    return narrow, {key: moved(each) for key, each in predictors.items()}
