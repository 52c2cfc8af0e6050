"""Well-known names of several words, from the Wikidata list that comes with Kiwi.

Kiwi could match them itself, but would then hide their words and take twice as long to start.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from kiwipiepy_model import get_model_path

from textseam.arrays import Array
from textseam.coreference.korean_lexicon import NOUN_TAGS
from textseam.coreference.types import EntityType
from textseam.coreference.words import Span, Words

# Wikidata's classes. Titles of works are left out, since many are ordinary phrases.
_CLASSES = {
    EntityType.PERSON: "Q5 Q15632617 Q1114461 Q3658341 Q15773317",
    EntityType.ORGANIZATION: "Q476028 Q4830453 Q215380 Q3918 Q43229 Q7278 Q891723 Q6881511 Q9826 Q9842",
    EntityType.LOCATION: "Q3024240 Q928830 Q55488 Q94993988 Q1081138 Q1115575 Q486972 Q515 Q8502 Q23442 Q4022",
    EntityType.EVENT: "Q178561",
}
_TYPES = tuple(_CLASSES)
_MOST_WORDS = 5


def known_names(words: Words) -> dict[Span, EntityType]:
    """The longest at each place, in text order. They never overlap."""
    hashes, types = _table()
    spans = list(_possible_spans(words))
    wanted = np.array([hash(words.text(span)) for span in spans], np.int64)
    places = np.minimum(np.searchsorted(hashes, wanted), len(hashes) - 1)
    names, end = {}, -1
    for index in sorted(np.flatnonzero(hashes[places] == wanted).tolist(), key=lambda i: (spans[i][0], -spans[i][1])):
        if spans[index][0] > end:
            names[spans[index]], end = _TYPES[types[places[index]]], spans[index][1]
    return names


@cache
def _table() -> tuple[Array, Array]:
    """Sorted hashes and their types, which take 2 MB where the strings would take 30."""
    codes = {f"# {name}\n": code for code, names in enumerate(_CLASSES.values()) for name in names.split()}
    with Path(get_model_path(), "multi.dict").open(encoding="utf-8") as lines:
        rows = (line.split("\t") for line in lines)
        table = np.fromiter(((hash(row[0]), codes[row[-1]]) for row in rows if row[-1] in codes), "i8, i1")
    order = np.argsort(table["f0"], kind="stable")
    return table["f0"][order], table["f1"][order]


def _possible_spans(words: Words) -> Iterator[Span]:
    """From the start of a word to the end of a later word's noun. A name's first word has no verb ending."""
    tags, spaced, sentences = words.tags, words.spaced.tolist(), words.sentences.tolist()
    starts: list[int] = []
    for index, tag in enumerate(tags):
        if index and sentences[index] != sentences[index - 1]:
            starts.clear()
        if spaced[index] or tags[index - 1] in ("SSO", "SP"):
            starts.append(index)
        is_last = index + 1 == len(tags) or spaced[index + 1] or tags[index + 1] not in NOUN_TAGS
        if tag in NOUN_TAGS and is_last:
            yield from ((start, index) for start in starts[-_MOST_WORDS:-1])
        elif tag in ("EF", "EP", "JKO", "SF", "XSV"):
            starts.clear()
