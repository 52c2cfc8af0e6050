"""Array type names, and the few array helpers that every task needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def unit_rows(vectors: Floats) -> Floats:
    """Scale each vector to length one, so that dot products are cosines. Zero stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def bounds_of(lengths: Ints) -> Ints:
    """Where consecutive runs of these lengths start, followed by where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for every pair, joined."""
    bounds = bounds_of(lengths)
    joined: Ints = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
    return joined
