"""Korean morphemes and sentence ends, from Kiwi."""

import threading
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from textseam.text.cleaning import Composed

if TYPE_CHECKING:
    from kiwipiepy import Kiwi

# Kiwi's time grows faster than its input where there are no spaces.
_WINDOW_CHARS = 1000

_loading = threading.Lock()
_kiwi: "Kiwi | None" = None


class Morpheme(NamedTuple):
    form: str
    """Composed, and in its dictionary shape: 했다 is 하, 었, 다."""
    tag: str
    """A Sejong tag as Kiwi extends them, without its mark for irregular conjugation."""
    start: int
    end: int
    """Morphemes that are contracted into one syllable overlap."""


def load_kiwi() -> "Kiwi":
    """The process's one analyser. It is safe to share between threads, and releases the GIL while it works."""
    global _kiwi
    with _loading:
        if _kiwi is None:
            from kiwipiepy import Kiwi

            # The dictionary of names of several words would double the start-up time and hide their words.
            kiwi = Kiwi(num_workers=1, load_multi_dict=False, load_typo_dict=False)
            kiwi.tokenize("가")  # the first call builds the search structures
            _kiwi = kiwi
        return _kiwi


def morphemes(texts: Iterable[str]) -> list[list[Morpheme]]:
    """Analyse each text. Offsets count code points of that text as it was given."""
    return [_analyse(text) for text in texts]


def sentence_starts(text: str) -> Iterator[int]:
    """Where, by its verb endings, composed Korean text without punctuation starts each sentence after the first."""
    for offset, window in _windows(text):
        for sentence in load_kiwi().split_into_sents(window, return_sub_sents=False)[1:]:
            yield offset + sentence.start


def _analyse(text: str) -> list[Morpheme]:
    composed = Composed(text)
    found = [
        Morpheme(token.form, token.tag.partition("-")[0], offset + token.start, offset + token.end)
        for offset, window in _windows(composed.text)
        for token in load_kiwi().tokenize(window)
    ]
    if composed.text == text or not found:
        return found
    spans = np.array([morpheme[2:] for morpheme in found])
    starts, ends = composed.starts(spans[:, 0]).tolist(), composed.ends(spans[:, 1]).tolist()
    return [Morpheme(m.form, m.tag, min(start, end), end) for m, start, end in zip(found, starts, ends, strict=True)]


def _windows(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(text):
        end = start + _WINDOW_CHARS
        if end < len(text):
            end = text.rfind(" ", start + _WINDOW_CHARS // 2, end) + 1 or end
        yield start, text[start:end]
        start = end
