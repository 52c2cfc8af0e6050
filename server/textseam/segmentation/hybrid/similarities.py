"""Compare the sentences before each gap with those after it: by words, by concepts and by trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, pairwise

import numpy as np
from scipy import sparse

from textseam.arrays import Floats, Ints, bounds_of
from textseam.inference.call import current_call
from textseam.inference.encoded import EncodedDocument
from textseam.segmentation.hybrid.concepts import document_counts, word_attributes
from textseam.segmentation.hybrid.parser import parse
from textseam.segmentation.hybrid.terms import analyse, terms_of
from textseam.segmentation.hybrid.thesaurus import Attributes, Thesaurus
from textseam.segmentation.hybrid.trees import Tree, block_similarity, case_trees, joined, tree_similarity
from textseam.text.run_ons import forced_starts

_PIECES_AT_ONCE = 256
_GAPS_AT_ONCE = 512


@dataclass(frozen=True)
class Content:
    """The sentences that have a content word. The others say nothing of their topic, and blocks skip them."""

    sentence_indices: Ints
    term_counts: sparse.csr_array
    word_weights: sparse.csr_array
    """Takes term counts to tf-idf vectors over words."""
    concept_weights: sparse.csr_array
    """Takes term counts to tf-idf vectors over semantic attributes."""
    trees: list[Tree]


def read_content(encoded: EncodedDocument, thesaurus: Thesaurus | None) -> Content:
    models, language = encoded.models, encoded.document.language
    attributes: dict[str, Attributes] = {}
    terms: dict[int, list[str]] = {}
    trees: dict[int, list[Tree]] = {}
    pieces = _pieces(encoded.document.sentences)
    while batch := list(islice(pieces, _PIECES_AT_ONCE)):
        current_call().check()
        analysed = [(index, words) for index, text in batch if terms_of(words := analyse(text, language))]
        unseen = sorted({term for _, words in analysed for term in terms_of(words) if term not in attributes})
        attributes.update(zip(unseen, word_attributes(models, unseen, thesaurus), strict=True))
        for (index, words), parsed in zip(analysed, parse(models, [words for _, words in analysed]), strict=True):
            terms.setdefault(index, []).extend(terms_of(words))
            trees.setdefault(index, []).extend(case_trees(words, parsed, attributes))

    counts = document_counts(models, language, thesaurus)
    term_counts, vocabulary = _count_matrix(list(terms.values()))
    memberships, concepts = _count_matrix([sorted(attributes[term]) for term in vocabulary])
    return Content(
        np.array(list(terms), np.int64),
        term_counts,
        sparse.csr_array(sparse.diags_array(counts.word_idf(vocabulary))),
        memberships @ sparse.diags_array(counts.concept_idf(concepts)),
        [joined(parts) for parts in trees.values()],
    )


def gap_similarities(content: Content, window: int) -> Floats:
    """Words, concepts and trees, shape `(3, gaps)`. Blocks are cut short at the document's edges."""
    return np.stack(
        [
            _block_cosines(content.term_counts, content.word_weights, window),
            _block_cosines(content.term_counts, content.concept_weights, window),
            _tree_similarities(content.trees, window),
        ]
    )


def _pieces(sentences: Sequence[str]) -> Iterator[tuple[int, str]]:
    """A caller's own sentence may be a whole book, which must not be analysed at once."""
    for index, sentence in enumerate(sentences):
        for start, end in pairwise(chain([0], forced_starts(sentence), [len(sentence)])):
            yield index, sentence[start:end]


def _count_matrix(rows: Sequence[Sequence[str]]) -> tuple[sparse.csr_array, list[str]]:
    columns: dict[str, int] = {}
    indices = np.array([columns.setdefault(name, len(columns)) for row in rows for name in row], np.int64)
    bounds = bounds_of(np.array([len(row) for row in rows]))
    matrix = sparse.csr_array((np.ones(len(indices)), indices, bounds), shape=(len(rows), len(columns)))
    matrix.sum_duplicates()
    return matrix, list(columns)


def _block_cosines(term_counts: sparse.csr_array, weights: sparse.csr_array, window: int) -> Floats:
    count = term_counts.shape[0]
    cosines = np.zeros(max(0, count - 1))
    for first in range(1, count, _GAPS_AT_ONCE):
        current_call().check()
        gaps = np.arange(first, min(count, first + _GAPS_AT_ONCE))
        start, end = max(0, first - window), min(count, gaps[-1] + window)
        distances = np.arange(start, end) - gaps[:, None]
        vectors = term_counts[start:end] @ weights
        before = sparse.csr_array((-window <= distances) & (distances < 0)) @ vectors
        after = sparse.csr_array((distances >= 0) & (distances < window)) @ vectors
        norms = np.sqrt((before * before).sum(axis=1) * (after * after).sum(axis=1))
        cosines[gaps - 1] = (before * after).sum(axis=1) / norms
    return np.minimum(cosines, 1.0)


def _tree_similarities(trees: Sequence[Tree], window: int) -> Floats:
    @lru_cache(maxsize=4 * window * window)  # neighbouring gaps share most of their pairs
    def between(left: int, right: int) -> float:
        return tree_similarity(trees[left], trees[right])

    call = current_call()
    similarities = np.zeros(max(0, len(trees) - 1))
    for gap in range(1, len(trees)):
        call.check()
        before, after = range(max(0, gap - window), gap), range(gap, min(len(trees), gap + window))
        similarities[gap - 1] = block_similarity([[between(left, right) for right in after] for left in before])
    return similarities
