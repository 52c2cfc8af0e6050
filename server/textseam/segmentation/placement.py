"""Placing cuts in the text: at sentence gaps, and inside a sentence only where a size maximum forces it."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex

from textseam.arrays import Bools, Floats, Ints
from textseam.errors import InvalidInputError
from textseam.segmentation.search import Lattice, best_path, extreme_paths, path_with_count
from textseam.segmentation.sizes import TokenCounter
from textseam.segmentation.types import SizeLimits
from textseam.text.document import Document

# What a cut inside a sentence costs. Even the cheapest is worse than any gap between sentences.
_AT_CLAUSE, _AT_WORD, _IN_WORD, _IN_CHARACTER = -40.0, -50.0, -120.0, -400.0
_WORD_START = re.compile(r"(?P<clause>[,;:.!?)\n]\s+|[，、；：。])|\s+")
_CHARACTER = regex.compile(r"\X")
_EXACT_ROUNDS = 4
_PLACES_IN_A_SEGMENT = 16


@dataclass(frozen=True)
class _Places:
    offsets: Ints
    gains: Floats

    def spans(self, stretches: Bools) -> list[list[int]]:
        """The start and end of the chosen stretches between places."""
        return list(np.column_stack([self.offsets[:-1], self.offsets[1:]])[stretches].tolist())

    def joined(self, offsets: Ints, gains: Floats) -> "_Places":
        merged, first = np.unique(np.concatenate([self.offsets, offsets]), return_index=True)
        return _Places(merged, np.concatenate([self.gains, gains])[first])


class Placement:
    """One document's search. All limits act inside it, so a forced cut goes to the best gap that satisfies them."""

    def __init__(self, document: Document, limits: SizeLimits, count: int, counter: TokenCounter) -> None:
        self._text, self._sentence_starts = document.text, document.spans[:, 0]
        self._limits, self._count, self._counter = limits, count, counter
        self._min_chars = max(1, min(limits.min_segment_chars, len(self._text)))
        self._max_chars = limits.max_segment_chars or len(self._text)
        counted = limits.max_segment_tokens > 0
        self._barred: Ints = np.empty((0, 2), np.int64)
        self._token_ends = counter.token_ends(self._text, self._sentence_starts) if counted else np.empty(0, int)

    def edges(self, gap_gains: Floats) -> Ints:
        """The offset at which each segment starts, and then the text's end."""
        ends = _Places(np.array([0, len(self._text)]), np.zeros(2))
        gaps = ends.joined(self._sentence_starts[1:], gap_gains)
        if not self._count and self._limits == SizeLimits():  # then no cut bears on another
            return np.union1d(ends.offsets, gaps.offsets[gaps.gains > 0])
        if not self._limits.max_segment_tokens:
            return self._search(gaps, 0)
        budget = self._limits.max_segment_tokens - self._counter.special_tokens
        rounds = 0
        while budget > 0:
            edges = self._search(gaps, budget)
            counts = self._counter.count([self._text[start:end] for start, end in pairwise(edges.tolist())])
            overflowing = np.flatnonzero(counts > self._limits.max_segment_tokens)
            if not len(overflowing):
                return edges
            # The estimate was short. Those segments are barred; only if that keeps happening do all shrink.
            self._barred = np.vstack([self._barred, np.column_stack([edges[overflowing], edges[overflowing + 1]])])
            rounds += 1
            budget -= max(0, rounds - _EXACT_ROUNDS)
        raise InvalidInputError("max_segment_tokens", "too small to hold one character and the special tokens")

    def _search(self, places: _Places, budget: int) -> Ints:
        places = self._with_words(places, self._too_long(places, budget))
        places = self._with_characters(places, self._too_long(places, budget), spaced=True)
        places = self._with_characters(places, self._too_long(places, budget), spaced=False)
        found = self._solve(places, budget)
        # Whole sentences may each fit, and still not add up to segments between the minimum and the maximum.
        if found is None and self._limits.has_maximum:
            places = self._with_words(places, np.ones(len(places.offsets) - 1, bool))
            found = self._solve(places, budget)
        if found is None and self._limits.has_maximum:
            found = self._solve(self._with_characters(places, np.diff(places.offsets) > 1, spaced=False), budget)
        if found is None:
            raise self._contradiction()
        return found

    def _solve(self, places: _Places, budget: int) -> Ints | None:
        offsets = places.offsets
        earliest = self._earliest(offsets, budget)
        lattice = Lattice(places.gains, earliest, np.searchsorted(offsets, offsets - self._min_chars, "right") - 1)
        path = best_path(lattice)
        if path is None or self._count in (0, len(path) - 1):
            return None if path is None else offsets[path]
        extremes = extreme_paths(lattice)
        if extremes is None or self._count < len(extremes[0]) - 1:
            return None
        if self._count > (most := len(extremes[1]) - 1):
            raise InvalidInputError("segment_count", f"this request allows at most {most} segments of this text")
        bracket = (extremes[0], path) if self._count < len(path) else (path, extremes[1])
        return offsets[path_with_count(lattice, self._count, *bracket)]

    def _earliest(self, offsets: Ints, budget: int) -> Ints:
        """For each place, the first at which a segment that ends there may start."""
        tokens = np.searchsorted(self._token_ends, offsets, "right")
        earliest = np.maximum(
            np.searchsorted(offsets, offsets - self._max_chars), np.searchsorted(tokens, tokens - budget)
        )
        starts, ends = self._barred.T
        np.maximum.at(earliest, np.searchsorted(offsets, ends), np.searchsorted(offsets, starts, "right"))
        return np.maximum.accumulate(earliest)

    def _too_long(self, places: _Places, budget: int) -> Bools:
        return self._earliest(places.offsets, budget)[1:] > np.arange(len(places.offsets) - 1)

    def _with_words(self, places: _Places, stretches: Bools) -> _Places:
        found: dict[int, float] = {}
        for start, end in places.spans(stretches):
            for match in _WORD_START.finditer(self._text, start, end):
                found[match.end()] = _AT_CLAUSE if match["clause"] else _AT_WORD
            # A sentence that fits is not cut for the sake of the blanks after it.
            found.setdefault(start + len(self._text[start:end].rstrip()), _AT_CLAUSE + 1)
        return places.joined(np.array(list(found), np.int64), np.array(list(found.values())))

    def _with_characters(self, places: _Places, stretches: Bools, *, spaced: bool) -> _Places:
        if not stretches.any():
            return places
        room = min(self._max_chars, self._limits.max_segment_tokens or self._max_chars)
        stride = max(1, room // _PLACES_IN_A_SEGMENT) if spaced else 1
        whole: list[int] = []
        broken: list[int] = []
        for start, end in places.spans(stretches):
            whole += [match.start() for match in _CHARACTER.finditer(self._text, start, end)][::stride]
            broken += [] if spaced else range(start, end)
        gains = np.repeat([_IN_WORD, _IN_CHARACTER], [len(whole), len(broken)])
        return places.joined(np.array(whole + broken, np.int64), gains)

    def _contradiction(self) -> InvalidInputError:
        limits = {"segment_count": self._count, **vars(self._limits)}
        named = [name for name, value in limits.items() if value]
        return InvalidInputError(named[0], f"no way to cut this text satisfies {' and '.join(named)}")
