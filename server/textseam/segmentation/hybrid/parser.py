"""Dependency trees from the repository's `dependency_parser`."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textseam.arrays import Ints
from textseam.inference.backend import Tensors
from textseam.inference.models import Models
from textseam.inference.tokens import CLOSE, OPEN, PAD, Tokenizer, Tokens, bucket
from textseam.segmentation.hybrid.spanning_tree import best_heads
from textseam.segmentation.hybrid.terms import FEATURES_PER_WORD, AnalysedWord

PARSER = "dependency_parser"
FEATURE_BUCKETS = 8192
# Together these keep a row within the encoder's 512 positions.
LONGEST_PART = 80
WORD_TOKENS = 6
_WORD_CHARS = 60


class Parse(NamedTuple):
    heads: list[int]
    """For each word, the number of its head, counting from 1. The root has 0."""
    relations: list[str]


class Row(NamedTuple):
    """One sentence as the network reads it. Word 0 is the root, and has the opening token."""

    token_ids: Ints
    token_words: Ints
    word_features: Ints


def parse(models: Models, sentences: Sequence[Sequence[AnalysedWord]]) -> list[Parse]:
    """A very long sentence is parsed in parts, and has a root for each."""
    parts = [(index, part) for index, words in enumerate(sentences) for part in _parts(words)]
    parsed = _parse_rows(models, encode_rows(models.tokenizer, [part for _, part in parts]))
    parses = [Parse([], []) for _ in sentences]
    for (index, _), (heads, relations) in zip(parts, parsed, strict=True):
        offset = len(parses[index].heads)
        parses[index].heads.extend(head + offset if head else 0 for head in heads)
        parses[index].relations.extend(relations)
    return parses


def word_tokens(tokenizer: Tokenizer, words: Sequence[str]) -> Tokens:
    """Each word's tokens. A long word keeps its first and its last ones, which hold its stem and its ending."""
    tokens = tokenizer.encode([word if len(word) <= _WORD_CHARS else word[:30] + word[-30:] for word in words])
    lengths = tokens.lengths
    position = np.arange(len(tokens.ids)) - np.repeat(tokens.bounds[:-1], lengths)
    kept = (position < WORD_TOKENS // 2) | (position >= np.repeat(lengths, lengths) - WORD_TOKENS // 2)
    return Tokens(tokens.ids[kept], np.append(0, np.cumsum(np.minimum(lengths, WORD_TOKENS))))


def encode_rows(tokenizer: Tokenizer, sentences: Sequence[Sequence[AnalysedWord]]) -> list[Row]:
    rows = []
    for words in sentences:
        tokens = word_tokens(tokenizer, [word.text for word in words])
        owners = np.repeat(np.arange(1, len(words) + 1), tokens.lengths)
        features = [[_feature_id(*feature) for feature in enumerate(word.features)] for word in words]
        rows.append(
            Row(
                np.concatenate([[OPEN], tokens.ids, [CLOSE]]),
                np.concatenate([[0], owners, [-1]]),
                np.array([[1] * FEATURES_PER_WORD, *features]),
            )
        )
    return rows


def stack_rows(rows: Sequence[Row], token_count: int, word_count: int) -> Tensors:
    """Pad rows to one shape. Feature 0 marks a word as padding."""
    token_ids = np.full((len(rows), token_count), PAD, np.int32)
    token_words = np.full((len(rows), token_count), -1, np.int32)
    word_features = np.zeros((len(rows), word_count, FEATURES_PER_WORD), np.int32)
    for index, row in enumerate(rows):
        token_ids[index, : len(row.token_ids)] = row.token_ids
        token_words[index, : len(row.token_ids)] = row.token_words
        word_features[index, : len(row.word_features)] = row.word_features
    return {"token_ids": token_ids, "token_words": token_words, "word_features": word_features}


def _feature_id(slot: int, feature: str) -> int:
    return 2 + zlib.crc32(feature.encode(), slot) % (FEATURE_BUCKETS - 2)


def _parts(words: Sequence[AnalysedWord]) -> Iterator[Sequence[AnalysedWord]]:
    count = -(-len(words) // LONGEST_PART)
    for start, end in pairwise(len(words) * part // count for part in range(count + 1) if count):
        yield words[start:end]


def _parse_rows(models: Models, rows: list[Row]) -> list[Parse]:
    names = models.repository[PARSER].settings["relations"]
    by_shape: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        by_shape[bucket(len(row.token_ids)), bucket(len(row.word_features))].append(index)
    requests = (
        request
        for shape, indices in by_shape.items()
        for request in models.split(PARSER, stack_rows([rows[index] for index in indices], *shape))
    )
    results = (
        result
        for output in models.run_each(PARSER, requests)
        for result in zip(output["arc_scores"], output["dependent_scores"], output["head_scores"], strict=True)
    )
    parses = {}
    order = (index for indices in by_shape.values() for index in indices)
    for index, (arcs, as_dependent, as_head) in zip(order, results, strict=True):
        size = len(rows[index].word_features)
        heads = best_heads(arcs[:size, :size])
        relations = (as_dependent[1:size] + as_head[heads]).argmax(axis=1)
        parses[index] = Parse(heads.tolist(), [names[relation] for relation in relations])
    return [parses[index] for index in range(len(rows))]
