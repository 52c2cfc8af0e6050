"""What speaks for an agenda item: its words and speakers hang together, its length is usual, it starts on a cue."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from textseam.arrays import Floats, Ints, unit_rows
from textseam.inference.tokens import Tokens
from textseam.inference.word_vectors import WordVectors
from textseam.segmentation.cohesion import box_sums, term_cosines
from textseam.segmentation.turn_taking import odds_factors

# A meeting has about as many items whatever its length, so the unit of length grows with it, up to a point.
_CELLS, _LARGEST_CELL_TOKENS, _USUAL_ITEM_CELLS = 96, 300, 16
_LENGTH_DISCOUNTS = (3, 25)
_BLOCKS = (2, 5, 10)
_PRIOR_WORDS = 600


@dataclass(frozen=True)
class Evidence:
    of_items: Floats
    """Features for each first cell and end."""
    of_starts: Floats
    """Features for each first cell."""

    def scores(self, weights: Floats) -> Floats:
        split = self.of_items.shape[2]
        scores: Floats = self.of_items @ weights[:split] + (self.of_starts @ weights[split:])[:, None]
        return scores

    def total(self, item_shares: Floats) -> Floats:
        """The features of all items, each counted by its share."""
        return np.append(np.tensordot(item_shares, self.of_items), item_shares.sum(1) @ self.of_starts)


def sureness(probabilities: Floats) -> float:
    return float(np.square(probabilities).sum() / (probabilities.sum() + 1e-9))


class Cells:
    """A conversation in runs of sentences of about equal length. The sentences of a cell share one possible cut."""

    def __init__(self, tokens: Tokens, speakers: Ints, by_tagger: Floats) -> None:
        self._size = min(len(tokens.ids) / _CELLS, _LARGEST_CELL_TOKENS)
        middles = (tokens.bounds[:-1] + tokens.bounds[1:]) / 2
        self.cell_of = np.unique(middles // self._size, return_inverse=True)[1]
        self._tokens = Tokens(tokens.ids, tokens.bounds[np.searchsorted(self.cell_of, np.arange(len(self) + 1))])
        self._talk = sparse.csr_array((tokens.lengths.astype(np.float32), (self.cell_of, speakers)))
        chances = by_tagger.clip(1e-5, 0.99)
        odds = chances / (1 - chances)
        raised = odds * odds_factors(tokens.bounds, speakers)
        self._odds = np.append(1e-5, raised * (odds.sum() / raised.sum()))
        self.cues: Floats = self._odds / (1 + self._odds)
        """For each sentence, the chance of a start by the tagger and by who takes the floor."""
        self._cell_odds = np.bincount(self.cell_of, self._odds)

    def __len__(self) -> int:
        return int(self.cell_of[-1]) + 1

    def spread(self, shares: Floats) -> Floats:
        """From a probability for each cell to one for each gap, by the cues' odds inside the cell."""
        probabilities: Floats = ((shares / self._cell_odds)[self.cell_of] * self._odds)[1:].clip(0, 1)
        return probabilities

    def evidence(self, window: Ints, word_vectors: WordVectors) -> Evidence:
        tokens = self._tokens.take(window)
        edges = tokens.bounds / self._size
        lengths = np.abs(edges - edges[:, None]).clip(0.05)
        counts, vocabulary = tokens.counts()
        of_items, of_starts = [_repetition(counts)], []
        for similarities in (_by_words(counts, word_vectors.lookup(vocabulary)), _by_speakers(self._talk[window])):
            table = _summed_areas(similarities, np.diff(edges))
            inside = table.diagonal() + table.diagonal()[:, None] - 2 * table
            of_items += [inside / (lengths + discount) for discount in _LENGTH_DISCOUNTS]
            of_starts += [_across(table, block) for block in _BLOCKS]

        # The first and last items are often short: a greeting, a farewell.
        index, relative = np.arange(len(edges)), np.log(lengths / _USUAL_ITEM_CELLS)
        for where in (1, (index == 0)[:, None], index == len(window)):
            of_items += [where * relative, where * relative**2 / 2]

        chances = self.cues[slice(*np.searchsorted(self.cell_of, [window[0], window[-1] + 1]))]
        cue = np.append(np.log(self._cell_odds[window] / self._cell_odds[window].mean()), 0)
        sure, expected = 5 * sureness(chances) - 1, np.log(chances.sum() * _USUAL_ITEM_CELLS / edges[-1])
        of_starts += [cue, cue.clip(0), cue * sure, cue.clip(0) * sure]
        of_starts += [np.full(len(edges), value) for value in (1, sure, expected, np.log(self._size / 150))]
        return Evidence(np.stack(of_items, 2, dtype=np.float32), np.column_stack(of_starts) * (index > 0)[:, None])


def _repetition(counts: sparse.csr_array) -> Floats:
    """For each first cell and end: how much likelier its words are if a word, once used, tends to come again.

    This is a Dirichlet-multinomial's log likelihood, over that of the whole conversation's vocabulary.
    """
    cell_count, spread = counts.shape[0], np.bincount(counts.indices)
    used = sparse.csr_array(counts[:, np.flatnonzero(spread > 1)] > 0)
    so_far = np.pad(used.toarray().cumsum(0, np.float32), ((1, 0), (0, 0)))
    prior, totals = _PRIOR_WORDS * so_far[-1] / max(1, used.nnz), used.indptr
    gains = np.zeros((cell_count + 1, cell_count + 1))
    for cell, words in enumerate(np.split(used.indices, totals[1:-1])):
        earlier = so_far[cell, words] - so_far[:cell, words]
        gains[:cell, cell + 1] = np.log1p(earlier / prior[words]).sum(1)
    sizes = np.abs(totals - totals[:, None])
    dilution = gammaln(_PRIOR_WORDS + sizes) - gammaln(_PRIOR_WORDS) - sizes * np.log(_PRIOR_WORDS)
    scores: Floats = (gains.cumsum(1) - dilution) / 30
    return scores


def _by_words(counts: sparse.csr_array, vectors: Floats) -> Floats:
    units = unit_rows(counts @ vectors)
    units = unit_rows(units - units.mean(0))
    similarities: Floats = units @ units.T + 3 * term_cosines(counts, np.linalg.norm(vectors, axis=1))
    return similarities


def _by_speakers(talk: sparse.csr_array) -> Floats:
    """How alike two cells' shares of the floor are, beyond what all cells have in common."""
    roots = (talk / talk.sum(1).clip(1)[:, None]).sqrt()
    products = (roots @ roots.T).toarray()
    similarities: Floats = products - products.mean(0) - products.mean(1)[:, None]
    return similarities


def _summed_areas(similarities: Floats, sizes: Floats) -> Floats:
    others = ~np.eye(len(sizes), dtype=bool)
    weighed = (similarities - similarities[others].mean()) * np.sqrt(np.outer(sizes, sizes)) * others
    return np.pad(weighed.cumsum(0).cumsum(1), ((1, 0), (1, 0)))


def _across(table: Floats, block: int) -> Floats:
    """The mean similarity between the cells just before each edge and those just after."""
    edge = np.arange(len(table))
    low, high = (edge - block).clip(0), (edge + block).clip(0, edge[-1])
    means: Floats = 5 * box_sums(table, low, edge, edge, high) / ((edge - low) * (high - edge) + 1)
    return means
