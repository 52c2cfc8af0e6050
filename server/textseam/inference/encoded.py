"""A document with its tokens and vectors, each computed at most once however many tasks read it."""

from collections.abc import Iterable

import numpy as np

from textseam.arrays import Floats, Ints
from textseam.inference.call import current_call
from textseam.inference.models import Models
from textseam.inference.tokens import PackedRows, Tokens, pack
from textseam.text.document import Document

ENCODER = "encoder"
SENTENCE_WIDTH = 768


class EncodedDocument:
    # Not `cached_property`: before Python 3.12 that holds one lock for all instances, and so for all calls.
    _tokens: Tokens | None = None
    _word_sums: Floats | None = None
    _sentence_vectors: Floats | None = None

    def __init__(self, document: Document, models: Models) -> None:
        self.document = document
        self.models = models

    def __len__(self) -> int:
        return len(self.document)

    @property
    def tokens(self) -> Tokens:
        if self._tokens is None:
            with current_call().stage("tokenize"):
                self._tokens = self.models.tokenizer.encode(self.document.sentences)
        return self._tokens

    @property
    def word_sums(self) -> Floats:
        """Each sentence's summed static word vectors. No transformer runs."""
        if self._word_sums is None:
            self._word_sums = self.models.word_vectors.sums(self.tokens)
        return self._word_sums

    @property
    def sentence_vectors(self) -> Floats:
        """From the encoder, for each sentence: its mean token state, then the state of its opening words."""
        if self._sentence_vectors is None:
            self._sentence_vectors = encode_sentences(self.models, self.tokens)
        return self._sentence_vectors

    def only(self, indices: Ints) -> "EncodedDocument":
        """Just these sentences. The encoder still runs once for the whole document, if at all."""
        return _Excerpt(self, indices)


class _Excerpt(EncodedDocument):
    def __init__(self, whole: EncodedDocument, indices: Ints) -> None:
        super().__init__(whole.document.only(indices), whole.models)
        self._whole, self._indices = whole, indices
        self._tokens = whole.tokens.take(indices)

    @property
    def sentence_vectors(self) -> Floats:
        if self._sentence_vectors is None:
            self._sentence_vectors = self._whole.sentence_vectors[self._indices]
        return self._sentence_vectors


def encode_sentences(models: Models, tokens: Tokens) -> Floats:
    rows = pack(tokens)
    outputs = models.run_each(ENCODER, models.split(ENCODER, {"token_ids": rows.token_ids}))
    return unpack_sentences(rows, (output["piece_vectors"] for output in outputs), len(tokens))


def unpack_sentences(rows: PackedRows, batches: Iterable[Floats], count: int) -> Floats:
    """Gather each sentence's vector from its row. A long one's mean covers all its pieces."""
    half = SENTENCE_WIDTH // 2
    first = np.diff(rows.piece_text, prepend=-1) > 0
    sizes = rows.piece_length + 2
    shares = (sizes / np.bincount(rows.piece_text, sizes)[rows.piece_text]).astype(np.float32)
    by_row = np.argsort(rows.piece_row, kind="stable")
    sorted_rows = rows.piece_row[by_row]
    vectors = np.zeros((count, SENTENCE_WIDTH), np.float32)
    row = 0
    for batch in batches:
        pieces = by_row[slice(*np.searchsorted(sorted_rows, [row, row + len(batch)]))]
        found = batch[rows.piece_row[pieces] - row, rows.piece_slot[pieces]]
        found[:, :half] *= shares[pieces, None]
        vectors[rows.piece_text[pieces[first[pieces]]], half:] = found[first[pieces], half:]
        for text, mean in zip(rows.piece_text[pieces], found[:, :half], strict=True):
            vectors[text, :half] += mean
        row += len(batch)
    return vectors
