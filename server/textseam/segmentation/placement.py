"""Placing cuts in the text: at sentence gaps, and inside a sentence only where a size maximum forces it."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from textseam.arrays import Bools, Floats, Ints
from textseam.errors import InvalidInputError
from textseam.segmentation.search import Lattice, best_path, extreme_paths, path_with_count
from textseam.segmentation.sizes import TokenCounter
from textseam.segmentation.types import SizeLimits
from textseam.text.document import Document

# What a cut inside a sentence costs. Even the cheapest is worse than any gap between sentences.
_AT_CLAUSE, _AT_WORD, _IN_WORD, _IN_CHARACTER = -40.0, -50.0, -120.0, -400.0
_WORD_START = re.compile(r"(?P<clause>[,;:.!?)\n]\s+|[，、；：。])|\s+")
# Combining marks, the vowels and finals of decomposed Hangul, emoji modifiers, and both sides of a joiner.
_ATTACHED = re.compile(r"[\u0300-\u036f\u1160-\u11ff\u200d\ufe0f\U0001f3fb-\U0001f3ff]|(?<=\u200d).|(?<=\r)\n")
_PLACES_IN_A_SEGMENT = 16


@dataclass(frozen=True)
class _Places:
    offsets: Ints
    gains: Floats

    def joined(self, offsets: Ints, gains: Floats) -> "_Places":
        merged, first = np.unique(np.concatenate([self.offsets, offsets]), return_index=True)
        return _Places(merged, np.concatenate([self.gains, gains])[first])


class Placement:
    """One document's search. All limits act inside it, so a forced cut goes to the best gap that satisfies them."""

    def __init__(self, document: Document, limits: SizeLimits, count: int, counter: TokenCounter) -> None:
        self._document, self._text, self._limits, self._count, self._counter = (
            document,
            document.text,
            limits,
            count,
            counter,
        )
        self._min_chars = max(1, min(limits.min_segment_chars, len(self._text)))
        self._max_chars = limits.max_segment_chars or len(self._text)
        self._has_maximum = bool(limits.max_segment_chars or limits.max_segment_tokens)
        counted = limits.max_segment_tokens > 0
        self._token_ends = counter.token_ends(self._text, document.spans[:, 0]) if counted else np.empty(0, int)

    def edges(self, gap_gains: Floats) -> Ints:
        """The offset at which each segment starts, and then the text's end."""
        ends = _Places(np.array([0, len(self._text)]), np.zeros(2))
        gaps = ends.joined(self._document.spans[1:, 0], gap_gains)
        if not self._limits.max_segment_tokens:
            return self._search(gaps, 0)
        budget = self._limits.max_segment_tokens - self._counter.special_tokens
        while budget > 0:
            edges = self._search(gaps, budget)
            counts = self._counter.count([self._text[start:end] for start, end in pairwise(edges.tolist())])
            if (excess := int(counts.max()) - self._limits.max_segment_tokens) <= 0:
                return edges
            budget -= max(1, min(excess, budget // 2))
        raise InvalidInputError("max_segment_tokens", "too small to hold one character and the special tokens")

    def _search(self, places: _Places, budget: int) -> Ints:
        places = self._with_words(places, self._too_long(places, budget))
        places = self._with_characters(places, self._too_long(places, budget), spaced=True)
        places = self._with_characters(places, self._too_long(places, budget), spaced=False)
        found = self._solve(places, budget)
        # Whole sentences may each fit, and still not add up to segments between the minimum and the maximum.
        if found is None and self._has_maximum:
            places = self._with_words(places, np.ones(len(places.offsets) - 1, bool))
            found = self._solve(places, budget)
        if found is None and self._has_maximum:
            found = self._solve(self._with_characters(places, np.diff(places.offsets) > 1, spaced=False), budget)
        if found is None:
            raise self._contradiction()
        return found

    def _solve(self, places: _Places, budget: int) -> Ints | None:
        offsets = places.offsets
        earliest = np.searchsorted(offsets, offsets - self._max_chars)
        tokens = np.searchsorted(self._token_ends, offsets, "right")
        earliest = np.maximum(earliest, np.searchsorted(tokens, tokens - budget))
        lattice = Lattice(places.gains, earliest, np.searchsorted(offsets, offsets - self._min_chars, "right") - 1)
        path = best_path(lattice)
        if path is None or self._count in (0, len(path) - 1):
            return None if path is None else offsets[path]
        extremes = extreme_paths(lattice)
        if extremes is None or self._count < len(extremes[0]) - 1:
            return None
        if self._count > (most := len(extremes[1]) - 1):
            raise InvalidInputError("segment_count", f"this text and the size limits allow at most {most} segments")
        bracket = (extremes[0], path) if self._count < len(path) else (path, extremes[1])
        return offsets[path_with_count(lattice, self._count, *bracket)]

    def _too_long(self, places: _Places, budget: int) -> Bools:
        tokens = np.diff(np.searchsorted(self._token_ends, places.offsets, "right"))
        too_long: Bools = (np.diff(places.offsets) > self._max_chars) | (tokens > budget)
        return too_long

    def _with_words(self, places: _Places, stretches: Bools) -> _Places:
        found: dict[int, float] = {}
        for start, end in zip(
            places.offsets[:-1][stretches].tolist(), places.offsets[1:][stretches].tolist(), strict=True
        ):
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
        pairs = zip(places.offsets[:-1][stretches], places.offsets[1:][stretches], strict=True)
        offsets = np.concatenate([np.arange(start, end, stride) for start, end in pairs])
        attached = np.isin(offsets, [match.start() for match in _ATTACHED.finditer(self._text)])
        return places.joined(offsets, np.where(attached, _IN_CHARACTER, _IN_WORD))

    def _contradiction(self) -> InvalidInputError:
        limits = {"segment_count": self._count, **vars(self._limits)}
        named = [name for name, value in limits.items() if value]
        return InvalidInputError(named[0], f"no way to cut this text satisfies {' and '.join(named)}")
