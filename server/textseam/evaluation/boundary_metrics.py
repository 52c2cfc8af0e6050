"""Pk, WindowDiff and boundary F1. A segmentation is a flag for each gap between sentences."""

from collections.abc import Iterable, Sequence

import numpy as np

from textseam.arrays import Bools, Ints, bounds_of


def gaps_of(starts: Sequence[int], sentence_count: int) -> Bools:
    return np.isin(np.arange(1, sentence_count), starts)


def _cuts_in_windows(gold: Bools, found: Bools) -> tuple[Ints, Ints]:
    window = min(len(gold), max(2, round((len(gold) + 1) / (int(gold.sum()) + 1) / 2)))
    gold_so_far, found_so_far = bounds_of(gold.astype(int)), bounds_of(found.astype(int))
    last = len(gold) + 1 - window
    return gold_so_far[window:] - gold_so_far[:last], found_so_far[window:] - found_so_far[:last]


def pk(gold: Bools, found: Bools) -> float:
    """The percentage of windows whose two ends are wrongly put in one segment, or wrongly apart."""
    in_gold, in_found = _cuts_in_windows(gold, found)
    return 100 * float(np.mean((in_gold > 0) != (in_found > 0)))


def window_diff(gold: Bools, found: Bools) -> float:
    """The percentage of windows with the wrong number of cuts."""
    in_gold, in_found = _cuts_in_windows(gold, found)
    return 100 * float(np.mean(in_gold != in_found))


def boundary_f1(pairs: Iterable[tuple[Bools, Bools]]) -> float:
    """Exact matches of gold and found cuts, counted over all documents."""
    counts = np.sum([[(gold & found).sum(), gold.sum() + found.sum()] for gold, found in pairs], axis=0)
    return float(2 * counts[0] / counts[1]) if counts[1] else 1.0
