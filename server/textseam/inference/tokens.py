"""Subword tokens, and packing them into rows of a few fixed lengths."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import sparse
from sentencepiece import SentencePieceProcessor, ThreadPool

from textseam.arrays import Ints, bounds_of, ranges
from textseam.inference.call import current_call

OPEN, PAD, CLOSE, UNKNOWN = 0, 1, 2, 3
VOCABULARY_SIZE = 250_002

# Triton merges only requests of equal shape, so every row has one of these lengths.
LENGTH_BUCKETS = (16, 32, 64, 128, 256, 512)
PACKED_ROW_TOKENS = 128
PACKED_ROW_PIECES = 16
_OPEN_ROWS = 8
_FEW_TEXTS = 100


def bucket(length: int) -> int:
    """The shortest allowed row length that holds `length` tokens."""
    return next(size for size in LENGTH_BUCKETS if size >= length)


@dataclass(frozen=True)
class Tokens:
    """The tokens of several texts, end to end: text i has `ids[bounds[i]:bounds[i + 1]]`."""

    ids: Ints
    bounds: Ints

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> Ints:
        return self.ids[self.bounds[index] : self.bounds[index + 1]]

    @property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    def take(self, indices: Ints) -> "Tokens":
        lengths = self.bounds[indices + 1] - self.bounds[indices]
        return Tokens(self.ids[ranges(self.bounds[indices], lengths)], bounds_of(lengths))

    def counts(self) -> tuple[sparse.csr_array, Ints]:
        """A text-by-token count matrix, and the token id of each of its columns."""
        vocabulary, columns = np.unique(self.ids, return_inverse=True)
        entries = (np.ones(len(columns), np.float32), columns, self.bounds.copy())
        matrix = sparse.csr_array(entries, shape=(len(self), len(vocabulary)))
        matrix.sum_duplicates()
        return matrix, vocabulary


class _Helper(threading.local):
    """SentencePiece would start a thread for every batch. Each caller keeps one, so none waits behind a book."""

    def __init__(self) -> None:
        self.pool = ThreadPool(1)


class Tokenizer:
    """The encoder's SentencePiece model, which loads far faster and smaller than its `tokenizer.json`."""

    def __init__(self, model_file: Path) -> None:
        self._pieces = SentencePieceProcessor(model_file=str(model_file))
        self._helper = _Helper()

    def encode(self, texts: Sequence[str]) -> Tokens:
        # One by one needs no second thread, but gives up the GIL for each text, and in a crowd waits to get it back.
        if len(texts) <= (1 if current_call().crowded else _FEW_TEXTS):
            return _joined([self._pieces.encode(text) for text in texts])
        return _joined(self._pieces.encode(list(texts), thread_pool=self._helper.pool))

    def encode_with_offsets(self, texts: Sequence[str]) -> tuple[Tokens, Ints]:
        """Also gives each token's `[start, end)` in its own text; that includes the space before a word."""
        encoded = self._pieces.encode_as_offset_mapping(list(texts), thread_pool=self._helper.pool)
        offsets = np.fromiter(chain.from_iterable(pair for text in encoded for pair in text["offsets"]), np.int64)
        return _joined([text["ids"] for text in encoded]), offsets.reshape(-1, 2)

    def pieces(self, ids: Ints) -> list[str]:
        """The spelling of each token, with U+2581 for the space before a word."""
        return list(self._pieces.id_to_piece(np.where(ids > UNKNOWN, ids - 1, 0).tolist()))


def _joined(texts: Sequence[Sequence[int]]) -> Tokens:
    ids = np.fromiter(chain.from_iterable(texts), np.int32)
    # The encoder's table is SentencePiece's, shifted by one to make room for padding.
    return Tokens(np.where(ids == 0, UNKNOWN, ids + 1), bounds_of(np.array([len(text) for text in texts])))


@dataclass(frozen=True)
class PackedRows:
    """Texts packed several to a row. A text too long for a row is cut into even pieces."""

    token_ids: Ints
    piece_text: Ints
    piece_row: Ints
    piece_slot: Ints
    """Which of its row's pieces each piece is."""
    piece_length: Ints
    token_cells: Ints
    """For each token of the input, its index in `token_ids.ravel()`."""


def pack(tokens: Tokens) -> PackedRows:
    """Pack texts so that almost nothing is padding. The encoder keeps the pieces of a row apart."""
    lengths = tokens.lengths
    piece_counts = np.maximum(1, -(-lengths // (PACKED_ROW_TOKENS - 2)))
    piece_text = np.repeat(np.arange(len(tokens)), piece_counts)
    ordinal = ranges(np.zeros_like(piece_counts), piece_counts)
    whole, parts = lengths[piece_text], piece_counts[piece_text]
    piece_length = whole * (ordinal + 1) // parts - whole * ordinal // parts

    row, slot, offset = _first_fit((piece_length + 2).tolist()).T
    width = bucket(int((offset + piece_length + 2).max(initial=0)))
    token_ids = np.full((row.max(initial=-1) + 1, width), PAD, np.int32)
    token_ids[row, offset] = OPEN
    token_ids[row, offset + piece_length + 1] = CLOSE
    cells = ranges(row * width + offset + 1, piece_length)
    token_ids.ravel()[cells] = tokens.ids
    return PackedRows(token_ids, piece_text, row, slot, piece_length, cells)


def _first_fit(sizes: list[int]) -> Ints:
    """The row, slot and offset of each piece. Only the newest rows are tried, which keeps this linear."""
    used: list[int] = []
    slots: list[int] = []
    places = []
    for size in sizes:
        for row in range(max(0, len(used) - _OPEN_ROWS), len(used)):
            if used[row] + size <= PACKED_ROW_TOKENS and slots[row] < PACKED_ROW_PIECES:
                break
        else:
            row = len(used)
            used.append(0)
            slots.append(0)
        places.append((row, slots[row], used[row]))
        used[row] += size
        slots[row] += 1
    return np.array(places, np.int64).reshape(-1, 3)
