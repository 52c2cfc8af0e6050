from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textseam.segmentation.search import Lattice, best_path, extreme_paths, path_with_count


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(1, 5), st.integers(-2, 2)), min_size=1, max_size=9),
    st.integers(1, 6),
    st.integers(0, 12),
)
def test_the_search_equals_trying_every_path(steps, shortest, slack):
    offsets = np.cumsum([0, *(length for length, _ in steps)])
    gains = np.array([0, *(gain for _, gain in steps)], float)
    earliest = np.searchsorted(offsets, offsets - shortest - slack)
    lattice = Lattice(gains, earliest, np.searchsorted(offsets, offsets - shortest, "right") - 1)

    def allowed(path):
        return all(shortest <= offsets[b] - offsets[a] <= shortest + slack for a, b in pairwise(path))

    best_by_count = {}
    for count in range(1, len(steps) + 1):
        paths = ([0, *inner, len(steps)] for inner in combinations(range(1, len(steps)), count - 1))
        if totals := [gains[path].sum() for path in paths if allowed(path)]:
            best_by_count[count] = max(totals)

    if not best_by_count:
        assert best_path(lattice) is None
        return
    assert gains[best_path(lattice)].sum() == max(best_by_count.values())
    fewest, most = extreme_paths(lattice)
    assert list(best_by_count) == list(range(len(fewest) - 1, len(most)))
    for count, total in best_by_count.items():
        path = path_with_count(lattice, count, fewest, most)
        assert (len(path) - 1, allowed(path)) == (count, True)
        assert gains[path].sum() == pytest.approx(total)
