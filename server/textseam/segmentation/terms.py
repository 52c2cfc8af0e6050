"""Term frequency vectors over content words, for the papers' lexical methods."""

import numpy as np
from scipy import sparse

from textseam.arrays import bounds_of
from textseam.text.words import content_words


def term_frequencies(sentences: list[str], language: str) -> sparse.csr_array:
    words = content_words(sentences, language)
    numbers: dict[str, int] = {}
    columns = np.array([numbers.setdefault(word, len(numbers)) for sentence in words for word in sentence], np.int64)
    entries = (np.ones(len(columns), np.float32), columns, bounds_of(np.array([len(sentence) for sentence in words])))
    frequencies = sparse.csr_array(entries, shape=(len(words), max(1, len(numbers))))
    frequencies.sum_duplicates()
    return frequencies
