from itertools import pairwise

import numpy as np
import pytest

from textseam.segmentation.c99 import WINDOW, c99, divide, rank_matrix
from textseam.segmentation.cosines import block_distances, cosine_matrix


def slow_ranks(similarities, mask):
    count, reach = len(similarities), mask // 2
    ranks = np.zeros((count, count))
    for i in range(count):
        for j in range(count):
            around = similarities[max(0, i - reach) : i + reach + 1, max(0, j - reach) : j + reach + 1]
            share = (around < similarities[i, j]).sum() / max(1, (~np.isnan(around)).sum() - 1)
            ranks[i, j] = 0.5 if np.isnan(similarities[i, j]) else share
    return ranks


def slow_divide(ranks):
    def density(cuts):
        blocks = [ranks[a:b, a:b] for a, b in pairwise([0, *sorted(cuts), len(ranks)])]
        return sum(block.sum() for block in blocks) / sum(block.size for block in blocks)

    order, densities = [], [density([])]
    while free := [cut for cut in range(1, len(ranks)) if cut not in order]:
        order.append(max(free, key=lambda cut: round(density([*order, cut]), 12)))
        densities.append(density(order))
    return order, densities


def noisy_topics(lengths, seed=0):
    random = np.random.default_rng(seed)
    centres = np.repeat(random.normal(size=(len(lengths), 60)), lengths, axis=0)
    return centres + 0.6 * random.normal(size=centres.shape)


@pytest.mark.parametrize(("lengths", "mask"), [([1, 1], 11), ([3, 2], 3), ([5, 7, 4], 11), ([6, 3, 9, 5], 5)])
@pytest.mark.parametrize("band", [6, 100])
def test_the_vectorised_steps_equal_plain_ones(lengths, mask, band):
    similarities = cosine_matrix(noisy_topics(lengths))
    similarities[np.abs(np.subtract(*np.indices(similarities.shape))) > band] = np.nan
    ranks = rank_matrix(similarities, mask)
    np.testing.assert_allclose(ranks, slow_ranks(similarities, mask))
    order, densities = divide(ranks)
    slow_order, slow_densities = slow_divide(ranks)
    assert order.tolist() == slow_order
    np.testing.assert_allclose(densities, slow_densities)


def test_a_long_document_is_read_in_bounded_windows():
    lengths = [9, 12, 10, 14] * 20
    vectors, sizes = noisy_topics(lengths), []

    def similarities(first, end):
        sizes.append(end - first)
        return cosine_matrix(vectors[first:end])

    cuts, _ = c99(len(vectors), similarities, 11, 1.2)
    assert max(sizes) == WINDOW
    assert sum(sizes) < 2 * len(vectors)
    assert cuts[np.cumsum(lengths)[:-1] - 1].mean() > 0.9


def test_block_distance_compares_two_sentences_a_side():
    vectors = np.array([[1, 0], [1, 0], [0, 1], [0, 1]], np.float32)
    np.testing.assert_allclose(block_distances(vectors), [1 - 0.5**0.5, 1, 1 - 0.5**0.5], atol=1e-6)
