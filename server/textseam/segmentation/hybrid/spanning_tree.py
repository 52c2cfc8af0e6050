"""The best dependency tree under given arc scores, by the algorithm of Chu, Liu and Edmonds."""

import numpy as np

from textseam.arrays import Floats, Ints

_ROOT_PENALTY = 1e6


def best_heads(scores: Floats) -> Ints:
    """`scores[word, head]`, where node 0 is the root. Gives the head of words 1 to n; just one of them has head 0."""
    scores = scores.astype(np.float64)
    np.fill_diagonal(scores, -np.inf)
    heads = _arborescence(scores)[1:]
    if np.count_nonzero(heads == 0) > 1:
        scores[:, 0] -= _ROOT_PENALTY  # every tree pays for one root, and none can afford a second
        heads = _arborescence(scores)[1:]
    return heads


def _arborescence(scores: Floats) -> Ints:
    heads: Ints = scores.argmax(axis=1)
    heads[0] = 0
    cycle = _cycle(heads.tolist())
    if not cycle:
        return heads
    # Solve the graph in which the cycle is one node, the last, then open the cycle where that node got its head.
    inside = np.array(cycle)
    outside = np.delete(np.arange(len(heads)), inside)
    gains = scores[inside][:, outside] - scores[inside, heads[inside]][:, None]
    offers = scores[outside][:, inside]
    contracted = np.full((len(outside) + 1, len(outside) + 1), -np.inf)
    contracted[:-1, :-1] = scores[outside][:, outside]
    contracted[-1, :-1] = gains.max(axis=0)
    contracted[:-1, -1] = offers.max(axis=1)
    solved = _arborescence(contracted)
    heads[outside] = np.where(
        solved[:-1] == len(outside), inside[offers.argmax(axis=1)], outside.take(solved[:-1], mode="clip")
    )
    heads[inside[gains[:, solved[-1]].argmax()]] = outside[solved[-1]]
    return heads


def _cycle(heads: list[int]) -> list[int]:
    reached_from = [0] * len(heads)
    for first in range(1, len(heads)):
        path, node = [], first
        while node and not reached_from[node]:
            reached_from[node] = first
            path.append(node)
            node = heads[node]
        if reached_from[node] == first:
            return path[path.index(node) :]
    return []
