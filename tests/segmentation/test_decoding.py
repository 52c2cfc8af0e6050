from itertools import combinations, pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.segmentation.texts import BANKS, BEES, FOOTBALL
from textseam.segmentation.agenda import agenda_probabilities, start_shares
from textseam.segmentation.causal import CausalRule
from textseam.segmentation.decoding import decode


def test_a_change_that_is_spread_over_several_gaps_is_cut_once_at_its_peak():
    probabilities = np.full(200, 0.001)
    probabilities[98:103] = [0.15, 0.2, 0.3, 0.2, 0.1]
    assert np.flatnonzero(decode(probabilities).cuts).tolist() == [100]


@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_certain_gaps_are_followed_exactly(cuts):
    assert decode(np.where(cuts, 0.999, 0.001)).cuts.tolist() == cuts


def test_forward_backward_equals_summing_every_division():
    scores = np.random.default_rng(0).normal(size=(6, 6))
    weights = {
        inner: np.exp(sum(scores[a, b] for a, b in pairwise([0, *inner, 5])))
        for count in range(5)
        for inner in combinations(range(1, 5), count)
    }
    wanted = [sum(weight for inner, weight in weights.items() if cell in inner) for cell in range(5)]
    np.testing.assert_allclose(start_shares(scores), np.array(wanted) / sum(weights.values()))


def test_vocabulary_places_agenda_items_when_the_tagger_has_no_opinion(models):
    turns = [sentence for topic in (BEES, BANKS, FOOTBALL) for sentence in topic * 10]
    flat = np.full(len(turns) - 1, 2.5 / len(turns))
    probabilities = agenda_probabilities(models.tokenizer.encode(turns), models.word_vectors, flat)
    np.testing.assert_allclose(np.flatnonzero(decode(probabilities).cuts) + 1, [60, 120], atol=4)


def test_a_cut_raises_the_bar_for_a_while():
    scores = np.array([0.1, 0.1, 0.1, 0.8, 0.9, 0.1, 0.1, 0.8])
    assert np.flatnonzero(CausalRule(0.7).cuts(scores)).tolist() == [3, 4, 7]
    assert np.flatnonzero(CausalRule(0.7, 0.5).cuts(scores)).tolist() == [3, 7]
