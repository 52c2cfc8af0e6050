from itertools import combinations

import numpy as np
import pytest

from textseam.topics.choice import Room
from textseam.topics.coverage import Forecast, choose_set
from textseam.topics.terms import TermCounts, find_terms


def forecast_of(texts, chances, again=0.0):
    counts = TermCounts.of(find_terms(texts))
    once = np.zeros(len(counts.vocabulary))
    once[counts.term_of] = [chances[word] for text in texts for word in text.split()]
    return Forecast(counts, once, np.full(len(once), again))


def choose(forecast, count, price=0.0):
    lengths = forecast.counts.sentence_lengths
    shares = {"matches": forecast.matches(), "length": -price * lengths}
    return [pick.position for pick in choose_set(forecast, shares, np.ones(len(forecast.once)), lengths, Room(count))]


def test_each_further_use_of_a_term_is_worth_less():
    forecast = forecast_of(["a a b", "a"], {"a": 0.8, "b": 0.1}, again=0.5)
    assert forecast.matches() == pytest.approx([0.8 + 0.4 + 0.1, 0.8])
    assert forecast.matches(np.full(2, 2))[1] == pytest.approx(0.2)


def test_the_set_beats_the_two_best_sentences():
    chances = {"a": 0.9, "b": 0.3, "c": 0.2, "d": 0.6, "e": 0.1}
    assert choose(forecast_of(["a b", "a c", "d e"], chances), 2) == [0, 2]


def test_the_price_of_length_finds_the_set_with_the_best_expected_rouge():
    random = np.random.default_rng(0)
    for _ in range(20):
        texts = [" ".join(f"w{i}x{j}" for j in range(random.integers(2, 20))) for i in range(7)]
        forecast = forecast_of(texts, {word: random.random() ** 4 for text in texts for word in text.split()})
        matches, lengths = forecast.matches(), forecast.counts.sentence_lengths
        sets = np.array(list(combinations(range(7), 3)))
        best = sets[np.argmax(matches[sets].sum(1) / (lengths[sets].sum(1) + forecast.summary_length))]
        assert sorted(choose(forecast, 3, forecast.length_price(3))) == best.tolist()


def test_repeats_come_last_even_when_picks_are_made_in_batches():
    texts = [f"a{i} b{i} c{i} {last}{i}" for i in range(40) for last in "de"]
    chances = {word: 0.9 - int(word[1:]) / 50 for text in texts for word in text.split()}
    assert sorted(position // 2 for position in choose(forecast_of(texts, chances, 0.9), 40)) == list(range(40))
