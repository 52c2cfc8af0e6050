"""A word's semantic attributes, from the repository's `word_concepts` or from a user's thesaurus."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from textseam.arrays import Floats, Ints, ranges
from textseam.inference.models import Models
from textseam.inference.tokens import OPEN, PAD, Tokenizer
from textseam.segmentation.hybrid.frequencies import DocumentCounts, load_counts
from textseam.segmentation.hybrid.parser import WORD_TOKENS, word_tokens
from textseam.segmentation.hybrid.thesaurus import Attributes, Thesaurus

CONCEPT_MODEL = "word_concepts"


def word_attributes(models: Models, words: Sequence[str], thesaurus: Thesaurus | None) -> list[Attributes]:
    if thesaurus is not None:
        return [thesaurus.attributes(word) for word in words]
    return with_own_sense(words, predicted_concepts(models, words))


def with_own_sense(words: Sequence[str], concepts: Sequence[Attributes]) -> list[Attributes]:
    """The model knows only broad concepts, so the word itself stands for its senses."""
    return [found | {word} for word, found in zip(words, concepts, strict=True)]


def predicted_concepts(models: Models, words: Sequence[str]) -> list[Attributes]:
    if not words:
        return []
    settings = models.repository[CONCEPT_MODEL].settings
    requests = models.split(CONCEPT_MODEL, {"token_ids": word_rows(models.tokenizer, words)})
    return [
        concepts
        for output in models.run_each(CONCEPT_MODEL, requests)
        for concepts in chosen_concepts(output["concept_logits"], settings["concepts"], settings["threshold"])
    ]


def chosen_concepts(logits: Floats, names: Sequence[str], threshold: float) -> list[Attributes]:
    return [frozenset([names[index] for index in np.flatnonzero(row).tolist()]) for row in logits > threshold]


def word_rows(tokenizer: Tokenizer, words: Sequence[str]) -> Ints:
    """A row for each word: the opening token, the word's tokens, and padding."""
    tokens = word_tokens(tokenizer, words)
    rows = np.full((len(words), WORD_TOKENS + 1), PAD, np.int32)
    rows[:, 0] = OPEN
    rows.ravel()[ranges(np.arange(len(words)) * rows.shape[1] + 1, tokens.lengths)] = tokens.ids
    return rows


def document_counts(models: Models, language: str, thesaurus: Thesaurus | None) -> DocumentCounts:
    counts = load_counts(models.repository[CONCEPT_MODEL].folder)[language]
    return counts if thesaurus is None else _recounted(counts, thesaurus)


@lru_cache(maxsize=4)
def _recounted(counts: DocumentCounts, thesaurus: Thesaurus) -> DocumentCounts:
    return counts.with_concepts(map(thesaurus.attributes, counts.words))
