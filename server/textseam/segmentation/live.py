"""Segmenting a stream: one final decision for each sentence, in constant memory."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from textseam.errors import InvalidInputError
from textseam.inference.models import Models
from textseam.segmentation.boundaries import calibrated
from textseam.segmentation.live_methods import LIVE_METHODS, Heard
from textseam.segmentation.resume import LAST_INDEX, Progress, read_options, read_progress, write_token
from textseam.segmentation.speakers import SpeakerMemory
from textseam.segmentation.types import LANGUAGES, Decision, StreamOptions
from textseam.text.cleaning import clean
from textseam.text.document import Utterance
from textseam.text.language import require_language, resolve_language

_LONGEST_WAIT = 12
"""Blank sentences do not count as look-ahead, until this many sentences wait."""


@dataclass(frozen=True)
class _Pending:
    heard: Heard | None
    """None for a blank sentence, which the methods never see."""
    chars: int
    speakers_after: SpeakerMemory


class LiveSegmenter:
    def __init__(self, models: Models, options: StreamOptions, resume_token: bytes = b"") -> None:
        if options.language:
            require_language(resolve_language(options.language, "", "language"), LANGUAGES, "language")
        if resume_token:
            options = _resumed(options, read_options(resume_token, models.repository.version))
        if options.method not in LIVE_METHODS:
            raise InvalidInputError("method", "a stream takes only the default, RELATION_CNN or DIALOGUE_LSTM")
        if not 0 <= options.min_segment_chars <= LAST_INDEX:
            raise InvalidInputError("min_segment_chars", f"must be from 0 to {LAST_INDEX}")
        self._models, self._options = models, options
        self._method = LIVE_METHODS[options.method](models)
        memory = self._method.empty_memory()
        self._progress = (
            read_progress(resume_token, memory) if resume_token else Progress(0, False, 0, 0.0, SpeakerMemory(), memory)
        )
        self._pending: deque[_Pending] = deque()

    def push(self, utterance: Utterance) -> list[Decision]:
        """Hear one more sentence. Returns the decisions that it completes."""
        if self._progress.next_index + len(self._pending) >= LAST_INDEX:
            raise InvalidInputError("sentence", f"a stream holds at most {LAST_INDEX} sentences")
        speakers = self._pending[-1].speakers_after if self._pending else self._progress.speakers
        heard = None
        if words := clean(utterance.text):
            tokens = self._models.tokenizer.encode([words])
            code, speakers = speakers.heard(utterance.speaker)
            heard = Heard(self._method.read(tokens), len(tokens.ids), code)
        self._pending.append(_Pending(heard, len(utterance.text) + 1, speakers))
        decisions = []
        while self._pending and (
            self._pending[0].heard is None
            or len(self._heard()) > self._method.look_ahead
            or len(self._pending) > _LONGEST_WAIT
        ):
            decisions.append(self._decide())
        return decisions

    def flush(self) -> list[Decision]:
        """Decide what is pending, as the stream has ended."""
        return [self._decide() for _ in range(len(self._pending))]

    def _heard(self) -> list[Heard]:
        return [pending.heard for pending in self._pending if pending.heard]

    def _decide(self) -> Decision:
        before, sentence = self._progress, self._pending[0]
        cut, confidence, after = self._judge(sentence) if sentence.heard else (False, 0.0, before)
        chars = min(self._options.min_segment_chars, sentence.chars + (0 if cut else before.segment_chars))
        self._progress = replace(after, next_index=before.next_index + 1, segment_chars=chars)
        self._pending.popleft()
        token = write_token(self._models.repository.version, self._options, self._progress)
        return (
            Decision(before.next_index, cut, confidence, token) if before.next_index else Decision(0, True, 1.0, token)
        )

    def _judge(self, sentence: _Pending) -> tuple[bool, float, Progress]:
        before = self._progress
        logit, memory = self._method.judge(before.memory, self._heard(), is_first=not before.begun)
        settings = self._method.settings(has_speakers=bool(sentence.speakers_after.opener))
        rule = settings.rule(self._options.granularity)
        after = replace(before, begun=True, raised=rule.recovery, speakers=sentence.speakers_after, memory=memory)
        if not before.begun:
            return False, 0.0, after
        score, confidence = (float(calibrated(np.array(logit), fit)) for fit in (settings.output, settings.calibration))
        cut, raised = rule.step(score, before.raised, before.segment_chars >= self._options.min_segment_chars)
        return cut, confidence, replace(after, raised=raised)


def _resumed(asked: StreamOptions, stored: StreamOptions) -> StreamOptions:
    for field in ("method", "granularity", "min_segment_chars"):
        if getattr(asked, field) not in (getattr(StreamOptions(), field), getattr(stored, field)):
            raise InvalidInputError(field, "differs from that of the stream which resume_token continues")
    return stored
