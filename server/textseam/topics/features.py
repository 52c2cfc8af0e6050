"""What the ranker reads: features of each term, each sentence and the document, all in linear time."""

from dataclasses import dataclass

import numpy as np

from textseam.arrays import Array, Floats, Ints, bounds_of, ranges, unit_rows
from textseam.inference.backend import Tensors
from textseam.inference.encoded import SENTENCE_WIDTH
from textseam.topics.terms import DIGIT, HANGUL, TermCounts, Terms, among, find_terms

GROUPS = ("centrality", "title", "position", "neighbours", "classifier")
TERM_WIDTHS = (16, 6, 3, 2, 0)
SENTENCE_WIDTHS = (5, 4, 7, 7, 0)
"""How many columns each group has. The classifier has none: it reads the encoder's sentence vector."""
DOCUMENT_WIDTH = 5 + 2 * sum(SENTENCE_WIDTHS)
MEAN_WIDTH = SENTENCE_WIDTH // 2
TERM_BUCKETS = 1 << 16
RARITY_BUCKETS = 1 << 19
ROW_TERMS = 32

# Counts are scaled back to a document of this size, so that a book looks like the texts that trained the ranker.
_MOST_TERMS = 2000
_MOST_SENTENCES = 60


@dataclass(frozen=True, eq=False)
class Features:
    counts: TermCounts
    rarity: Floats
    """Of each term in the vocabulary, from 0 for the commonest to 1."""
    term_buckets: Ints
    term_features: Floats
    sentence_features: Floats
    document_features: Floats
    sentence_vectors: Floats
    document_vector: Floats
    """The mean of the sentences' mean states, then the first sentence's vector."""
    row_sentences: Ints
    row_lengths: Ints
    """A row holds up to `ROW_TERMS` consecutive terms of one sentence, so the model has one fixed shape."""
    row_bounds: Ints

    def rows(self, start: int, end: int) -> Tensors:
        """The model's inputs. Padding has bucket 0."""
        sentences, terms = self.row_sentences[start:end], slice(self.row_bounds[start], self.row_bounds[end])
        filled = np.arange(ROW_TERMS) < self.row_lengths[start:end, None]
        buckets = np.zeros(filled.shape, np.int32)
        features = np.zeros((*filled.shape, sum(TERM_WIDTHS)), np.float32)
        buckets[filled], features[filled] = self.term_buckets[terms], self.term_features[terms]
        return {
            "term_buckets": buckets,
            "term_features": features,
            "sentence_features": self.sentence_features[sentences],
            "sentence_vector": self.sentence_vectors[sentences].astype(np.float32, copy=False),
            "document_features": self.document_features[None].repeat(len(sentences), 0),
            "document_vector": self.document_vector[None].repeat(len(sentences), 0),
        }


