"""Terms: lower-cased words, and syllable pairs inside Hangul words. They need no morphological analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from textseam.arrays import Array, Bools, Floats, Ints, bounds_of, ranges
from textseam.text.cleaning import code_points

OTHER, LETTER, DIGIT, HANGUL = range(4)
_LAST_TABULATED = 0xFFFF  # a non-character, which stands for all that lie beyond it
_STEM_LETTERS = 5
_OPENERS, _CLOSERS, _QUOTES = (np.array([*map(ord, marks)]) for marks in ("([", ")]", '"“”'))


@dataclass(frozen=True, eq=False)
class Terms:
    """Every term of several texts, in reading order: text i has those in `bounds[i]:bounds[i + 1]`."""

    hashes: Array
    stem_hashes: Array
    """Of the start of each term's word, which its inflected forms share."""
    bounds: Ints
    texts: Ints
    """Which text each term is in."""
    scripts: Ints
    word_lengths: Ints
    opens_word: Bools
    closes_word: Bools
    in_brackets: Bools
    in_quotes: Bools

    def __len__(self) -> int:
        return len(self.hashes)

    @property
    def counts(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def phrase_hashes(self) -> Array:
        """Each term joined with the next."""
        return _mixed(self.hashes) + np.roll(self.hashes, -1)


def find_terms(texts: Sequence[str]) -> Terms:
    points = code_points("".join(f"{text}\n" for text in texts)).clip(max=_LAST_TABULATED)
    text_bounds = bounds_of(np.array([len(text) + 1 for text in texts]))
    script_table, lower_table = _tables()
    scripts = script_table[points]

    runs = np.where(scripts == DIGIT, LETTER, scripts)
    edges = np.flatnonzero(np.diff(runs, prepend=OTHER))
    is_word = runs[edges[:-1]] != OTHER
    word_starts, word_lengths = edges[:-1][is_word], np.diff(edges)[is_word]
    paired = (scripts[word_starts] == HANGUL) & (word_lengths > 1)
    per_word = np.where(paired, word_lengths - 1, 1)
    words = np.repeat(np.arange(len(per_word)), per_word)
    starts, lengths = ranges(word_starts, per_word), np.where(paired, 2, word_lengths)[words]

    characters = ranges(starts, lengths)
    places = (characters - np.repeat(starts, lengths)).astype(np.uint64)
    parts = _mixed(lower_table[points[characters]] + (places << 16))
    bounds = np.searchsorted(starts, text_bounds)
    owners = np.repeat(np.arange(len(texts)), np.diff(bounds))

    def marks_before(marks: Ints) -> Ints:
        found = np.flatnonzero((points == marks[:, None]).any(0))
        counts: Ints = np.searchsorted(found, starts) - np.searchsorted(found, text_bounds)[owners]
        return counts

    firsts = bounds_of(lengths)[:-1]
    return Terms(
        hashes=np.add.reduceat(parts, firsts),
        stem_hashes=np.add.reduceat(parts * (places < _STEM_LETTERS), firsts)[bounds_of(per_word)[words]],
        bounds=bounds,
        texts=owners,
        scripts=scripts[starts],
        word_lengths=word_lengths[words],
        opens_word=starts == word_starts[words],
        closes_word=starts + lengths == (word_starts + word_lengths)[words],
        in_brackets=marks_before(_OPENERS) > marks_before(_CLOSERS),
        in_quotes=marks_before(_QUOTES) % 2 == 1,
    )


@dataclass(frozen=True, eq=False)
class TermCounts:
    """A sparse sentence-by-term table, with its cells sorted by term and then by sentence."""

    vocabulary: Array
    """The hash of each distinct term."""
    term_of: Ints
    """For each term in reading order, its index in the vocabulary."""
    cell_of: Ints
    cell_terms: Ints
    cell_sentences: Ints
    cell_counts: Ints
    sentence_lengths: Ints

    @staticmethod
    def of(terms: Terms) -> "TermCounts":
        sentences = len(terms.bounds) - 1
        vocabulary, term_of = np.unique(terms.hashes, return_inverse=True)
        cells, cell_of, counts = np.unique(term_of * sentences + terms.texts, return_inverse=True, return_counts=True)
        return TermCounts(vocabulary, term_of, cell_of, cells // sentences, cells % sentences, counts, terms.counts)

    def by_sentence(self, cell_values: Array) -> Floats:
        return np.bincount(self.cell_sentences, cell_values, len(self.sentence_lengths)).astype(np.float64, copy=False)

    def by_term(self, cell_values: Array) -> Floats:
        return np.bincount(self.cell_terms, cell_values, len(self.vocabulary)).astype(np.float64, copy=False)


def among(hashes: Array, others: Array) -> Bools:
    """As `np.isin`, which is several times slower on the few terms of a title."""
    ordered = np.sort(others)
    found: Bools = np.searchsorted(ordered, hashes, "right") > np.searchsorted(ordered, hashes)
    return found


def _mixed(values: Array) -> Array:
    """Spread every bit over all 64. Stored tables are indexed by the result, so it must never change."""
    for _ in range(2):
        values = (values ^ (values >> 29)) * np.uint64(0x9E3779B97F4A7C15)
    mixed: Array = values ^ (values >> 32)
    return mixed


@cache
def _tables() -> tuple[Ints, Array]:
    characters = np.arange(_LAST_TABULATED + 1, dtype=np.uint32).view("U1")
    scripts = np.where(np.strings.isdigit(characters), DIGIT, np.strings.isalnum(characters)).astype(np.int8)
    scripts[ord("가") : ord("힣") + 1] = HANGUL
    return scripts, np.strings.lower(characters).astype("U1").view(np.uint32).astype(np.uint64)
