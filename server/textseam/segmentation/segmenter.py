"""Segmenting a whole document: check the options, ask the method, place the cuts."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from textseam.arrays import Bools, Floats, Ints
from textseam.errors import InvalidInputError
from textseam.inference.encoded import EncodedDocument
from textseam.segmentation import lee
from textseam.segmentation.boundaries import Boundaries
from textseam.segmentation.causal import CausalSettings
from textseam.segmentation.dialogue import DIALOGUE_LSTM, dialogue_logits
from textseam.segmentation.hybrid import Thesaurus, hybrid_gaps
from textseam.segmentation.placement import Placement
from textseam.segmentation.relation import RELATION_CNN
from textseam.segmentation.sizes import TokenCounter
from textseam.segmentation.tagger import tagger_boundaries
from textseam.segmentation.types import (
    LANGUAGES,
    CutReason,
    Granularity,
    Segment,
    Segmentation,
    SegmentMethod,
    SegmentOptions,
)
from textseam.text.document import Document
from textseam.text.language import require_language

_LARGEST_C99_MASK = 31
_INSIDE_CODE_OR_TABLE = -20.0


def segment(
    encoded: EncodedDocument,
    options: SegmentOptions,
    token_counter: TokenCounter | None = None,
    thesaurus: Thesaurus | None = None,
) -> Segmentation:
    document, limits = encoded.document, options.limits
    _check(document, options)
    if options.segment_count:
        options = replace(options, granularity=Granularity.DEFAULT)
    gaps = None
    if options.method is SegmentMethod.HYBRID:
        gaps, cuts, probabilities = hybrid_gaps(encoded, options.hybrid, thesaurus)
        boundaries = Boundaries.ranked_by_probability(cuts, probabilities).without(_code_and_tables(document))
        boundaries = boundaries.at(options.granularity)
    else:
        boundaries = find_boundaries(encoded, options)
    scores = np.append(1.0, boundaries.probabilities)[: len(document)]
    if not document.text:
        return Segmentation([], scores, gaps)

    if options.segment_count:
        boundaries = boundaries.strongest(options.segment_count - 1)
    gains = np.where(document.is_glued[1:], _INSIDE_CODE_OR_TABLE, boundaries.gains)
    counter = token_counter or TokenCounter.of_encoder(encoded.models)
    edges = Placement(document, limits, options.segment_count, counter).edges(gains)
    forced = ~boundaries.cuts & limits.has_maximum
    return Segmentation(_segments(document, edges, scores, np.append(False, forced)), scores, gaps)


def find_boundaries(encoded: EncodedDocument, options: SegmentOptions) -> Boundaries:
    """The method's own cuts at the granularity asked for, before any limit applies."""
    worded = np.flatnonzero([bool(sentence) for sentence in encoded.document.sentences])
    if len(worded) < 2:
        return Boundaries.none(len(encoded) - 1)
    if len(worded) < len(encoded):  # a blank sentence says nothing, so the methods never see it
        found = find_boundaries(encoded.only(worded), options)
        return found.placed(worded[1:] - 1, len(encoded) - 1)
    glued, repository = _code_and_tables(encoded.document), encoded.models.repository
    if options.method in (SegmentMethod.RELATION_CNN, SegmentMethod.DIALOGUE_LSTM):
        by_cnn = options.method is SegmentMethod.RELATION_CNN
        settings = CausalSettings(**repository[RELATION_CNN if by_cnn else DIALOGUE_LSTM].settings["live"])
        logits = lee.relation_logits(encoded) if by_cnn else dialogue_logits(encoded)[1:]
        return settings.boundaries(logits, options, encoded.document.spans[1:, 0]).without(glued)
    if options.method in lee.COSINE_METHODS:
        boundaries = lee.cosine_boundaries(encoded, options)
    elif options.method in lee.C99_METHODS:
        boundaries = lee.c99_boundaries(encoded, options)
    else:
        return tagger_boundaries(encoded, options.granularity, glued)
    return boundaries.without(glued).at(options.granularity)


def _code_and_tables(document: Document) -> Bools:
    """The gaps inside a code block or table, and the one that parts it from the text that introduces it."""
    glued: Bools = document.is_glued[1:] | np.append(document.is_glued, False)[2:]
    return glued


def _check(document: Document, options: SegmentOptions) -> None:
    require_language(document.language, LANGUAGES)
    limits, count = options.limits, options.segment_count
    for field, value in {"segment_count": count, **vars(limits)}.items():
        if value < 0:
            raise InvalidInputError(field, "must not be negative")
    if limits.min_segment_chars > limits.max_segment_chars > 0:
        raise InvalidInputError("min_segment_chars", f"is above max_segment_chars ({limits.max_segment_chars})")
    size = len(document.text)
    if count > 1 and count * max(1, limits.min_segment_chars) > size:
        cause = ", given min_segment_chars" if limits.min_segment_chars else ""
        raise InvalidInputError("segment_count", f"{size} characters are too few for it{cause}")
    if (
        limits.max_segment_chars
        and -(-size // limits.max_segment_chars) * limits.min_segment_chars > size > limits.max_segment_chars
    ):
        raise InvalidInputError(
            "min_segment_chars", f"{size} characters do not divide into segments within both limits"
        )
    if 0 < count * limits.max_segment_chars < size:
        raise InvalidInputError("segment_count", f"{size} characters are too many for it, given max_segment_chars")
    if count > max(1, len(document)) and not limits.has_maximum:
        raise InvalidInputError("segment_count", f"is above the number of sentences ({len(document)})")
    if options.threshold is not None and not 0 <= options.threshold <= 2:
        raise InvalidInputError("threshold", "must be from 0 to 2")
    if options.c99_mask not in range(3, _LARGEST_C99_MASK + 1, 2):
        raise InvalidInputError("c99_mask", f"must be an odd number from 3 to {_LARGEST_C99_MASK}")
    if not math.isfinite(options.c99_deviations):
        raise InvalidInputError("c99_deviations", "must be a finite number")


def _segments(document: Document, edges: Ints, scores: Floats, forced: Bools) -> list[Segment]:
    starts, ends = document.spans.T
    # An empty sentence belongs to the segment that holds its place.
    firsts = np.searchsorted(np.maximum(ends, starts + 1), edges[:-1], "right").tolist()
    lasts = [*np.searchsorted(starts, edges[1:-1]).tolist(), len(document)]
    segments = []
    for (start, end), first, last in zip(pairwise(edges.tolist()), firsts, lasts, strict=True):
        if start == 0:
            confidence, reason = 1.0, CutReason.START
        elif 0 < first < len(document) and starts[first] == start:
            confidence, reason = float(scores[first]), CutReason.SIZE if forced[first] else CutReason.TOPIC
        else:
            confidence, reason = 0.0, CutReason.SIZE
        segments.append(Segment(start, end, first, last - first, confidence, reason))
    return segments
