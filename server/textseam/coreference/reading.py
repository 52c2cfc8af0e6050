"""Running the Bi-LSTM over a document's windows, and gathering its candidate mentions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from math import inf

import numpy as np

from textseam.arrays import Floats
from textseam.coreference import korean_selection
from textseam.coreference.mentions import CERTAIN, GENDERS, PROBABLY_OTHER, Candidates, Discourse, Mentions
from textseam.coreference.proposals import NAME_THRESHOLD, PHRASE_THRESHOLD, Method, Origin, Supplied
from textseam.coreference.types import TYPES
from textseam.coreference.windows import PHRASE_SHARE, Window, cut_windows
from textseam.coreference.words import Span
from textseam.inference.backend import Tensors
from textseam.inference.call import current_call
from textseam.inference.models import Models
from textseam.inference.tokens import bucket

READER = "coref_bilstm"
READER_OUTPUTS = ("spans", "logits", "classes", "mentions", "queries", "keys")

_FEWEST_GIVEN, _MOST_GIVEN = 32, 512
_WINDOWS_A_STEP = 64

_Row = tuple[Window, list[tuple[Span, Supplied]]]


@dataclass(frozen=True)
class Reading:
    """The candidates, and their vectors in half precision."""

    mentions: Mentions
    vectors: Floats
    queries: Floats
    keys: Floats


def read_mentions(
    discourse: Discourse, models: Models, supplied: dict[Span, Supplied], detect: bool, method: Method
) -> Reading | None:
    """None if there is no candidate."""
    windows = cut_windows(discourse.words, discourse.quotations > 0, models.tokenizer)
    rows = sorted((row for row in _rows(windows, supplied) if detect or row[1]), key=_shape)
    settles_names = detect and discourse.is_korean and method.rules
    thresholds = (PHRASE_THRESHOLD if detect else inf, NAME_THRESHOLD if settles_names else inf)
    parts: list[Tensors] = []
    for outputs in models.run_each(READER, _requests(models, rows)):
        for index in range(len(outputs["spans"])):
            parts.append(
                _proposals(rows[len(parts)], {name: value[index] for name, value in outputs.items()}, thresholds)
            )
    if not parts:
        return None
    # The last row is blank. It describes a span that the network has not read.
    blank = {name: np.zeros((1, *value.shape[1:]), value.dtype) for name, value in parts[0].items()}
    found = {name: np.concatenate([part[name] for part in (*parts, blank)]) for name in blank}
    found["given_types"][korean_selection.NO_PROPOSAL] = -1
    parts.clear()

    spans, origins = found["spans"][:-1], found["origins"][:-1]
    if settles_names:
        choices = korean_selection.select(discourse.words, spans, found["logits"][:-1], origins)
        table = np.array([(*choice.span, *choice[1:]) for choice in choices], np.int64).reshape(-1, 5)
        spans, (order, origins, is_thing) = table[:, :2], table[:, 2:].T
    else:
        order = np.lexsort((-spans[:, 1], spans[:, 0]))
        spans, origins = spans[order], origins[order]
        is_thing = (origins == Origin.PRONOUN) & discourse.is_korean  # no detector has run to say otherwise
    if not len(order):
        return None
    current_call().check()

    types, genders, roles = np.split(found["classes"][order], [len(TYPES), len(TYPES) + len(GENDERS)], axis=1)
    types[is_thing > 0] = PROBABLY_OTHER
    is_name = origins >= Origin.DETECTED_NAME
    logits = np.where(is_name, CERTAIN, found["logits"][order])
    candidates = Candidates(spans, is_name, found["given_types"][order], logits, types, genders, roles)
    return Reading(Mentions(discourse, candidates), *(found[name][order] for name in ("mentions", "queries", "keys")))


def _rows(windows: list[Window], supplied: dict[Span, Supplied]) -> Iterator[_Row]:
    """Each window with the supplied spans that start in it. One with very many is read more than once."""
    entries = sorted(supplied.items(), key=lambda entry: (entry[0][0], -entry[0][1]))
    bounds = np.searchsorted([first for (first, _), _ in entries], [w.first_word for w in windows]).tolist()
    for window, start, end in zip(windows, bounds, [*bounds[1:], len(entries)], strict=False):
        for first in range(start, max(end, start + 1), _MOST_GIVEN):
            yield window, entries[first : min(end, first + _MOST_GIVEN)]


def _requests(models: Models, rows: list[_Row]) -> Iterator[Tensors]:
    for start in range(0, len(rows), _WINDOWS_A_STEP):
        for _, group in groupby(rows[start : start + _WINDOWS_A_STEP], _shape):
            alike = list(group)
            given = np.zeros((len(alike), _shape(alike[0])[1], 2), np.int32)
            for index, (window, entries) in enumerate(alike):
                spans = np.array([span for span, _ in entries], np.int64).reshape(-1, 2)
                given[index, : len(spans)] = np.minimum(spans - window.first_word, len(window) - 1)
            token_ids, features = map(np.stack, zip(*(window.padded() for window, _ in alike), strict=True))
            yield from models.split(READER, {"token_ids": token_ids, "word_features": features, "given_spans": given})


def _shape(row: _Row) -> tuple[int, int]:
    return row[0].size, bucket(max(len(row[1]), _FEWEST_GIVEN)) if row[1] else 1


def _proposals(row: _Row, outputs: Tensors, thresholds: tuple[float, float]) -> Tensors:
    """One row's phrases and names that pass their thresholds, and then its supplied spans."""
    window, entries = row
    detected, phrase_count = len(outputs["logits"]), window.size // PHRASE_SHARE
    is_phrase = np.arange(detected) < phrase_count
    passed = np.flatnonzero(outputs["logits"] > np.where(is_phrase, *thresholds))
    slots = np.append(passed, detected + np.arange(len(entries)))
    given = np.array([(*span, supplied.origin, supplied.type_index) for span, supplied in entries], np.int64).reshape(
        -1, 4
    )
    return {
        "spans": np.concatenate([outputs["spans"][passed] + window.first_word, given[:, :2]]),
        "logits": np.append(outputs["logits"][passed], np.full(len(entries), CERTAIN)),
        "origins": np.append(np.where(is_phrase[passed], Origin.PHRASE, Origin.DETECTED_NAME), given[:, 2]),
        "given_types": np.append(np.full(len(passed), -1), given[:, 3]),
        "classes": outputs["classes"][slots],
        **{name: outputs[name][slots] for name in ("mentions", "queries", "keys")},
    }
