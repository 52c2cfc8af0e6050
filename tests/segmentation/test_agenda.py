from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.segmentation.texts import BANKS, BEES, FOOTBALL, from_sentences
from textseam.segmentation.agenda import agenda_probabilities, weigh_divisions
from textseam.segmentation.decoding import decode
from textseam.segmentation.segmenter import segment
from textseam.segmentation.tagger import BOUNDARY_TAGGER
from textseam.segmentation.turn_taking import odds_factors
from textseam.segmentation.types import SegmentOptions


def agenda(models, turns, speakers, by_tagger):
    weights = models.repository[BOUNDARY_TAGGER].settings["agenda"]
    return agenda_probabilities(models.tokenizer.encode(turns), speakers, by_tagger, models.word_vectors, weights)


def test_forward_backward_equals_summing_every_division():
    scores, wanted = np.random.default_rng(0).normal(size=(6, 6)), np.zeros((6, 6))
    for count in range(5):
        for inner in combinations(range(1, 5), count):
            items = tuple(np.array(list(pairwise([0, *inner, 5]))).T)
            wanted[items] += np.exp(scores[items].sum())
    shares, log_weight = weigh_divisions(scores)
    np.testing.assert_allclose(shares, wanted / wanted[0].sum())
    assert log_weight == pytest.approx(np.log(wanted[0].sum()))


def test_vocabulary_places_items_when_the_tagger_has_no_opinion(models):
    turns = [sentence for topic in (BEES, BANKS, FOOTBALL) for sentence in topic * 10]
    probabilities = agenda(models, turns, np.arange(180) % 2, np.full(179, 2.5 / 180))
    np.testing.assert_allclose(np.flatnonzero(decode(probabilities).cuts) + 1, [60, 120], atol=4)


def test_a_change_of_speakers_speaks_for_a_new_item(models):
    turns, index = BEES * 30, np.arange(180)
    probabilities = agenda(models, turns, index % 2 + 2 * (index >= 70), np.full(179, 2.5 / 180))
    assert abs(probabilities.argmax() + 1 - 70) <= 2


def test_an_item_starts_where_the_chair_puts_a_question(models):
    speakers = np.array([speaker for guest in (1, 2, 3, 4) for speaker in [0] * 2 + [guest] * 46])
    probabilities = agenda(models, BEES * 32, speakers, np.full(191, 3 / 191))
    assert sorted(np.argsort(-probabilities)[:3] + 1) == [48, 96, 144]


def test_one_speaker_gives_no_cue():
    assert (odds_factors(np.arange(0, 510, 10), np.zeros(50, int)) == 1).all()


@given(st.lists(st.sampled_from(["", "Yes.", *BEES, " ".join(BANKS * 20)]), min_size=2, max_size=30), st.integers(1, 9))
def test_any_conversation_gets_a_probability_for_each_gap(models, turns, speaker_count):
    turns = [*BANKS, *turns]
    probabilities = agenda(models, turns, np.arange(len(turns)) % speaker_count, np.full(len(turns) - 1, 0.05))
    assert probabilities.shape == (len(turns) - 1,)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()


def test_two_long_speeches_are_a_conversation_too(models):
    speeches = [" ".join(BEES * 20), " ".join(BANKS * 20)]
    found = segment(from_sentences(models, speeches, ["Ann", "Bo"]), SegmentOptions())
    assert sum(part.sentence_count for part in found.segments) == 2


def test_a_long_talk_stays_whole_when_the_tagger_hears_no_change(models):
    turns = [str(turn) for turn in np.random.default_rng(0).choice(BEES, 300)]
    assert not decode(agenda(models, turns, np.arange(300) % 2, np.full(299, 0.0005))).cuts.any()
