"""How the sentences around each gap hang together: the tagger's evidence that needs no familiar subject."""

from functools import partial

import numpy as np
from scipy import sparse

from textseam.arrays import Array, Bools, Floats, Ints, unit_rows
from textseam.inference.tokens import Tokens
from textseam.inference.word_vectors import WordVectors

_BLOCKS = np.array([1, 2, 3, 5, 8, 13, 24, 48])
_NEIGHBOURS = np.array([-6, -5, -4, -3, -2, -1, 1, 2])
_CONTEXTS = np.array([3, 10, 40])
_RECURRENCES = np.array([1, 2, 3, 5, 9, 17, 65])
_PER_SIMILARITY = 2 * len(_BLOCKS) + len(_NEIGHBOURS) + 2 * len(_CONTEXTS)
SPEAKER_WIDTH = _PER_SIMILARITY + 2
PARAGRAPH_WIDTH = 3
_OPENING_TOKENS = 5
COHESION_WIDTH = 3 * (_PER_SIMILARITY + 1) + 3 * (len(_RECURRENCES) + 1) + 10 + SPEAKER_WIDTH + PARAGRAPH_WIDTH


def cohesion_features(
    tokens: Tokens, word_vectors: WordVectors, mean_states: Floats, speakers: Ints | None, starts_paragraph: Bools
) -> Floats:
    """One row for each sentence of a window. Speaker columns and then paragraph columns come last."""
    counts, vocabulary = tokens.counts()
    vectors = word_vectors.lookup(vocabulary)
    weights = np.linalg.norm(vectors, axis=1)
    sums = counts @ vectors
    # Short sentences say less, so they count for less in a block.
    mass = np.minimum(1, np.sqrt(counts @ weights / 4))[:, None]
    dense = [unit_rows(_centred(unit_rows(rows))) * mass for rows in (sums, mean_states)]
    similarities = np.stack([*(rows @ rows.T for rows in dense), term_cosines(counts, weights) * mass * mass.T * 2])
    count = len(tokens)
    index = np.arange(count)
    shape = [
        tokens.lengths,
        counts @ weights,
        np.minimum(index, 30),
        np.minimum(index[::-1], 30),
        np.full(count, count),
    ]
    return np.column_stack(
        [
            _block_features(similarities),
            2 * similarities[:, 0].T,
            _recurrence_features(tokens, np.searchsorted(vocabulary, tokens.ids), weights),
            np.log1p(np.column_stack(shape)) / 3,
            index == 0,
            index == count - 1,
            _speaker_features(speakers, count),
            paragraph_features(starts_paragraph),
        ]
    ).astype(np.float32)


def paragraph_features(starts_paragraph: Bools) -> Floats:
    """A missing break says more where breaks are frequent."""
    count = len(starts_paragraph)
    density = np.sqrt(starts_paragraph[1:].sum() / count)
    opens = starts_paragraph & (np.arange(count) > 0)
    return np.column_stack([opens, ~opens * density, np.full(count, density)]).astype(np.float32)


def _centred(rows: Floats) -> Floats:
    # What all sentences share is no evidence. A short text says little about what that is.
    centred: Floats = rows - rows.sum(0) / (len(rows) + 8)
    return centred


def term_cosines(counts: sparse.csr_array, weights: Floats) -> Floats:
    spread = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = (weights * np.log((counts.shape[0] + 8) / (spread + 0.5))).astype(np.float32)
    terms = sparse.csr_array(
        (np.sqrt(counts.data) * rarity[counts.indices], counts.indices, counts.indptr), counts.shape
    )
    products = (terms @ terms.T).toarray()
    norms = np.sqrt(products.diagonal()).clip(1e-6)
    cosines: Floats = products / norms / norms[:, None]
    return cosines


def box_sums(table: Floats, top: Ints, bottom: Ints, left: Ints, right: Ints) -> Floats:
    """From a summed-area table in the last two axes."""
    sums: Floats = table[..., bottom, right] - table[..., top, right] - table[..., bottom, left] + table[..., top, left]
    return sums


def _block_features(similarities: Floats) -> Floats:
    """For each of several similarity matrices: block against block, and sentence against its surroundings."""
    kinds, count, _ = similarities.shape
    table = np.zeros((kinds, count + 1, count + 1))
    np.cumsum(similarities.cumsum(2), 1, out=table[:, 1:, 1:])
    total = partial(box_sums, table)
    gap = np.arange(count)[:, None]
    low, high = np.maximum(gap - _BLOCKS, 0), np.minimum(gap + _BLOCKS, count)
    across, before, after = total(low, gap, gap, high), total(low, gap, low, gap), total(gap, high, gap, high)
    cosines = across / np.sqrt(np.maximum(before, 0.05) * np.maximum(after, 0.05))
    # How much better two blocks explain these sentences than one would.
    split_gain = before / np.maximum(gap - low, 1) + after / (high - gap) - (before + after + 2 * across) / (high - low)

    others = gap + _NEIGHBOURS
    neighbours = similarities[:, gap, others.clip(0, count - 1)] * ((others >= 0) & (others < count))
    first, last = np.maximum(gap - _CONTEXTS, 0), np.minimum(gap + 1 + _CONTEXTS, count)
    with_past = total(gap, gap + 1, first, gap) / np.maximum(gap - first, 1)
    with_future = total(gap, gap + 1, gap + 1, last) / np.maximum(last - gap - 1, 1)
    features = np.concatenate(
        [2 * cosines, np.log1p(split_gain.clip(0)), 3 * neighbours, 4 * with_past, 4 * with_future], 2
    )
    return features.transpose(1, 0, 2).reshape(count, -1)


def _recurrence_features(tokens: Tokens, words: Ints, weights: Floats) -> Floats:
    """Where a sentence's words were last seen and are next seen; and whether it opens on the text's subject.

    A sentence that carries on a topic opens on something just said. A new section names the subject again.
    """
    count, bins = len(tokens), len(_RECURRENCES) + 1
    sentence = np.repeat(np.arange(count), tokens.lengths)
    opening = np.arange(len(words)) - tokens.bounds[sentence] < _OPENING_TOKENS
    sightings, sighting = np.unique(words * count + sentence, return_inverse=True)
    distance = np.where(np.diff(sightings // count) == 0, np.searchsorted(_RECURRENCES, np.diff(sightings), "right"), 0)
    last_seen, next_seen = np.append(0, distance)[sighting], np.append(distance, 0)[sighting]
    weight = weights[words]

    def shares(kinds: Ints, weighted: Floats) -> Floats:
        totals = np.bincount(sentence * bins + kinds, weighted, count * bins).reshape(count, bins)
        spread: Floats = 2 * totals / (totals.sum(1, keepdims=True) + 0.3)
        return spread

    is_subject = np.isin(words, words[: min(_OPENING_TOKENS, tokens.bounds[1])])
    commonness = np.bincount(sightings // count)[words] / count
    marks: list[Array] = [is_subject, is_subject * opening, 2 * commonness * opening]
    return np.column_stack(
        [
            shares(last_seen, weight),
            shares(next_seen, weight),
            shares(last_seen, weight * opening),
            *(np.tanh(2 * np.bincount(sentence, weight * mark, count)) for mark in marks),
        ]
    )


def _speaker_features(speakers: Ints | None, count: int) -> Floats:
    if speakers is None:
        return np.zeros((count, SPEAKER_WIDTH))
    turn_shares = np.bincount(speakers)[speakers] / len(speakers)
    same_speaker = (speakers[:, None] == speakers).astype(np.float32)
    return np.column_stack([_block_features(same_speaker[None]) / 3, turn_shares, np.ones(len(speakers))])
