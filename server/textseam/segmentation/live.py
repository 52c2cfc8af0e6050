"""Segmenting a stream: one final decision for each sentence, in constant memory."""

from collections import deque
from dataclasses import dataclass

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


@dataclass(frozen=True)
class _Pending:
    heard: Heard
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
            read_progress(resume_token, memory) if resume_token else Progress(0, 0, 0.0, SpeakerMemory(), memory)
        )
        self._pending: deque[_Pending] = deque()

    def push(self, utterance: Utterance) -> list[Decision]:
        """Hear one more sentence. Returns the decision that it completes, if any."""
        if self._progress.next_index + len(self._pending) >= LAST_INDEX:
            raise InvalidInputError("sentence", f"a stream holds at most {LAST_INDEX} sentences")
        tokens = self._models.tokenizer.encode([clean(utterance.text)])
        speakers = self._pending[-1].speakers_after if self._pending else self._progress.speakers
        code, speakers = speakers.heard(utterance.speaker)
        heard = Heard(self._method.read(tokens), len(tokens.ids), code)
        self._pending.append(_Pending(heard, len(utterance.text) + 1, speakers))
        return [self._decide()] if len(self._pending) > self._method.look_ahead else []

    def flush(self) -> list[Decision]:
        """Decide what is pending, as the stream has ended."""
        return [self._decide() for _ in range(len(self._pending))]

    def _decide(self) -> Decision:
        before, sentence, shortest = self._progress, self._pending[0], self._options.min_segment_chars
        is_first = before.next_index == 0
        logit, memory = self._method.judge(before.memory, [pending.heard for pending in self._pending], is_first)
        settings = self._method.settings(has_speakers=bool(sentence.speakers_after.opener))
        rule = settings.rule(self._options.granularity)
        score, confidence = (float(calibrated(np.array(logit), fit)) for fit in (settings.output, settings.calibration))
        cut, raised = (
            (True, rule.recovery) if is_first else rule.step(score, before.raised, before.segment_chars >= shortest)
        )
        segment_chars = min(shortest, sentence.chars + (0 if cut else before.segment_chars))
        self._progress = Progress(before.next_index + 1, segment_chars, raised, sentence.speakers_after, memory)
        self._pending.popleft()
        token = write_token(self._models.repository.version, self._options, self._progress)
        return Decision(before.next_index, cut, 1.0 if is_first else confidence, token)


def _resumed(asked: StreamOptions, stored: StreamOptions) -> StreamOptions:
    for field in ("method", "granularity", "min_segment_chars"):
        if getattr(asked, field) not in (getattr(StreamOptions(), field), getattr(stored, field)):
            raise InvalidInputError(field, "differs from that of the stream which resume_token continues")
    return stored
