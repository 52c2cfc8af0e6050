"""The relation CNN of Lee and Lee (2016): does the topic change between sentences i - 1, i and j, j + 1?"""

from collections.abc import Iterator

import numpy as np

from textseam.arrays import Floats, Ints, unit_rows
from textseam.inference.backend import Tensors
from textseam.inference.models import Models

RELATION_CNN = "relation_cnn"
_GAPS_A_ROW = 16
_TILE = 30
_PAIR_ROW_SENTENCES, _PAIRS_A_ROW = 2 * (_TILE + 1), _TILE * _TILE // 2


def relation_inputs(word_sums: Floats) -> Floats:
    """Unit vectors, rounded as a resume token stores them, so that a resumed stream decides alike."""
    return unit_rows(word_sums).astype(np.float16).astype(np.float32)


def gap_logits(models: Models, sentences: Floats) -> Floats:
    """One for each gap. At the document's edges the outermost sentence stands in for the missing one."""
    count, size = len(sentences) - 1, _GAPS_A_ROW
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
    """The symmetric matrix of every pair among sentences `first` to `end`. Its diagonal is minus infinity."""
    count = end - first
    logits = np.full((count, count), -np.inf, np.float32)
    left, right = np.triu_indices(count, 1)
    tile = left // _TILE * count + right // _TILE
    by_tile = np.argsort(tile, kind="stable")
    groups = np.split(by_tile, np.flatnonzero(np.diff(tile[by_tile])) + 1)
    rows = [row for group in groups for row in np.array_split(group, -(-len(group) // _PAIRS_A_ROW))]

    def requests() -> Iterator[Tensors]:
        for row in rows:
            yield _pair_row(sentences, first + left[row], first + right[row])

    for row, output in zip(rows, models.run_each(RELATION_CNN, requests()), strict=True):
        logits[left[row], right[row]] = logits[right[row], left[row]] = output["logits"][0, : len(row)]
    return logits


def _pair_row(sentences: Floats, left: Ints, right: Ints) -> Tensors:
    """A row holds two runs of sentences, whose convolution terms all its pairs share."""
    half = np.arange(_PAIR_ROW_SENTENCES // 2)
    runs = np.concatenate([left.min() - 1 + half, right.min() + half]).clip(0, len(sentences) - 1)
    pairs = np.column_stack([left - left.min(), len(half) + right - right.min()])
    size = _PAIRS_A_ROW // 4 if len(pairs) <= _PAIRS_A_ROW // 4 else _PAIRS_A_ROW
    return {"sentences": sentences[runs][None], "pairs": np.pad(pairs, ((0, size - len(pairs)), (0, 0)))[None]}
