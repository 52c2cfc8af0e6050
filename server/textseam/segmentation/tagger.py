"""The default method: a Bi-LSTM over sentence vectors and cohesion features."""

from dataclasses import replace

import numpy as np

from textseam.arrays import Bools, Floats, Ints, unit_rows
from textseam.inference.backend import Tensors
from textseam.inference.encoded import SENTENCE_WIDTH, EncodedDocument
from textseam.inference.tokens import bucket
from textseam.inference.word_vectors import WORD_VECTOR_WIDTH
from textseam.segmentation.agenda import LONG_CONVERSATION_TOKENS, agenda_probabilities
from textseam.segmentation.boundaries import Boundaries, calibrated
from textseam.segmentation.cohesion import cohesion_features
from textseam.segmentation.decoding import decode, major_cuts
from textseam.segmentation.outline import section_starts, top_level_starts, with_headings
from textseam.segmentation.types import Granularity
from textseam.segmentation.windows import windows

BOUNDARY_TAGGER = "boundary_tagger"
CONTENT_WIDTH = SENTENCE_WIDTH + WORD_VECTOR_WIDTH
_NO_START = -30.0


def tagger_boundaries(encoded: EncodedDocument, granularity: Granularity, barred: Bools) -> Boundaries:
    document, models = encoded.document, encoded.models
    settings = models.repository[BOUNDARY_TAGGER].settings
    logits, major_logits = tagger_logits(encoded)[1:].T
    speakers = speaker_numbers(document.speakers, np.arange(len(document)))
    probabilities = calibrated(logits, settings["prose" if speakers is None else "dialogue"])
    # A model trained on no long conversation has no agenda weights.
    if speakers is not None and len(encoded.tokens.ids) >= LONG_CONVERSATION_TOKENS and settings["agenda"]:
        probabilities = agenda_probabilities(
            encoded.tokens, speakers, probabilities, models.word_vectors, settings["agenda"]
        )
    boundaries = decode(with_headings(probabilities, document))
    # Decoding weighs runs of sentences, and alone would pass over a short section among long ones.
    boundaries = replace(boundaries, cuts=boundaries.cuts | section_starts(document)[1:]).without(barred)
    if granularity is not Granularity.COARSE:
        return boundaries.at(granularity)
    if (starts := top_level_starts(document)) is not None:  # the author has said which sections are major
        return replace(boundaries, cuts=boundaries.cuts & starts[1:])
    if speakers is not None:
        return boundaries.at(granularity)
    return major_cuts(boundaries, with_headings(calibrated(major_logits, settings["major"]), document))


def tagger_logits(encoded: EncodedDocument) -> Floats:
    """For each sentence: of a topic starting there, and of a major one."""
    if (unmarked := encoded.document.looks_like_heading).any():  # it never saw one, and would hear a change in each
        logits = np.full((len(encoded), 2), _NO_START, np.float32)
        logits[~unmarked] = tagger_logits(encoded.only(np.flatnonzero(~unmarked)))
        logits[np.argmin(unmarked)] = _NO_START
        return logits
    spans = list(windows(len(encoded)))
    outputs = encoded.models.run_each(BOUNDARY_TAGGER, (_window_inputs(encoded, window) for window, _ in spans))
    return np.concatenate([output["logits"][0, kept] for output, (_, kept) in zip(outputs, spans, strict=True)])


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
