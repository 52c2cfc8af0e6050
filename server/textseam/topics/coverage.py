"""Choosing the set of sentences that is expected to match a summary best.

Given the chance that a summary uses each term once, twice and so on, a set's expected ROUGE-1 is
`2 matches / (set length + summary length)`. A sentence raises that ratio just when its new matches
exceed half the ratio times its length, so length has a price and the set can be grown greedily.
"""

from dataclasses import dataclass

import numpy as np

from textseam.arrays import Array, Floats, Ints, bounds_of
from textseam.inference.call import current_call
from textseam.topics.choice import Pick, Room, Shares, best_first, total
from textseam.topics.terms import TermCounts

NEAR_REPEAT = 0.7
"""A sentence repeats the chosen ones when they hold this much of its terms, weighted by rarity."""
_SUMMARY_IN_TEXT = 0.75
_PRICING_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Forecast:
    """A summary has a term at least k times with probability `once * again ** (k - 1)`."""

    counts: TermCounts
    once: Floats
    again: Floats

    def matches(self, used: Array | None = None) -> Floats:
        """What each sentence is expected to add to a set that has each term `used` times."""
        terms = self.counts.cell_terms
        left = self.once if used is None else self.once * self.again**used
        return self.counts.by_sentence(_series(left[terms], self.again[terms], self.counts.cell_counts))

    @property
    def summary_length(self) -> float:
        in_text = _series(self.once, self.again, self.counts.by_term(self.counts.cell_counts)).sum()
        return max(float(in_text) / _SUMMARY_IN_TEXT, 1.0)

    def length_price(self, count: int) -> float:
        """Half the ROUGE-1 of the best `count` sentences, found by Dinkelbach's iteration."""
        counts, matches, summary_length, price = self.counts, self.matches(), self.summary_length, 0.0
        for _ in range(_PRICING_ROUNDS):
            chosen = np.zeros(len(matches), bool)
            chosen[np.argsort(price * counts.sentence_lengths - matches)[:count]] = True
            used = counts.by_term(counts.cell_counts * chosen[counts.cell_sentences])
            price = float(_series(self.once, self.again, used).sum() / (used.sum() + summary_length))
        return price


def choose_set(forecast: Forecast, shares: Shares, rarity: Floats, characters: Ints, room: Room) -> list[Pick]:
    """Grow a set by `shares`, which are in expected matches, less what the set has already covered.

    Scores are refreshed after each of the first picks and then at growing intervals, which keeps a
    choice of thousands of sentences near linear.
    """
    counts, alone, scores = forecast.counts, forecast.matches(), total(shares)
    weights = rarity[counts.cell_terms] + 0.01
    weights /= counts.by_sentence(weights)[counts.cell_sentences]
    by_sentence = np.argsort(counts.cell_sentences, kind="stable")
    cell_bounds = bounds_of(np.bincount(counts.cell_sentences, minlength=len(scores)))
    last_resort = np.ptp(scores) + alone.max() + 1
    used, is_open = np.zeros(len(counts.vocabulary)), np.ones(len(scores), bool)
    picks: list[Pick] = []

    while room.sentences >= 1:
        current_call().check()
        repeats = counts.by_sentence(weights * (used > 0)[counts.cell_terms]) >= NEAR_REPEAT
        is_open &= characters <= room.characters
        if room.characters < np.inf:  # a budget need not be filled
            is_open &= ~repeats
        if not is_open.any():
            break
        redundancy = forecast.matches(used) - alone - last_resort * repeats
        wanted = len(picks) + max(1, len(picks) // 4)
        for position in best_first(np.where(is_open, scores + redundancy, -np.inf))[: is_open.sum()]:
            cells = by_sentence[cell_bounds[position] : cell_bounds[position + 1]]
            terms = counts.cell_terms[cells]
            # The margin is for rounding: what is passed over here must count as a repeat at the next refresh.
            if not repeats[position] and weights[cells] @ (used[terms] > 0) >= NEAR_REPEAT + 1e-6:
                continue
            if room.take(characters[position]):
                picks.append(Pick.at(position, {**shares, "redundancy": redundancy}))
                used[terms] += counts.cell_counts[cells]
                is_open[position] = False
            if len(picks) == wanted or room.sentences < 1:
                break
    return picks


def _series(first: Floats, ratio: Floats, length: Array) -> Floats:
    summed: Floats = first * (1 - ratio**length) / (1 - ratio)
    return summed
