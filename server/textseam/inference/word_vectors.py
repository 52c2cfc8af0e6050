"""Static word vectors: a table that the repository build derives from the encoder's embeddings."""

from pathlib import Path

import numpy as np

from textseam.arrays import Array, Floats, Ints
from textseam.inference.repository import WORD_VECTOR_CODES, WORD_VECTOR_SCALES
from textseam.inference.tokens import Tokens

WORD_VECTOR_WIDTH = 300


class WordVectors:
    """A vector's length is its token's weight, so a plain sum already plays down function words."""

    def __init__(self, codes: Array, scales: Floats) -> None:
        self._codes, self._scales = codes, scales

    @classmethod
    def open(cls, root: Path) -> "WordVectors":
        return cls(np.asarray(np.load(root / WORD_VECTOR_CODES, mmap_mode="r")), np.load(root / WORD_VECTOR_SCALES))

    def lookup(self, ids: Ints) -> Floats:
        vectors: Floats = self._codes.take(ids, 0).astype(np.float32)
        vectors *= self._scales.take(ids, 0)
        return vectors

    def sums(self, tokens: Tokens) -> Floats:
        """One vector a text. It does not depend on the other texts, to the last bit."""
        counts, vocabulary = tokens.counts()
        summed: Floats = counts @ self.lookup(vocabulary)
        return summed
