"""Copies of a labelled document in the other shapes that speech is written down in."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from textseam.evaluation.corpora import Record

_LEVELS = ("segment_starts", "major_starts", "subtopic_starts")
_KEPT = ("language", "meeting_number")
_PUNCTUATION = re.compile(r"[^\w\s']")


def as_speech(record: Record) -> Record:
    """Lower case, with no punctuation and no speakers."""
    sentences = [_PUNCTUATION.sub("", text).lower() for text in record["sentences"]]
    return _copy(record, sentences, lambda start: start)


def run_together(record: Record, random: np.random.Generator) -> Record:
    """In pieces of a random number of words, with no regard for sentences."""
    words = [text.split() for text in record["sentences"]]
    flat, firsts = [word for sentence in words for word in sentence], np.cumsum([0, *map(len, words)])
    edges = np.cumsum([0, *random.integers(10, 28, len(flat) // 10 + 1)])
    edges = edges[edges < max(1, len(flat))]
    pieces = [" ".join(flat[start:end]) for start, end in pairwise([*edges, len(flat)])]
    return _copy(record, pieces, lambda start: int(np.abs(edges - firsts[start]).argmin()))


def as_turns(record: Record) -> Record:
    """Each speaker's turn whole. A topic that starts inside a turn starts with it."""
    speakers = record["speakers"]
    firsts = [index for index, (before, own) in enumerate(pairwise([None, *speakers])) if before != own]
    turns = [" ".join(record["sentences"][start:end]) for start, end in pairwise([*firsts, len(speakers)])]
    copy = _copy(record, turns, lambda start: bisect_right(firsts, start) - 1)
    return {**copy, "speakers": [speakers[first] for first in firsts]}


def _copy(record: Record, sentences: list[str], place_of: Callable[[int], int]) -> Record:
    """`place_of` says where an old sentence starts among the new ones."""
    return {
        "sentences": sentences,
        **{field: sorted({place_of(start) for start in record[field]}) for field in _LEVELS if field in record},
        **{field: record[field] for field in _KEPT if field in record},
    }
