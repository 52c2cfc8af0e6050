"""Reading a long sequence in overlapping windows, so that time and memory grow linearly."""

from collections.abc import Iterator

import numpy as np

from textseam.arrays import Ints
from textseam.inference.tokens import LENGTH_BUCKETS

_WINDOW, _MARGIN = LENGTH_BUCKETS[-1], 64


def windows(count: int) -> Iterator[tuple[Ints, slice]]:
    """The members of each window, and the part of it whose verdicts count. The rest is context."""
    parts = max(1, -(-(count - 2 * _MARGIN) // (_WINDOW - 2 * _MARGIN)))
    inner = [_MARGIN + (count - 2 * _MARGIN) * part // parts for part in range(1, parts)]
    for start, end in zip([0, *inner], [*inner, count], strict=True):
        first = max(0, start - _MARGIN)
        yield np.arange(first, min(count, end + _MARGIN)), slice(start - first, end - first)
