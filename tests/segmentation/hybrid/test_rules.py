import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textseam.segmentation.hybrid.rules import decide
from textseam.segmentation.types import HybridOptions, HybridRule

PAPER = HybridOptions(rule=HybridRule.PAPER)
separations = st.lists(st.integers(0, 64).map(lambda step: step / 64), max_size=20)


def cuts(separation, options):
    return np.flatnonzero(decide(np.array(separation, float), options)[0]).tolist()


@given(separations)
def test_the_papers_rule_is_literal(separation):
    def stands_out(gap):
        around = separation[max(0, gap - 2) : gap] + separation[gap + 1 : gap + 3]
        return around and separation[gap] - statistics.mean(around) > 0.7 * statistics.pstdev(around) + 1e-9

    assert cuts(separation, PAPER) == list(filter(stands_out, range(len(separation))))


@given(separations)
def test_the_default_keeps_some_of_the_papers_cuts_and_never_two_together(separation):
    kept = cuts(separation, HybridOptions())
    assert set(kept) <= set(cuts(separation, PAPER)) - {0, len(separation) - 1}
    assert all(np.diff(kept) > 2)


@pytest.mark.parametrize("rule", HybridRule)
def test_zero_deviation(rule):
    options = HybridOptions(rule=rule)
    assert cuts([0.1 + 0.2, 0.3, 0.3, 0.1 + 0.2, 0.3, 0.3], options) == cuts([1.0] * 6, options) == []
    assert cuts([0.7, 0.7, 0.7, 0.98, 0.7, 0.7, 0.7], options) == [3]


def test_a_ripple_among_similar_sentences_is_cut_only_by_the_papers_rule():
    ripple = [0.5, 0.5, 0.5, 0.55, 0.5, 0.5, 0.5]
    assert (cuts(ripple, PAPER), cuts(ripple, HybridOptions())) == ([3], [])
