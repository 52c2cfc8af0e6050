"""What a live stream must remember to go on with another server."""

import itertools
from collections.abc import Iterator

from grpc import RpcError

from textseam_client import options
from textseam_client.retries import REASON, trailer
from textseam_client.v1 import discourse_pb2 as pb


def opening_request(
    language: str,
    method: options.StreamMethod | None,
    granularity: options.Granularity | None,
    min_segment_chars: int,
    resume_token: bytes,
) -> pb.SegmentStreamRequest:
    with options.refusing_bad_values():
        return pb.SegmentStreamRequest(
            language=language,
            method=options.enum_value(pb.SegmentMethod.DESCRIPTOR, "method", method),
            granularity=options.enum_value(pb.Granularity.DESCRIPTOR, "granularity", granularity),
            min_segment_chars=min_segment_chars,
            resume_token=resume_token,
        )


def checked_sentence(sentence: options.SentenceLike) -> pb.Sentence:
    """A copy, because it may be sent again after its owner has changed it."""
    copy = pb.Sentence()
    with options.refusing_bad_values():
        copy.CopyFrom(options.as_sentence(sentence))
    return copy


class Backlog:
    """The sentences that were read but not yet answered. Positions count from the caller's first sentence."""

    def __init__(self, opening: pb.SegmentStreamRequest) -> None:
        self.opening = opening
        self.answered = 0
        self.read = 0
        self.source_ended = False
        self._source_error: BaseException | None = None
        self._unanswered: dict[int, pb.Sentence] = {}

    def add(self, sentence: pb.Sentence) -> None:
        self._unanswered[self.read] = sentence
        self.read += 1

    def end(self, error: BaseException | None = None) -> None:
        self._source_error = error
        self.source_ended = True

    def lacks(self, position: int) -> bool:
        return position >= self.read and not self.source_ended

    def positions(self) -> Iterator[int]:
        return itertools.count(self.answered)

    def request(self, position: int) -> pb.SegmentStreamRequest | None:
        """None past the end of the source, and for an abandoned attempt that a newer one has overtaken."""
        sentence = self._unanswered.get(position)
        return None if sentence is None else pb.SegmentStreamRequest(sentence=sentence)

    def acknowledge(self, response: pb.SegmentStreamResponse) -> None:
        del self._unanswered[self.answered]
        self.answered += 1
        self.opening = pb.SegmentStreamRequest(resume_token=response.resume_token)

    def was_idle(self, error: RpcError) -> bool:
        """Whether the server ended the stream for its silence. It should reopen when the source speaks or ends."""
        return trailer(error, REASON) == "STREAM_IDLE"

    def raise_source_error(self) -> None:
        if self._source_error:
            raise self._source_error
