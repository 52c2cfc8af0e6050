"""The six methods of Lee and Lee (2016): three ways to compare sentences, each on-line and inside C99."""

import numpy as np
from scipy.special import expit

from textseam.arrays import Bools, Floats
from textseam.inference.encoded import EncodedDocument
from textseam.segmentation.boundaries import Boundaries, calibrated
from textseam.segmentation.c99 import c99
from textseam.segmentation.cosines import Vectors, block_distances, cosine_matrix
from textseam.segmentation.relation import RELATION_CNN, gap_logits, pair_logits, relation_inputs
from textseam.segmentation.terms import term_frequencies
from textseam.segmentation.types import SegmentMethod, SegmentOptions

COSINE_METHODS = (SegmentMethod.COSINE_TF, SegmentMethod.COSINE_EMBEDDING)
C99_METHODS = (SegmentMethod.C99_TF, SegmentMethod.C99_EMBEDDING, SegmentMethod.C99_CNN)


def cosine_boundaries(encoded: EncodedDocument, options: SegmentOptions) -> Boundaries:
    settings = encoded.models.repository[RELATION_CNN].settings[options.method.name]
    distances = cosine_distances(encoded, options.method)
    threshold = settings["threshold"] if options.threshold is None else options.threshold
    return Boundaries.ranked_by_probability(distances >= threshold, calibrated(distances, settings["calibration"]))


def c99_boundaries(encoded: EncodedDocument, options: SegmentOptions) -> Boundaries:
    settings = encoded.models.repository[RELATION_CNN].settings[options.method.name]
    cuts, margins = c99_margins(encoded, options)
    return Boundaries(cuts, calibrated(margins, settings["calibration"]), expit(margins))


def relation_logits(encoded: EncodedDocument) -> Floats:
    return gap_logits(encoded.models, relation_inputs(encoded.word_sums))


def cosine_distances(encoded: EncodedDocument, method: SegmentMethod) -> Floats:
    return block_distances(_vectors(encoded, method))


def c99_margins(encoded: EncodedDocument, options: SegmentOptions) -> tuple[Bools, Floats]:
    by_cnn = options.method is SegmentMethod.C99_CNN
    vectors = relation_inputs(encoded.word_sums) if by_cnn else _vectors(encoded, options.method)

    def similarities(first: int, end: int) -> Floats:
        # C99 reads only ranks, so the negated logit serves for one minus the CNN's output.
        return -pair_logits(encoded.models, vectors, first, end) if by_cnn else cosine_matrix(vectors[first:end])

    cuts, margins = c99(len(encoded), similarities, options.c99_mask, options.c99_deviations)
    return cuts, margins.astype(np.float64)


def _vectors(encoded: EncodedDocument, method: SegmentMethod) -> Vectors:
    if method in (SegmentMethod.COSINE_TF, SegmentMethod.C99_TF):
        return term_frequencies(encoded.document.sentences, encoded.document.language)
    return encoded.word_sums
