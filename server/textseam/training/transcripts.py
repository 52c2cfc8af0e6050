"""Copies of a labelled document in the other shapes that speech is written down in."""

import re
from itertools import pairwise

import numpy as np

from textseam.evaluation.corpora import Record

_LEVELS = ("segment_starts", "major_starts", "subtopic_starts")
_KEPT = ("language", "meeting_number")
_PUNCTUATION = re.compile(r"[^\w\s']")


def as_speech(record: Record) -> Record:
    """Lower case, with no punctuation and no speakers."""
    sentences = [_PUNCTUATION.sub("", text).lower() for text in record["sentences"]]
    return _copy(record, sentences, list(range(len(sentences))))


def run_together(record: Record, random: np.random.Generator) -> Record:
    """In pieces of a random number of words, with no regard for sentences."""
    words = [text.split() for text in record["sentences"]]
    flat, firsts = [word for sentence in words for word in sentence], np.cumsum([0, *map(len, words)])
    edges = np.cumsum([0, *random.integers(10, 28, len(flat) // 10 + 1)])
    edges = edges[edges < max(1, len(flat))]
    pieces = [" ".join(flat[start:end]) for start, end in pairwise([*edges, len(flat)])]
    return _copy(record, pieces, np.abs(edges - firsts[:-1, None]).argmin(1).tolist())


def as_turns(record: Record) -> Record:
    """Each speaker's turn whole. A topic that starts inside a turn starts with it."""
    speakers = record["speakers"]
    opens = np.array([True, *(before != after for before, after in pairwise(speakers))])
    firsts = np.flatnonzero(opens).tolist()
    turns = [" ".join(record["sentences"][start:end]) for start, end in pairwise([*firsts, len(opens)])]
    return {**_copy(record, turns, (opens.cumsum() - 1).tolist()), "speakers": [speakers[first] for first in firsts]}


def _copy(record: Record, sentences: list[str], places: list[int]) -> Record:
    """`places` says where each old sentence starts among the new ones."""
    return {
        "sentences": sentences,
        **{field: sorted({places[start] for start in record[field]}) for field in _LEVELS if field in record},
        **{field: record[field] for field in _KEPT if field in record},
    }
