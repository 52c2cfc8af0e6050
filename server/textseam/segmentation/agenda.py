"""Long conversations: where an agenda item ends, judged from the vocabulary of whole stretches.

The tagger hears how an item is opened, but outside the meetings that it was trained on it misjudges how many
there are. Here every way of dividing the talk is weighed by how well each item's words hang together, how likely
its length is, and the tagger's opinion of its start. A gap's probability is its share of all that weight.
"""

import numpy as np
from scipy.special import logsumexp

from textseam.arrays import Floats, Ints, unit_rows
from textseam.inference.call import current_call
from textseam.inference.tokens import Tokens
from textseam.inference.word_vectors import WordVectors
from textseam.segmentation.cohesion import term_cosines
from textseam.segmentation.windows import windows

LONG_CONVERSATION_TOKENS = 2500
_CELL_TOKENS = 70
# Chosen on the dev splits of ami, icsi, committee and vcsum, and the training splits of icsi and committee.
_COHESION_WEIGHT, _TAGGER_WEIGHT, _LOG_LENGTH_SPREAD = 1.2, 0.7, 1.0
_USUAL_CUTS, _TOKENS_A_FURTHER_CUT, _SHARE_OF_CUTS_KEPT = 7, 4000, 0.95
_BEYOND_DOUBT, _SURENESS_FROM_DOUBT_TO_TRUST = 0.9, (0.42, 0.55)


def agenda_probabilities(tokens: Tokens, word_vectors: WordVectors, by_tagger: Floats) -> Floats:
    """One for each gap. Sentences are grouped into cells of a few dozen tokens, which share one possible cut."""
    middles = (tokens.bounds[:-1] + tokens.bounds[1:]) // 2
    cell_of = np.unique(middles // _CELL_TOKENS, return_inverse=True)[1]
    # Where most of the tagger's probability sits on gaps that it is sure of, as in a log of short chats, it is right.
    sureness = float(np.square(by_tagger).sum() / (by_tagger.sum() + 1e-9))
    trust = float(np.interp(sureness, _SURENESS_FROM_DOUBT_TO_TRUST, [0, 1]))
    if cell_of[-1] < 2 or trust == 1:
        return by_tagger
    cells = Tokens(tokens.ids, tokens.bounds[np.searchsorted(cell_of, np.arange(cell_of[-1] + 2))])
    chances = np.append(0, by_tagger.clip(1e-5, 0.99))
    odds = chances / (1 - chances)
    cell_odds, cell_cuts = np.bincount(cell_of, odds) + 1e-9, np.bincount(cell_of, chances)
    shares = []
    for window, kept in windows(len(cells)):
        current_call().check()
        stretch = cells.take(window)
        most_cuts = max(_USUAL_CUTS, len(stretch.ids) / _TOKENS_A_FURTHER_CUT)
        expected_cuts = _SHARE_OF_CUTS_KEPT * min(float(cell_cuts[window].sum()), most_cuts)
        scores = _COHESION_WEIGHT * _cohesion(stretch, word_vectors) + _priors(
            stretch.bounds, cell_odds[window], expected_cuts
        )
        shares.append(_priced_shares(scores, expected_cuts)[kept])
    probabilities: Floats = ((np.concatenate(shares) / cell_odds)[cell_of] * odds)[1:].clip(0, 1)
    probabilities += trust * (by_tagger - probabilities)
    return np.where(by_tagger >= _BEYOND_DOUBT, np.maximum(by_tagger, probabilities), probabilities)


def _cohesion(cells: Tokens, word_vectors: WordVectors) -> Floats:
    """For each first cell and end: the similarity between the cells of that item, over its length."""
    counts, vocabulary = cells.counts()
    vectors = word_vectors.lookup(vocabulary)
    units = unit_rows(counts @ vectors)
    units = unit_rows(units - units.mean(0))
    similarities = units @ units.T + 3 * term_cosines(counts, np.linalg.norm(vectors, axis=1))
    sizes = np.sqrt(cells.lengths / _CELL_TOKENS)
    similarities = (similarities - similarities[~np.eye(len(cells), dtype=bool)].mean()) * np.outer(sizes, sizes)
    np.fill_diagonal(similarities, 0)
    table = np.pad(similarities.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    inside = table.diagonal() + table.diagonal()[:, None] - 2 * table
    scores: Floats = inside / (np.abs(cells.bounds - cells.bounds[:, None]) / _CELL_TOKENS + 8)
    return scores


def _priors(bounds: Ints, odds: Floats, expected_cuts: float) -> Floats:
    """For each first cell and end: a log-normal prior on that length, and how the tagger ranks that start."""
    lengths = np.abs(bounds - bounds[:, None]).clip(1)
    deviations = np.log(lengths * (expected_cuts + 1) / bounds[-1]) / _LOG_LENGTH_SPREAD
    by_start = _TAGGER_WEIGHT * np.log(odds)
    by_start = np.append(by_start - logsumexp(by_start) + np.log(len(odds)), 0)
    priors: Floats = by_start[:, None] - deviations**2 / 2 - np.log(lengths / _CELL_TOKENS)
    return priors


def _priced_shares(scores: Floats, expected_cuts: float) -> Floats:
    """The price of a cut is adjusted until about the expected number are made."""
    price = 1.0
    for _ in range(5):
        shares = start_shares(scores - price)
        price += 1.3 * np.log((shares.sum() + 1e-9) / expected_cuts)
    return shares


def start_shares(scores: Floats) -> Floats:
    """Forward-backward over every division: the probability that a later item starts at each cell."""
    count = len(scores) - 1
    before, after = np.zeros(count + 1), np.zeros(count + 1)
    for end in range(1, count + 1):
        first = count - end
        before[end] = _log_sum(before[:end] + scores[:end, end])
        after[first] = _log_sum(after[first + 1 :] + scores[first, first + 1 :])
    return np.append(0, np.exp(before + after - after[0])[1:-1])


def _log_sum(terms: Floats) -> float:
    """SciPy's `logsumexp` costs ten times as much on arrays this short."""
    largest = terms.max()
    return float(largest + np.log(np.exp(terms - largest).sum()))
