"""C99 (Choi 2000): rank a similarity matrix locally, then split it to maximise the rank density inside segments."""

from collections.abc import Callable

import numpy as np

from textseam.arrays import Bools, Floats, Ints
from textseam.inference.call import current_call

WINDOW = 112
_SMOOTHING = np.array([1, 2, 4, 8, 4, 2, 1])

Similarities = Callable[[int, int], Floats]
"""The similarity matrix of the sentences from a first one up to an end. NaN stands for not measured."""


def c99(count: int, similarities: Similarities, mask: int, deviations: float) -> tuple[Bools, Floats]:
    """For each gap: whether it is cut, and its split's gain in standard deviations above the stopping point.

    A long document is read in windows. Each starts at a cut of the one before, so cost stays linear.
    """
    cuts, margins = np.zeros(count - 1, bool), np.zeros(count - 1)
    first = 0
    while True:
        current_call().check()
        end = min(count, first + WINDOW)
        order, densities = divide(rank_matrix(similarities(first, end), mask))
        kept, window_margins = stopping_point(densities, deviations)
        cuts[first : end - 1] = False
        cuts[first + order[:kept] - 1] = True
        margins[first + order - 1] = window_margins
        if end == count:
            return cuts, margins
        # Cuts near the window's end lack their right context, so the next window judges them again.
        settled = [cut for cut in order[:kept].tolist() if WINDOW // 3 <= cut <= WINDOW * 7 // 8]
        first += max(settled, default=WINDOW * 3 // 4)


def rank_matrix(similarities: Floats, mask: int) -> Floats:
    """Each cell becomes the share of its neighbours in a `mask` by `mask` square that are lower.

    A cell that was not measured is nobody's neighbour, and gets the middle rank.
    """
    count = len(similarities)
    reach = min(mask // 2, count - 1)
    side, known = 2 * reach + 1, ~np.isnan(similarities)
    padded = np.pad(similarities, reach, constant_values=np.inf)
    lower = np.zeros((count, count), np.int16)
    for row in range(side):
        for column in range(side):
            lower += padded[row : row + count, column : column + count] < similarities
    in_reach = np.tri(count, k=reach) - np.tri(count, k=-reach - 1)
    neighbours = in_reach @ known @ in_reach - 1
    return np.where(known, lower / neighbours.clip(1), 0.5)


def divide(ranks: Floats) -> tuple[Ints, Floats]:
    """Split greedily to the end. Gives the sentence that each split starts, and the density before and after each."""
    count = len(ranks)
    table = np.zeros((count + 1, count + 1))
    table[1:, 1:] = ranks.cumsum(0).cumsum(1)
    corners = table.diagonal()
    square = corners + corners[:, None] - table - table.T

    at = np.arange(1, count)
    start, end = np.zeros(count - 1, int), np.full(count - 1, count)
    total, area = square[0, count], count * count
    order, densities = [], [total / area]
    for _ in range(count - 1):
        totals = total - square[start, end] + square[start, at] + square[at, end]
        areas = area - 2 * (at - start) * (end - at)
        best = int(np.argmax(np.where(start < at, totals / areas, -1).round(12)))
        total, area = totals[best], areas[best]
        low, high = start[best], end[best]
        end[low:best], start[best : high - 1] = best + 1, best + 1
        order.append(best + 1)
        densities.append(total / area)
    return np.array(order), np.array(densities)


def stopping_point(densities: Floats, deviations: float) -> tuple[int, Floats]:
    """How many splits to keep: those before the smoothed gain falls under its mean plus some deviations."""
    gains, side = np.diff(densities), len(_SMOOTHING) // 2
    middle = slice(side, side + len(gains))
    smoothed = np.convolve(gains, _SMOOTHING)[middle] / np.convolve(np.ones(len(gains)), _SMOOTHING)[middle]
    margins = (smoothed - smoothed.mean()) / max(smoothed.std(), 1e-9) - deviations
    # The gain may rise over the first splits, so the fall is sought from its peak on.
    peak = int(margins.argmax())
    fallen = np.flatnonzero(margins[peak:] <= 0)
    kept = 0 if margins[peak] <= 0 else peak + int(fallen[0]) if len(fallen) else len(gains)
    margins[:peak] = margins[peak]
    return kept, np.minimum.accumulate(margins) - 1e-6 * np.arange(len(gains))
