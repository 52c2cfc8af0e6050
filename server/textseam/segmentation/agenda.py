"""Agenda items of a long conversation.

The tagger hears where an item might start, but outside the meetings that it was trained on it misjudges how many
there are. Here every way of dividing the talk is weighed by the evidence for each of its items, with weights
that were fitted on meetings which the tagger had not seen. A gap's probability is its share of all that weight.
"""

from collections.abc import Sequence

import numpy as np

from textseam.arrays import Floats, Ints
from textseam.inference.call import current_call
from textseam.inference.tokens import Tokens
from textseam.inference.word_vectors import WordVectors
from textseam.segmentation.agenda_evidence import Cells, sureness
from textseam.segmentation.windows import windows

LONG_CONVERSATION_TOKENS = 2500
FEWEST_CELLS = 3
_BEYOND_DOUBT, _SURENESS_FROM_DOUBT_TO_TRUST = 0.9, (0.42, 0.55)
# Chosen by cross-validation on ami and icsi, and on the training and dev splits of committee and vcsum.
_SURENESS_FOR_A_SAY, _LARGEST_SAY = (0.08, 0.2), 0.6
_MOST_CUTS, _TOKENS_A_FURTHER_CUT = 7, 4000


def agenda_probabilities(
    tokens: Tokens, speakers: Ints, by_tagger: Floats, word_vectors: WordVectors, weights: Sequence[float]
) -> Floats:
    """One for each gap."""
    # Where most of the tagger's probability sits on gaps that it is sure of, as in a log of short chats, it is right.
    sure = sureness(by_tagger)
    trust = float(np.interp(sure, _SURENESS_FROM_DOUBT_TO_TRUST, [0, 1]))
    if trust == 1:
        return by_tagger
    cells = Cells(tokens, speakers, by_tagger)
    if len(cells) < FEWEST_CELLS:
        return by_tagger
    shares = []
    for window, kept in windows(len(cells)):
        current_call().check()
        item_shares, _ = weigh_divisions(cells.evidence(window, word_vectors).scores(np.array(weights)))
        shares.append(np.append(0, item_shares.sum(1)[1:-1])[kept])
    # Few talks in training kept to one topic, so the tagger knows them better.
    probabilities = _at_most(cells.spread(np.concatenate(shares)), 2 * by_tagger.sum())
    # In a familiar kind of meeting the tagger is surer, and places cuts better than the weights allow for.
    say = np.interp(sure, _SURENESS_FOR_A_SAY, [0, _LARGEST_SAY])
    probabilities += say * (_at_most(cells.cues[1:], 1.2 * probabilities.sum()) - probabilities)
    probabilities = _at_most(probabilities, max(_MOST_CUTS, len(tokens.ids) / _TOKENS_A_FURTHER_CUT))
    probabilities += trust * (by_tagger - probabilities)
    return np.where(by_tagger >= _BEYOND_DOUBT, np.maximum(by_tagger, probabilities), probabilities)


def _at_most(probabilities: Floats, expected_cuts: float) -> Floats:
    return probabilities * min(1, expected_cuts / (float(probabilities.sum()) + 1e-9))


def weigh_divisions(scores: Floats) -> tuple[Floats, float]:
    """Forward-backward, from the score of an item for each first cell and end.

    Gives the probability of each item, and the logarithm of all divisions' weight.
    """
    count = len(scores) - 1
    before, after = np.zeros(count + 1), np.zeros(count + 1)
    for end in range(1, count + 1):
        first = count - end
        before[end] = np.logaddexp.reduce(before[:end] + scores[:end, end])
        after[first] = np.logaddexp.reduce(after[first + 1 :] + scores[first, first + 1 :])
    logs = np.where(np.tri(count + 1, dtype=bool), -np.inf, before[:, None] + scores + after - after[0])
    return np.exp(logs), float(after[0])
