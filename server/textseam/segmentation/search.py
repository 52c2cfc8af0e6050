"""The best set of cuts under size limits and an exact count, in about linear time."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from textseam.arrays import Floats, Ints
from textseam.inference.call import current_call


@dataclass(frozen=True)
class Lattice:
    """Places where a cut may go. The first is the text's start and the last its end."""

    gains: Floats
    earliest: Ints
    latest: Ints
    """A segment that ends at place j may start at places `earliest[j]` to `latest[j]`. Both never fall."""


def best_path(lattice: Lattice, price: float = 0.0) -> Ints | None:
    """The places, both ends included, that earn the most when each cut costs `price`. None if no path exists."""
    current_call().check()
    gains = (lattice.gains - price).tolist()
    earned, previous = [0.0] * len(gains), [-1] * len(gains)
    leaders: deque[int] = deque()  # reachable starts, in falling order of what they have earned
    entered = 0
    for place, (earliest, latest) in enumerate(zip(lattice.earliest.tolist(), lattice.latest.tolist(), strict=True)):
        while entered <= latest:
            if entered == 0 or previous[entered] >= 0:
                while leaders and earned[leaders[-1]] <= earned[entered]:
                    leaders.pop()
                leaders.append(entered)
            entered += 1
        while leaders and leaders[0] < earliest:
            leaders.popleft()
        if leaders:
            previous[place] = leaders[0]
            earned[place] = earned[leaders[0]] + gains[place]
    if previous[-1] < 0:
        return None
    path = [len(gains) - 1]
    while path[-1]:
        path.append(previous[path[-1]])
    return np.array(path[::-1])


def extreme_paths(lattice: Lattice) -> tuple[Ints, Ints] | None:
    """The best paths with the fewest segments and with the most. Every count between them can be had."""
    prohibitive = 2 * float(np.abs(lattice.gains).sum()) + 1
    fewest, most = best_path(lattice, prohibitive), best_path(lattice, -prohibitive)
    return None if fewest is None or most is None else (fewest, most)


def path_with_count(lattice: Lattice, count: int, fewer: Ints, more: Ints) -> Ints:
    """The best path of `count` segments, given best paths with no more and with no fewer.

    The best total is concave in the count, so some price a cut makes that count the best one. Searching for
    the price takes a few linear passes, where a table over counts would take quadratic time.
    """
    while len(fewer) - 1 < count < len(more) - 1:
        price = (lattice.gains[more].sum() - lattice.gains[fewer].sum()) / (len(more) - len(fewer))
        between = best_path(lattice, float(price))
        if between is None or not len(fewer) < len(between) < len(more):
            return _crossed(fewer, more, count)
        fewer, more = (between, more) if len(between) - 1 <= count else (fewer, between)
    return fewer if len(fewer) - 1 == count else more


def _crossed(fewer: Ints, more: Ints, count: int) -> Ints:
    """Two paths tie. Where a segment of one lies inside a segment of the other, we can change over."""
    ahead = count - (len(fewer) - 1)
    alongside = more[ahead : ahead + len(fewer)]
    at = int(np.flatnonzero((fewer[:-1] <= alongside[:-1]) & (alongside[1:] <= fewer[1:]))[0])
    return np.concatenate([more[: at + ahead + 1], fewer[at + 1 :]])
