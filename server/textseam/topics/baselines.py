"""The two methods that the others are measured against."""

import numpy as np

from textseam.arrays import Floats
from textseam.inference.call import current_call

DAMPING = 0.85
GRAPH_SENTENCES = 500


def lead_scores(count: int) -> Floats:
    return 1 - np.arange(count) / count


def textrank_scores(vectors: Floats) -> Floats:
    """PageRank over the cosines of unit vectors. A long text is ranked in even blocks, which keeps this linear."""
    return np.concatenate([_pagerank(block) for block in np.array_split(vectors, -(-len(vectors) // GRAPH_SENTENCES))])


def _pagerank(vectors: Floats) -> Floats:
    current_call().check()
    edges = (vectors @ vectors.T).clip(min=0).astype(np.float64)
    np.fill_diagonal(edges, 0)
    steps = edges / edges.sum(0).clip(min=1e-9)
    return np.linalg.solve(np.eye(len(edges)) - DAMPING * steps, np.full(len(edges), 1 - DAMPING))
