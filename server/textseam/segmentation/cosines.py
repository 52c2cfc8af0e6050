"""Cosines between sentence vectors, dense or sparse: the two on-line baselines, and C99's input."""

from typing import TypeAlias

import numpy as np
from scipy import sparse

from textseam.arrays import Floats

Vectors: TypeAlias = Floats | sparse.csr_array


def block_distances(vectors: Vectors) -> Floats:
    """For each gap, one minus the cosine of the two sentences before it and the two after."""
    count = vectors.shape[0]
    pairs = sparse.diags_array([1.0, 1.0], offsets=[0, -1], shape=(count + 1, count), dtype=np.float32) @ vectors
    before, after = pairs[: count - 1], pairs[2:]
    squares = (pairs * pairs).sum(1)
    distances: Floats = 1 - (before * after).sum(1) / np.sqrt(squares[: count - 1] * squares[2:]).clip(1e-9)
    return distances


def cosine_matrix(vectors: Vectors) -> Floats:
    products = vectors @ vectors.T
    dense = products if isinstance(products, np.ndarray) else products.toarray()
    norms = np.sqrt(dense.diagonal()).clip(1e-9)
    cosines: Floats = dense / np.outer(norms, norms)
    return cosines
