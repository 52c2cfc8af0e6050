"""MUC, B-cubed and CEAF-e, whose mean F1 is the CoNLL score (Pradhan et al., 2014)."""

from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from textseam.arrays import Floats

Clusters = Iterable[Collection[Hashable]]


class Score(NamedTuple):
    recall: float
    precision: float
    f1: float


class ConllScorer:
    """Sums counts over documents. A mention that is listed twice counts once, in its first cluster."""

    def __init__(self, keep_singletons: bool = False) -> None:
        self._smallest = 1 if keep_singletons else 2
        self._counts = np.zeros((3, 2, 2))
        """By metric; recall or precision; numerator or denominator."""

    def add(self, key: Clusters, response: Clusters) -> None:
        keys, responses = self._distinct(key), self._distinct(response)
        owners = {mention: index for index, cluster in enumerate(responses) for mention in cluster}
        shared = np.zeros((len(keys), len(responses)))
        for index, cluster in enumerate(keys):
            for mention in cluster & owners.keys():
                shared[index, owners[mention]] += 1
        key_sizes, response_sizes = (np.array([len(cluster) for cluster in side], float) for side in (keys, responses))
        similarity = 2 * shared / (key_sizes[:, None] + response_sizes)
        aligned = similarity[linear_sum_assignment(similarity, maximize=True)].sum()
        self._counts[:, 0] += _counts(shared, key_sizes, aligned)
        self._counts[:, 1] += _counts(shared.T, response_sizes, aligned)

    def scores(self) -> dict[str, Score]:
        ratios = self._counts[..., 0] / np.maximum(self._counts[..., 1], 1)
        return {
            name: Score(recall, precision, 2 * recall * precision / ((recall + precision) or 1))
            for name, (recall, precision) in zip(("muc", "bcub", "ceafe"), ratios.tolist(), strict=True)
        }

    def mean(self) -> Score:
        """Its `f1` is the CoNLL F1."""
        return Score(*np.mean(list(self.scores().values()), axis=0).tolist())

    def _distinct(self, clusters: Clusters) -> list[set[Hashable]]:
        seen: set[Hashable] = set()
        kept = []
        for cluster in clusters:
            own = set(cluster) - seen
            seen |= own
            if len(own) >= self._smallest:
                kept.append(own)
        return kept


def _counts(shared: Floats, sizes: Floats, aligned: float) -> list[list[float]]:
    """Each metric's recall of the clusters in the rows."""
    return [
        [float(shared.sum() - (shared > 0).sum()), float((sizes - 1).sum())],
        [float(((shared**2).sum(1) / sizes).sum()), float(sizes.sum())],
        [aligned, len(sizes)],
    ]
