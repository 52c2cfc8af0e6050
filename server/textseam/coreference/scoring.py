"""Coarse-to-fine scores: a bilinear score shortlists antecedents, and a small network scores the shortlist."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textseam.arrays import Array, Floats, Ints
from textseam.coreference.pairs import NOTHING, REACH, SHORTLIST, Pairs, coarse_scores, log_distances
from textseam.coreference.reading import Reading
from textseam.inference.backend import Tensors
from textseam.inference.models import Models
from textseam.inference.tokens import bucket

SCORER = "coref_pairs"
_BLOCK = 128
_TABLE_STEP = 128


@dataclass(frozen=True)
class Shortlists:
    """One row for each mention. Having no antecedent scores zero."""

    antecedents: Ints
    scores: Floats


def score_antecedents(reading: Reading, models: Models, use_types: bool) -> Shortlists:
    count, pairs = len(reading.mentions), Pairs(reading.mentions, use_types)
    antecedents, scores = np.empty((count, SHORTLIST), np.int32), np.empty((count, SHORTLIST), np.float32)

    def requests() -> Iterator[Tensors]:
        for start in range(0, count, _BLOCK):
            rows = np.arange(start, min(count, start + _BLOCK))
            antecedents[rows], scores[rows] = _coarse(reading, pairs, rows)
            yield _request(reading, pairs, rows, antecedents[rows])

    for block, outputs in enumerate(models.run_each(SCORER, requests())):
        own = scores[block * _BLOCK : (block + 1) * _BLOCK]
        own += outputs["scores"][0, : len(own)]
    scores[antecedents < 0] = NOTHING
    return Shortlists(antecedents, scores)


def _coarse(reading: Reading, pairs: Pairs, rows: Ints) -> tuple[Ints, Floats]:
    queries = reading.queries[rows].astype(np.float32)
    nearby = np.arange(max(0, rows[0] - REACH), rows[-1] + 1)
    distances, reachable = log_distances(rows, nearby)
    near_scores = coarse_scores(queries, reading.keys[nearby].astype(np.float32), distances)
    shortlist = pairs.shortlist(rows, nearby, np.where(reachable, near_scores, NOTHING))

    listed, places = np.unique(np.maximum(shortlist, 0), return_inverse=True)
    scores = coarse_scores(queries, reading.keys[listed].astype(np.float32), log_distances(rows, listed)[0])
    return shortlist, np.take_along_axis(scores, places.reshape(shortlist.shape), 1)


def _request(reading: Reading, pairs: Pairs, rows: Ints, shortlist: Ints) -> Tensors:
    """Each vector is sent once, in a table that the rows and their antecedents index."""
    table, places = np.unique(np.column_stack([rows, np.maximum(shortlist, 0)]), return_inverse=True)
    places = places.reshape(len(rows), -1).astype(np.int32)
    padded_rows = bucket(len(rows))
    return {
        "mentions": _padded(reading.vectors[table], -(-len(table) // _TABLE_STEP) * _TABLE_STEP),
        "anaphors": _padded(places[:, 0], padded_rows),
        "antecedents": _padded(places[:, 1:], padded_rows),
        "pair_features": _padded(pairs.features(rows, shortlist).astype(np.int16), padded_rows),
    }


def _padded(values: Array, length: int) -> Array:
    row = np.zeros((1, length, *values.shape[1:]), values.dtype)
    row[0, : len(values)] = values
    return row
