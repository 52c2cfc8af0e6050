"""The dialogue LSTM of Yin and Wang: one LSTM reads each utterance backwards, another the conversation forwards."""

from collections.abc import Iterator

import numpy as np

from textseam.arrays import Floats, Ints, ranges
from textseam.inference.encoded import EncodedDocument
from textseam.inference.models import Models
from textseam.inference.tokens import LENGTH_BUCKETS, OPEN, PAD, Tokens
from textseam.segmentation.speakers import speaker_codes

UTTERANCE_LSTM, DIALOGUE_LSTM = "utterance_lstm", "dialogue_lstm"
UTTERANCE_WIDTH = 64
DIALOGUE_STATE_WIDTH = 128
# The LSTM reads towards the opening, and would have forgotten anything further back than this.
_TOKENS_READ = 63
_UTTERANCES_A_ROW = 128


def utterance_rows(tokens: Tokens) -> Iterator[tuple[Ints, Ints]]:
    """For each row length in use: which utterances have it, and their token ids."""
    lengths = np.minimum(tokens.lengths, _TOKENS_READ)
    widths = np.array(LENGTH_BUCKETS)[np.searchsorted(LENGTH_BUCKETS, lengths + 1)]
    for width in np.unique(widths):
        members = np.flatnonzero(widths == width)
        rows = np.full((len(members), width), PAD, np.int32)
        rows[:, 0] = OPEN
        cells = ranges(np.arange(len(members)) * width + 1, lengths[members])
        rows.ravel()[cells] = tokens.ids[ranges(tokens.bounds[members], lengths[members])]
        yield members, rows


def utterance_vectors(models: Models, tokens: Tokens) -> Floats:
    vectors = np.empty((len(tokens), UTTERANCE_WIDTH), np.float32)
    for members, rows in utterance_rows(tokens):
        vectors[members] = models.run(UTTERANCE_LSTM, {"token_ids": rows})["utterances"]
    return vectors


def advance(models: Models, utterances: Floats, speakers: Ints, state: Floats) -> tuple[Floats, Floats]:
    """Each utterance's logit of opening a topic, and the state after the last."""
    inputs = {"utterances": utterances[None], "speakers": speakers[None], "state": state[None]}
    outputs = models.run(DIALOGUE_LSTM, inputs)
    return outputs["logits"][0], outputs["next_state"][0]


def dialogue_logits(encoded: EncodedDocument) -> Floats:
    count = len(encoded)
    padding = -count % _UTTERANCES_A_ROW
    utterances = np.pad(utterance_vectors(encoded.models, encoded.tokens), ((0, padding), (0, 0)))
    speakers = np.pad(speaker_codes(encoded.document.speakers, count), (0, padding))
    state: Floats = np.zeros(DIALOGUE_STATE_WIDTH, np.float32)
    parts = []
    for start in range(0, count, _UTTERANCES_A_ROW):
        row = slice(start, start + _UTTERANCES_A_ROW)
        logits, state = advance(encoded.models, utterances[row], speakers[row], state)
        parts.append(logits)
    return np.concatenate(parts)[:count]
