"""The live default's view of a sentence: what came before it, fading at three rates, and a short look ahead."""

import numpy as np

from textseam.arrays import Floats, Ints, unit_rows
from textseam.inference.word_vectors import WORD_VECTOR_WIDTH

LIVE_TAGGER = "live_tagger"
LOOK_AHEAD = 3
LIVE_STATE_WIDTH = 192
_FADING = np.array([0.0, 0.6, 0.9], np.float32)[:, None]
CONTEXT_SHAPE = (len(_FADING), WORD_VECTOR_WIDTH)
_COMPARED = np.triu_indices(len(_FADING) + 2 * LOOK_AHEAD + 1, 1)
LIVE_COHESION_WIDTH = len(_COMPARED[0]) + len(_FADING) + 2 * (LOOK_AHEAD + 1)


def context_after(context: Floats, unit_sum: Floats) -> Floats:
    """Float16, as a resume token stores it, so that a resumed stream decides alike."""
    return (_FADING * context + (1 - _FADING) * unit_sum).astype(np.float16)


def live_cohesion(contexts: Floats, unit_sums: Floats, lengths: Ints) -> Floats:
    """For each of n sentences and its context. The other arrays run `LOOK_AHEAD` further, zero past the end."""
    ahead = np.arange(len(contexts))[:, None] + np.arange(LOOK_AHEAD + 1)
    contexts, coming = contexts.astype(np.float32), unit_sums[ahead]
    vectors = unit_rows(np.concatenate([contexts, coming, coming.cumsum(1)[:, 1:]], 1))
    cosines = (vectors @ vectors.transpose(0, 2, 1))[:, *_COMPARED]
    features = [3 * cosines, np.linalg.norm(contexts, axis=2), np.log1p(lengths[ahead]) / 3, lengths[ahead] > 0]
    return np.concatenate(features, 1, dtype=np.float32)
