"""The units that mentions are made of: words in English, morphemes in Korean."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textseam.arrays import Bools, Ints
from textseam.coreference.korean_stems import mend_names
from textseam.inference.call import current_call
from textseam.text.cleaning import clean
from textseam.text.document import Document
from textseam.text.morphemes import morphemes
from textseam.text.words import english_words

Span = tuple[int, int]
"""The indices of a first and a last word."""

CAPITALISED, UPPER_CASE, LOWER_CASE, NUMBER, SYMBOL = "Aa", "AA", "aa", "00", ".."

_SENTENCES_A_STEP = 256

_Word = tuple[str, str, int, int]


@dataclass(frozen=True, eq=False)
class Words:
    document: Document
    forms: list[str]
    """Composed and in lower case."""
    tags: list[str]
    """The part of speech in Korean; the letter case in English."""
    starts: Ints
    ends: Ints
    """Korean morphemes that were contracted into one syllable share its offsets."""
    sentences: Ints
    spaced: Bools
    """Whether a blank, or the start of its sentence, comes before each word."""

    def __len__(self) -> int:
        return len(self.forms)

    def offsets(self, span: Span) -> tuple[int, int]:
        return self.starts.item(span[0]), self.ends.item(span[1])

    def text(self, span: Span) -> str:
        start, end = self.offsets(span)
        piece = self.document.text[start:end]
        return piece.strip() if self._is_clean and "\n" not in piece and "  " not in piece else clean(piece)

    @cached_property
    def _is_clean(self) -> bool:
        """Whether cleaning could change nothing but line feeds and runs of spaces."""
        text = self.document.text
        return text.replace("\n", "").isprintable() and unicodedata.is_normalized("NFC", text)

    def covering(self, start: int, end: int) -> Span | None:
        """The words that a range of code points touches, less endings fused into its last syllable."""
        first = int(np.searchsorted(self.ends, start, "right"))
        last = int(np.searchsorted(self.starts, end, "left")) - 1
        while last > first and self.ends[last - 1] >= end:
            last -= 1
        return (first, last) if first <= last else None


def split_words(document: Document) -> Words:
    split = _korean_words if document.language == "ko" else _english_words
    forms: list[str] = []
    tags: list[str] = []
    places = [np.empty((0, 3), np.int64)]
    spellings: dict[str, str] = {}  # a book repeats its words, so each is kept once
    for first in range(0, len(document), _SENTENCES_A_STEP):
        current_call().check()
        indices = range(first, min(first + _SENTENCES_A_STEP, len(document)))
        found = []
        for index, words in zip(indices, split([document.verbatim(i) for i in indices]), strict=True):
            offset = int(document.spans[index, 0])
            for form, tag, start, end in words:
                forms.append(spellings.setdefault(form, form))
                tags.append(spellings.setdefault(tag, tag))
                found.append((offset + start, offset + end, index))
        places.append(np.array(found, np.int64).reshape(-1, 3))
    starts, ends, sentences = np.concatenate(places).T
    starts, ends = np.maximum.accumulate(starts), np.maximum.accumulate(ends)
    spaced = (starts > np.append(-1, ends[:-1])) | (np.diff(sentences, prepend=-1) > 0)
    return Words(document, forms, tags, starts, ends, sentences.copy(), spaced)


def _korean_words(texts: list[str]) -> Iterator[Iterator[_Word]]:
    for sentence in mend_names(texts, morphemes(texts)):
        yield ((m.form.lower(), m.tag, m.start, m.end) for m in sentence)


def _english_words(texts: list[str]) -> Iterator[Iterator[_Word]]:
    for text in texts:
        yield (
            (word.lower().replace("’", "'"), _letter_case(word), start, end) for word, start, end in english_words(text)
        )


def _letter_case(word: str) -> str:
    if word[0].isupper():
        return UPPER_CASE if len(word) > 1 and word.isupper() else CAPITALISED
    if word[0].isdigit():
        return NUMBER
    return LOWER_CASE if word[-1].isalpha() else SYMBOL
