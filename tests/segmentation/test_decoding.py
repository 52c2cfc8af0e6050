import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from textseam.segmentation.causal import CausalRule
from textseam.segmentation.decoding import decode, major_cuts


def test_a_change_that_is_spread_over_several_gaps_is_cut_once_at_its_peak():
    probabilities = np.full(200, 0.001)
    probabilities[98:103] = [0.15, 0.2, 0.3, 0.2, 0.1]
    assert np.flatnonzero(decode(probabilities).cuts).tolist() == [100]


@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_certain_gaps_are_followed_exactly(cuts):
    assert decode(np.where(cuts, 0.999, 0.001)).cuts.tolist() == cuts


@given(st.lists(st.tuples(st.floats(0.001, 0.999), st.floats(0.001, 0.999)), min_size=1, max_size=60))
def test_major_cuts_are_about_half_of_the_usual_ones(gaps):
    probabilities, major_shares = np.array(gaps).T
    usual = decode(probabilities)
    cuts, count = major_cuts(usual, probabilities * major_shares).cuts, usual.cuts.sum()
    assert not (cuts & ~usual.cuts).any()
    assert count // 3 <= cuts.sum() <= count // 2 + 1
    assert cuts.sum() < count or count < 2


def test_a_major_change_is_kept_before_a_surer_minor_one():
    probabilities, major = np.full((2, 49), 0.001)
    probabilities[9::10], major[9::10] = [0.99, 0.9, 0.99, 0.9], [0.1, 0.85, 0.1, 0.85]
    assert np.flatnonzero(major_cuts(decode(probabilities), major).cuts).tolist() == [19, 39]


def test_a_cut_raises_the_bar_for_a_while():
    scores = np.array([0.1, 0.1, 0.1, 0.8, 0.9, 0.1, 0.1, 0.8])
    assert np.flatnonzero(CausalRule(0.7).cuts(scores)).tolist() == [3, 4, 7]
    assert np.flatnonzero(CausalRule(0.7, 0.5).cuts(scores)).tolist() == [3, 7]
