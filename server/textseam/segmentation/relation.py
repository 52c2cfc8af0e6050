"""The relation CNN of Lee and Lee (2016): does the topic change between sentences i - 1, i and j, j + 1?"""

import numpy as np

from textseam.arrays import Floats, Ints, unit_rows
from textseam.inference.backend import Tensors
from textseam.inference.models import Models
from textseam.inference.tokens import bucket

RELATION_CNN = "relation_cnn"
_GAPS_A_ROW = 16
_MOST_GAPS_IN_ONE_ROW = 64
"""Rows overlap and the last is padded, which would be a sixth of a short document's cost."""
BAND = 32
_LEFT_SENTENCES_A_ROW = 16


def relation_inputs(word_sums: Floats) -> Floats:
    """Unit vectors, rounded as a resume token stores them, so that a resumed stream decides alike."""
    return unit_rows(word_sums).astype(np.float16).astype(np.float32)


def gap_logits(models: Models, sentences: Floats) -> Floats:
    """One for each gap. At the document's edges the outermost sentence stands in for the missing one."""
    count = len(sentences) - 1
    size = -(-count // 4) * 4 if count <= _MOST_GAPS_IN_ONE_ROW else _GAPS_A_ROW
    rows = np.arange(0, count, size)[:, None] + np.arange(-1, size + 2)
    steps = range(0, len(rows), 256)
    return np.concatenate([_row_logits(models, sentences[rows[s : s + 256].clip(0, count)]) for s in steps])[:count]


def window_logit(models: Models, four_sentences: Floats) -> float:
    return float(_row_logits(models, four_sentences[None])[0])


def _row_logits(models: Models, rows: Floats) -> Floats:
    gaps = rows.shape[1] - 3
    pairs = np.tile(np.arange(gaps)[:, None] + [0, 2], (len(rows), 1, 1))
    logits: Floats = models.run(RELATION_CNN, {"sentences": rows, "pairs": pairs})["logits"].ravel()
    return logits


def pair_logits(models: Models, sentences: Floats, first: int, end: int) -> Floats:
    """The symmetric matrix of pairs among sentences `first` to `end`, with minus infinity on its diagonal.

    Only pairs up to `BAND` apart are judged, so that cost is linear in short texts too. The rest are NaN.
    """
    count = end - first
    logits = np.full((count, count), np.nan, np.float32)
    np.fill_diagonal(logits, -np.inf)
    pairs = np.argwhere(np.tri(count, k=BAND, dtype=bool) & ~np.tri(count, dtype=bool))
    rows = np.split(pairs, np.flatnonzero(np.diff(pairs[:, 0] // _LEFT_SENTENCES_A_ROW)) + 1)
    outputs = models.run_each(RELATION_CNN, (_pair_row(sentences, first + row) for row in rows))
    for (left, right), output in zip((row.T for row in rows), outputs, strict=True):
        logits[left, right] = logits[right, left] = output["logits"][0, : len(left)]
    return logits


def _pair_row(sentences: Floats, pairs: Ints) -> Tensors:
    """A row holds one run of sentences, whose convolution terms all its pairs share."""
    start = pairs[0, 0] - 1
    run = (start + np.arange(_LEFT_SENTENCES_A_ROW + BAND + 2)).clip(0, len(sentences) - 1)
    padded = np.pad(pairs - start - [1, 0], ((0, bucket(len(pairs)) - len(pairs)), (0, 0)))
    return {"sentences": sentences[run][None], "pairs": padded[None]}