def describe(terms: Terms, title: str, sentence_vectors: Floats, rarity_table: Array) -> Features:
    """There must be at least one term."""
    counts = TermCounts.of(terms)
    rarity = rarity_of(counts.vocabulary, rarity_table)
    weights = np.sqrt(counts.cell_counts) * (rarity[counts.cell_terms] + 0.01)
    weights /= np.sqrt(counts.by_sentence(weights**2))[counts.cell_sentences]
    meanings = unit_rows(sentence_vectors[:, :MEAN_WIDTH].astype(np.float32, copy=False))
    groups = [
        _centrality(terms, counts, rarity, weights, meanings),
        _title(terms, counts, rarity, weights, find_terms([title])),
        _position(terms, counts),
        _neighbours(counts, weights, meanings),
    ]
    term_features = np.array([column for columns, _ in groups for column in columns], np.float32).T
    sentence_features = np.array([column for _, columns in groups for column in columns], np.float32).T

    sentences = len(sentence_features)
    overall = [
        np.log(min(len(terms), _MOST_TERMS) / 400),
        np.log(min(sentences, _MOST_SENTENCES) / 15),
        np.log(np.clip(len(terms) / sentences, 5, 100) / 30),
        np.mean(terms.scripts == HANGUL),
        bool(title),
    ]
    # How the first two sentences differ from the rest shows whether the text opens with a lead.
    opening = sentence_features[[0, min(1, sentences - 1)]] - sentence_features.mean(0)
    mean_state = sentence_vectors[:, :MEAN_WIDTH].mean(0, np.float32)

    rows_each = -(-terms.counts // ROW_TERMS)
    row_sentences = np.repeat(np.arange(sentences), rows_each)
    ordinals, totals = ranges(np.zeros_like(rows_each), rows_each), terms.counts[row_sentences]
    row_lengths = np.minimum(totals - ordinals * ROW_TERMS, ROW_TERMS)
    return Features(
        counts=counts,
        rarity=rarity,
        term_buckets=(terms.hashes % (TERM_BUCKETS - 1) + 1).astype(np.int32),
        term_features=term_features,
        sentence_features=sentence_features,
        document_features=np.concatenate([overall, opening.ravel()], dtype=np.float32),
        sentence_vectors=sentence_vectors,
        document_vector=np.concatenate([mean_state, sentence_vectors[0]], dtype=np.float32),
        row_sentences=row_sentences,
        row_lengths=row_lengths,
        row_bounds=bounds_of(row_lengths),
    )


def rarity_of(hashes: Array, table: Array) -> Floats:
    rarity: Floats = table[hashes % RARITY_BUCKETS] / 255
    return rarity


_Columns = tuple[list[Array], list[Array]]
"""A group's columns for terms, and for sentences."""


def _centrality(terms: Terms, counts: TermCounts, rarity: Floats, weights: Floats, meanings: Floats) -> _Columns:
    def scaled(frequency: Array) -> Floats:
        logarithm: Floats = np.log1p((frequency - 1) * min(1, _MOST_TERMS / len(terms)))
        return logarithm

    sentences, term_of = len(meanings), counts.term_of
    frequency = scaled(counts.by_term(counts.cell_counts))
    spread = np.bincount(counts.cell_terms)
    _, phrase_of, phrase_counts = np.unique(terms.phrase_hashes, return_inverse=True, return_counts=True)
    _, stem_of, stem_counts = np.unique(terms.stem_hashes, return_inverse=True, return_counts=True)
    keyness = frequency * rarity
    place = np.arange(len(terms)) - terms.bounds[terms.texts]
    shared = counts.by_sentence(weights * (counts.by_term(weights)[counts.cell_terms] - weights))
    lengths = terms.counts.clip(1, 200)
    return [
        frequency[term_of] / 2,
        scaled(spread)[term_of] / 2,
        spread[term_of] / sentences,
        scaled(phrase_counts)[phrase_of],
        scaled(stem_counts)[stem_of] / 2,
        rarity[term_of],
        _relative(keyness)[term_of],
        counts.cell_counts[counts.cell_of] > 1,
        terms.scripts == DIGIT,
        terms.scripts == HANGUL,
        terms.opens_word,
        terms.closes_word,
        np.log(terms.word_lengths.clip(max=20)) / 2,
        terms.in_brackets,
        terms.in_quotes,
        place / terms.counts[terms.texts],
    ], [
        np.log(lengths / lengths.mean()),
        _relative(shared),
        _standard(shared / np.sqrt(lengths)),
        _standard(meanings @ meanings.mean(0)),
        _standard(counts.by_sentence(rarity[counts.cell_terms] * counts.cell_counts) / terms.counts.clip(1)),
    ]


def _title(terms: Terms, counts: TermCounts, rarity: Floats, weights: Floats, title: Terms) -> _Columns:
    named = among(counts.vocabulary, title.hashes)
    here, named_rarity = named[counts.term_of], named * rarity
    covered = counts.by_sentence(named_rarity[counts.cell_terms]) / max(named_rarity.sum(), 1e-6)
    cosine = counts.by_sentence(weights * named_rarity[counts.cell_terms]) / np.linalg.norm(named_rarity).clip(1e-6)
    return [
        here,
        named_rarity[counts.term_of],
        among(terms.phrase_hashes, title.phrase_hashes),
        among(terms.stem_hashes, title.stem_hashes),
        np.roll(here, 1),
        np.roll(here, -1),
    ], [covered, _relative(covered), 2 * cosine, _relative(cosine)]


def _position(terms: Terms, counts: TermCounts) -> _Columns:
    index = np.arange(len(terms.counts))
    first_cells = np.flatnonzero(np.diff(counts.cell_terms, prepend=-1))
    first = counts.cell_sentences[first_cells][counts.term_of]
    return [first == terms.texts, 1 / (1 + first), first / len(index)], [
        index == 0,
        index == 1,
        index == 2,
        index == index[-1],
        1 / (1 + index),
        np.log1p(index.clip(max=_MOST_SENTENCES)) / 2,
        index / len(index),
    ]


def _neighbours(counts: TermCounts, weights: Floats, meanings: Floats) -> _Columns:
    # Cells are sorted by term, so a term's next sentence is in the next cell.
    gaps = np.where(np.diff(counts.cell_terms, append=-1) == 0, np.diff(counts.cell_sentences, append=0), 0)
    recurs = (gaps == 1) | (gaps == 2)
    products = weights * np.roll(weights, -1)
    next_cosine = counts.by_sentence(products * (gaps == 1))
    running = np.cumsum(weights)
    totals = counts.by_term(weights)
    later = np.cumsum(totals)[counts.cell_terms] - running
    earlier = totals[counts.cell_terms] - later - weights
    next_meaning = np.append(_standard(np.einsum("ij,ij->i", meanings[:-1], meanings[1:])), 0)
    return [recurs[counts.cell_of], np.roll(recurs, 1)[counts.cell_of]], [
        3 * next_cosine,
        3 * np.roll(next_cosine, 1),
        3 * counts.by_sentence(products * recurs),
        _relative(counts.by_sentence(weights * later)),
        _relative(counts.by_sentence(weights * earlier)),
        next_meaning,
        np.roll(next_meaning, 1),
    ]


def _relative(values: Floats) -> Floats:
    relative: Floats = values / max(values.max(), 1e-6)
    return relative


def _standard(values: Floats) -> Floats:
    """Half the z-score, so that it is of a size with the other columns."""
    centred = values - values.sum() / max(len(values), 1)
    standard: Floats = (centred / (np.sqrt(centred @ centred / max(len(values), 1)) + 1e-3)).clip(-3, 3) / 2
    return standard
