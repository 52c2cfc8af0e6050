"""How well each sentence answers to a caller's query."""

import numpy as np

from textseam.arrays import Floats, unit_rows
from textseam.inference.encoded import EncodedDocument
from textseam.topics.features import rarity_of
from textseam.topics.passage import Passage
from textseam.topics.ranker import rarity_table
from textseam.topics.terms import TermCounts, among, find_terms


def query_relevance(encoded: EncodedDocument, passage: Passage, query: str) -> Floats:
    """From 0 to 1: half for holding the query's terms, and half for meaning the same, in either language."""
    models, counts = encoded.models, TermCounts.of(find_terms(passage.texts))
    asked, table = np.unique(find_terms([query]).hashes), rarity_table(models)
    rarity = among(counts.vocabulary, asked) * rarity_of(counts.vocabulary, table) ** 2
    # A term that most sentences hold tells none of them apart.
    spread = np.bincount(counts.cell_terms, minlength=len(rarity))
    weights = rarity * (1 - (spread - 1) / len(passage))
    absent = (rarity_of(asked, table) ** 2).sum() - rarity.sum()
    held = counts.by_sentence(weights[counts.cell_terms]) / max(weights.sum() + absent / 2, 1e-6)

    meaning = unit_rows(models.word_vectors.sums(models.tokenizer.encode([query])))[0]
    cosines = unit_rows(encoded.word_sums[passage.indices]) @ meaning
    relevance: Floats = (held + cosines.clip(0, 1)) / 2
    return relevance
