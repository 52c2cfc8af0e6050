"""The hybrid method from end to end: check the options, compare blocks, weigh the similarities, cut."""

import math

import numpy as np

from textseam.arrays import Bools, Floats, Ints
from textseam.errors import InvalidInputError
from textseam.inference.encoded import EncodedDocument
from textseam.segmentation.hybrid.rules import decide, part_weights
from textseam.segmentation.hybrid.similarities import gap_similarities, read_content
from textseam.segmentation.hybrid.terms import LANGUAGES
from textseam.segmentation.hybrid.thesaurus import Thesaurus
from textseam.segmentation.types import GapSimilarities, HybridOptions
from textseam.text.language import require_language

_WIDEST = 20
_WEIGHTS = ("word_weight", "concept_weight", "tree_weight")


def hybrid_gaps(
    encoded: EncodedDocument, options: HybridOptions, thesaurus: Thesaurus | None = None
) -> tuple[GapSimilarities, Bools, Floats]:
    """For each gap: its similarities, whether to cut, and the probability that a paragraph ends there."""
    _check(options)
    require_language(encoded.document.language, LANGUAGES)
    content = read_content(encoded, thesaurus)
    return judge_gaps(gap_similarities(content, options.window), content.sentence_indices, len(encoded), options)


def judge_gaps(
    similarities: Floats, sentence_indices: Ints, sentence_count: int, options: HybridOptions
) -> tuple[GapSimilarities, Bools, Floats]:
    """`similarities` are those between the sentences that have content. Any other stays with the one before it."""
    separation = np.maximum(0, 1 - part_weights(options) @ similarities)
    cuts, probabilities = decide(separation, options)

    def at_every_gap(values: Floats | Bools, elsewhere: float) -> Floats:
        spread = np.full(max(0, sentence_count - 1), elsewhere)
        spread[sentence_indices[1:] - 1] = values
        return spread

    words, concepts, trees = (at_every_gap(values, 1.0) for values in similarities)
    gaps = GapSimilarities(words, concepts, trees, at_every_gap(separation, 0.0))
    return gaps, at_every_gap(cuts, 0.0) > 0, at_every_gap(probabilities, 0.0)


def _check(options: HybridOptions) -> None:
    for name in (*_WEIGHTS, "threshold"):
        if not 0 <= getattr(options, name) < math.inf:
            raise InvalidInputError(f"hybrid.{name}", "must be a finite number, and not negative")
    if not any(getattr(options, name) for name in _WEIGHTS):
        raise InvalidInputError(
            "hybrid.word_weight", "one of word_weight, concept_weight and tree_weight must be above 0"
        )
    for name in ("window", "range"):
        if not 1 <= getattr(options, name) <= _WIDEST:
            raise InvalidInputError(f"hybrid.{name}", f"must be from 1 to {_WIDEST}")
