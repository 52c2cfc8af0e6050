"""The default method: a Bi-LSTM over sentence vectors and cohesion features, and the reading of its output."""

from collections.abc import Iterator

import numpy as np

from textseam.arrays import Bools, Floats, Ints, unit_rows
from textseam.inference.backend import Tensors
from textseam.inference.encoded import SENTENCE_WIDTH, EncodedDocument
from textseam.inference.tokens import LENGTH_BUCKETS, bucket
from textseam.inference.word_vectors import WORD_VECTOR_WIDTH
from textseam.segmentation.boundaries import Boundaries, calibrated
from textseam.segmentation.cohesion import cohesion_features

BOUNDARY_TAGGER = "boundary_tagger"
CONTENT_WIDTH = SENTENCE_WIDTH + WORD_VECTOR_WIDTH
_WINDOW, _MARGIN = LENGTH_BUCKETS[-1], 64
_DOUBT_ABOUT_A_HEADING = 0.1


def tagger_boundaries(encoded: EncodedDocument) -> Boundaries:
    settings = encoded.models.repository[BOUNDARY_TAGGER].settings
    settings = settings["prose" if encoded.document.speakers is None else "dialogue"]
    probabilities = calibrated(tagger_logits(encoded)[1:], settings["calibration"])
    probabilities = _with_headings(probabilities, encoded.document.is_heading)
    strengths = gathered(probabilities, settings["reach"])
    return Boundaries(strengths >= settings["threshold"], probabilities, strengths)


def tagger_logits(encoded: EncodedDocument) -> Floats:
    spans = list(windows(len(encoded)))
    outputs = encoded.models.run_each(BOUNDARY_TAGGER, (_window_inputs(encoded, window) for window, _ in spans))
    return np.concatenate([output["logits"][0, kept] for output, (_, kept) in zip(outputs, spans, strict=True)])


def windows(count: int) -> Iterator[tuple[Ints, slice]]:
    """The sentences of each window, and the part of it whose verdicts count. The rest is context."""
    parts = max(1, -(-(count - 2 * _MARGIN) // (_WINDOW - 2 * _MARGIN)))
    inner = [_MARGIN + (count - 2 * _MARGIN) * part // parts for part in range(1, parts)]
    for start, end in zip([0, *inner], [*inner, count], strict=True):
        first = max(0, start - _MARGIN)
        yield np.arange(first, min(count, end + _MARGIN)), slice(start - first, end - first)


def content_features(sentence_vectors: Floats, word_sums: Floats) -> Floats:
    return np.concatenate([sentence_vectors, unit_rows(word_sums)], axis=-1, dtype=np.float32)


def speaker_numbers(speakers: list[str] | None, window: Ints) -> Ints | None:
    numbers: dict[str, int] = {}
    return None if speakers is None else np.array([numbers.setdefault(speakers[i], len(numbers)) for i in window])


def _window_inputs(encoded: EncodedDocument, window: Ints) -> Tensors:
    document, vectors = encoded.document, encoded.sentence_vectors[window]
    cohesion = cohesion_features(
        encoded.tokens.take(window),
        encoded.models.word_vectors,
        vectors[:, : SENTENCE_WIDTH // 2],
        speaker_numbers(document.speakers, window),
        document.starts_paragraph[window],
    )
    padding = ((0, bucket(len(window)) - len(window)), (0, 0))
    return {
        "content": np.pad(content_features(vectors, encoded.word_sums[window]), padding)[None],
        "cohesion": np.pad(cohesion, padding)[None],
        "length": np.array([[len(window)]], np.int64),
    }


def _with_headings(probabilities: Floats, is_heading: Bools) -> Floats:
    """A heading opens a section, and belongs with what follows it."""
    unchanged = (1 - probabilities) * (1 - np.append(probabilities[1:], 0))
    return np.where(is_heading[:-1], 0, np.where(is_heading[1:], 1 - _DOUBT_ABOUT_A_HEADING * unchanged, probabilities))


def gathered(probabilities: Floats, reach: float) -> Floats:
    """Let each likely gap draw probability from its neighbours, up to one boundary's worth.

    The tagger is often sure of a change and unsure of its exact place, most of all in meetings. `reach` is a
    share of the expected segment length, so the document's own evidence sets the scale.
    """
    expected_cuts = float(probabilities.sum())
    radius = min(_MARGIN, reach * (len(probabilities) + 1) / (expected_cuts + 1))
    side = int(radius)
    pull = 1 - np.abs(np.arange(-side, side + 1)) / (radius + 1e-9)
    left = np.pad(probabilities.astype(np.float64), side)
    strengths = np.zeros(len(probabilities))
    for gap in np.argsort(-probabilities, kind="stable")[: int(6 * expected_cuts) + 4].tolist():
        near = left[gap : gap + 2 * side + 1]
        own, near[side] = near[side], 0
        offered = near * pull
        taken = min(total := float(offered.sum()), 1 - own) if own else 0
        near -= offered * (taken / total if taken else 0)
        # Gathered mass saturates, so the gap's own probability still orders the sure ones.
        strengths[gap] = own + 0.9 * taken
    return strengths + left[side : side + len(probabilities)]
