"""Running the Bi-LSTM over a document's windows, and gathering its candidate mentions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from textseam.arrays import Bools, Floats, Ints
from textseam.coreference.mentions import CERTAIN, GENDERS, TYPES, Candidates, Discourse, Mentions
from textseam.coreference.proposals import NAME_THRESHOLD, PHRASE_THRESHOLD, Supplied
from textseam.coreference.windows import PHRASE_SHARE, Window, cut_windows
from textseam.coreference.words import Span
from textseam.inference.backend import Tensors
from textseam.inference.models import Models
from textseam.inference.tokens import bucket

READER = "coref_bilstm"
READER_OUTPUTS = ("spans", "logits", "classes", "mentions", "queries", "keys")

_MOST_GIVEN = 512
_WINDOWS_A_STEP = 64

_Row = tuple[Window, list[tuple[Span, Supplied]]]


@dataclass(frozen=True)
class Reading:
    """The candidates, and their vectors in half precision."""

    mentions: Mentions
    vectors: Floats
    queries: Floats
    keys: Floats


def read_mentions(discourse: Discourse, models: Models, supplied: dict[Span, Supplied], detect: bool) -> Reading | None:
    """None if there is no candidate."""
    windows = cut_windows(discourse.words, discourse.quotations > 0, models.tokenizer)
    rows = [row for row in _rows(windows, supplied) if detect or row[1]]
    parts: list[Tensors] = []
    for outputs in models.run_each(READER, _requests(models, rows)):
        for index in range(len(outputs["spans"])):
            own = {name: value[index] for name, value in outputs.items()}
            parts.append(_choose(rows[len(parts)], own, detect, discourse.is_korean))
    if not any(len(part["spans"]) for part in parts):
        return None

    found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    types, genders, roles = np.split(found["classes"], [len(TYPES), len(TYPES) + len(GENDERS)], axis=1)
    candidates = Candidates(
        found["spans"], found["is_name"], found["given_types"], found["logits"], types, genders, roles
    )
    return Reading(Mentions(discourse, candidates), found["mentions"], found["queries"], found["keys"])


def _rows(windows: list[Window], supplied: dict[Span, Supplied]) -> Iterator[_Row]:
    """Each window with the supplied spans that start in it. One with very many is read more than once."""
    entries = sorted(supplied.items(), key=lambda entry: (entry[0][0], -entry[0][1]))
    bounds = np.searchsorted([first for (first, _), _ in entries], [w.first_word for w in windows]).tolist()
    for window, start, end in zip(windows, bounds, [*bounds[1:], len(entries)], strict=False):
        for first in range(start, max(end, start + 1), _MOST_GIVEN):
            yield window, entries[first : min(end, first + _MOST_GIVEN)]


def _requests(models: Models, rows: list[_Row]) -> Iterator[Tensors]:
    for start in range(0, len(rows), _WINDOWS_A_STEP):
        for length, group in groupby(rows[start : start + _WINDOWS_A_STEP], lambda row: bucket(row[0].size)):
            alike = list(group)
            given = np.zeros((len(alike), bucket(max(len(entries) for _, entries in alike)), 2), np.int32)
            for index, (window, entries) in enumerate(alike):
                spans = np.array([span for span, _ in entries], np.int64).reshape(-1, 2)
                given[index, : len(spans)] = np.minimum(spans - window.first_word, len(window) - 1)
            token_ids, features = map(np.stack, zip(*(window.padded(length) for window, _ in alike), strict=True))
            yield from models.split(READER, {"token_ids": token_ids, "word_features": features, "given_spans": given})


def _choose(row: _Row, outputs: Tensors, detect: bool, is_korean: bool) -> Tensors:
    """One row's candidates, in text order. The outputs hold phrases, then names, then the supplied spans."""
    window, entries = row
    detected, phrase_count = len(outputs["logits"]), bucket(window.size) // PHRASE_SHARE
    spans = outputs["spans"][: detected + len(entries)].astype(np.int64) + window.first_word
    spans[detected:] = np.array([span for span, _ in entries], np.int64).reshape(-1, 2)
    logits = np.append(outputs["logits"], np.full(len(entries), CERTAIN))
    slots = np.arange(len(spans))
    is_detected_name = (slots >= phrase_count) & (slots < detected)
    is_name = np.append(is_detected_name[:detected], [supplied.is_name for _, supplied in entries]).astype(bool)
    stated = [supplied.type_index for _, supplied in entries]
    given_types = np.array([-1] * detected + stated, np.int64)

    kept = slots >= detected
    if detect:
        kept |= (slots < phrase_count) & (logits > PHRASE_THRESHOLD)
    if detect and is_korean:
        binding = np.array([False] * detected + [supplied.binding for _, supplied in entries])
        kept = _settle_names(spans, logits, kept, is_name, is_detected_name, binding)
    logits[is_detected_name] = CERTAIN

    # Of equal spans, the one in the latest slot stays.
    order = np.flatnonzero(kept)
    order = order[np.lexsort((-order, -spans[order, 1], spans[order, 0]))]
    order = order[np.diff(spans[order], axis=0, prepend=-1).any(1)]
    vectors = {name: outputs[name][order].astype(np.float16) for name in ("mentions", "queries", "keys")}
    columns = {
        "spans": spans,
        "logits": logits,
        "is_name": is_name,
        "given_types": given_types,
        "classes": outputs["classes"],
    }
    return {**vectors, **{name: column[order] for name, column in columns.items()}}


def _settle_names(spans: Ints, logits: Floats, kept: Bools, is_name: Bools, detected: Bools, binding: Bools) -> Bools:
    """Korean names never overlap: binding ones come first, then the detector's from its best, then the rest."""
    kept = kept & (binding | ~is_name)
    taken = {word for first, last in spans[kept & binding].tolist() for word in range(first, last + 1)}
    for slot in [
        *np.flatnonzero(detected & (logits > NAME_THRESHOLD)),
        *np.flatnonzero(is_name & ~detected & ~binding),
    ]:
        own = range(spans[slot, 0], spans[slot, 1] + 1)
        if taken.isdisjoint(own):
            taken.update(own)
            kept[slot] = True
    return kept
