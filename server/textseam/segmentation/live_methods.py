"""The three methods that can run live, behind one small protocol."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from textseam.arrays import Floats
from textseam.inference.encoded import encode_sentences
from textseam.inference.models import Models
from textseam.inference.tokens import Tokens
from textseam.inference.word_vectors import WORD_VECTOR_WIDTH
from textseam.segmentation import dialogue, live_tagger, relation
from textseam.segmentation.causal import CausalSettings
from textseam.segmentation.tagger import content_features
from textseam.segmentation.types import SegmentMethod

Memory = tuple[Floats, ...]


@dataclass(frozen=True)
class Heard:
    vector: Floats
    token_count: int
    speaker_code: int


class LiveMethod(Protocol):
    look_ahead: int
    """How many more sentences must come before one is decided."""

    def __init__(self, models: Models) -> None: ...

    def settings(self, has_speakers: bool) -> CausalSettings: ...

    def empty_memory(self) -> Memory: ...

    def read(self, sentence: Tokens) -> Floats: ...

    def judge(self, memory: Memory, heard: Sequence[Heard], is_first: bool) -> tuple[float, Memory]:
        """The logit of a topic starting at `heard[0]`, and the memory after it. The rest is look-ahead."""


class LiveRelationCnn:
    look_ahead = 1

    def __init__(self, models: Models) -> None:
        self._models = models

    def settings(self, has_speakers: bool) -> CausalSettings:
        return CausalSettings(**self._models.repository[relation.RELATION_CNN].settings["live"])

    def empty_memory(self) -> Memory:
        return (np.zeros((2, WORD_VECTOR_WIDTH), np.float16),)

    def read(self, sentence: Tokens) -> Floats:
        vector: Floats = relation.relation_inputs(self._models.word_vectors.sums(sentence))[0]
        return vector

    def judge(self, memory: Memory, heard: Sequence[Heard], is_first: bool) -> tuple[float, Memory]:
        before = [heard[0].vector] * 2 if is_first else memory[0]
        window = np.array([*before, heard[0].vector, heard[-1].vector], np.float32)
        return relation.window_logit(self._models, window), (window[1:3].astype(np.float16),)


class LiveDialogueLstm:
    look_ahead = 0

    def __init__(self, models: Models) -> None:
        self._models = models

    def settings(self, has_speakers: bool) -> CausalSettings:
        return CausalSettings(**self._models.repository[dialogue.DIALOGUE_LSTM].settings["live"])

    def empty_memory(self) -> Memory:
        return (np.zeros(dialogue.DIALOGUE_STATE_WIDTH, np.float32),)

    def read(self, sentence: Tokens) -> Floats:
        vector: Floats = dialogue.utterance_vectors(self._models, sentence)[0]
        return vector

    def judge(self, memory: Memory, heard: Sequence[Heard], is_first: bool) -> tuple[float, Memory]:
        logits, state = dialogue.advance(
            self._models, heard[0].vector[None], np.array([heard[0].speaker_code]), memory[0]
        )
        return float(logits[0]), (state,)


class LiveDefault:
    look_ahead = live_tagger.LOOK_AHEAD

    def __init__(self, models: Models) -> None:
        self._models = models

    def settings(self, has_speakers: bool) -> CausalSettings:
        stored = self._models.repository[live_tagger.LIVE_TAGGER].settings
        return CausalSettings(**stored["dialogue" if has_speakers else "prose"])

    def empty_memory(self) -> Memory:
        return np.zeros(live_tagger.CONTEXT_SHAPE, np.float16), np.zeros(live_tagger.LIVE_STATE_WIDTH, np.float32)

    def read(self, sentence: Tokens) -> Floats:
        content: Floats = content_features(
            encode_sentences(self._models, sentence), self._models.word_vectors.sums(sentence)
        )[0]
        return content

    def judge(self, memory: Memory, heard: Sequence[Heard], is_first: bool) -> tuple[float, Memory]:
        context, state = memory
        seen = [*heard, *[Heard(np.zeros_like(heard[0].vector), 0, 0)] * (self.look_ahead + 1 - len(heard))]
        content = np.array([sentence.vector for sentence in seen])
        unit_sums = content[:, -WORD_VECTOR_WIDTH:]
        inputs = {
            "content": content[None],
            "speakers": np.array([[sentence.speaker_code for sentence in seen]]),
            "cohesion": live_tagger.live_cohesion(context[None], unit_sums, np.array([s.token_count for s in seen]))[
                None
            ],
            "state": state[None],
        }
        outputs = self._models.run(live_tagger.LIVE_TAGGER, inputs)
        return float(outputs["logits"][0, 0]), (
            live_tagger.context_after(context, unit_sums[0]),
            outputs["next_state"][0],
        )


LIVE_METHODS: dict[SegmentMethod, type[LiveMethod]] = {
    SegmentMethod.DEFAULT: LiveDefault,
    SegmentMethod.RELATION_CNN: LiveRelationCnn,
    SegmentMethod.DIALOGUE_LSTM: LiveDialogueLstm,
}
