"""What a request will cost, judged from its size and method before any of its text is read."""

from dataclasses import dataclass

from google.protobuf.message import Message

from textseam_client.v1 import discourse_pb2 as pb

# English and Korean both come to about this, so a request's size stands in for its tokens.
_BYTES_PER_TOKEN = 4.5
_SECONDS_PER_CALL = 0.002

# Rough figures, which only choose the lane and start the estimates. Each lane learns the real ones as it runs.
_ENCODER, _DEEP_ENCODER, _MORPHEMES, _WORD_VECTORS = 16_000, 2_500, 50_000, 200_000
_TOKENS_PER_CPU_SECOND: dict[tuple[str, int], int] = {
    ("Segment", pb.SEGMENT_METHOD_RELATION_CNN): _WORD_VECTORS,
    ("Segment", pb.SEGMENT_METHOD_COSINE_TF): _MORPHEMES,
    ("Segment", pb.SEGMENT_METHOD_COSINE_EMBEDDING): _WORD_VECTORS,
    ("Segment", pb.SEGMENT_METHOD_C99_CNN): _MORPHEMES,
    ("Segment", pb.SEGMENT_METHOD_C99_TF): _MORPHEMES,
    ("Segment", pb.SEGMENT_METHOD_C99_EMBEDDING): _WORD_VECTORS,
    ("Segment", pb.SEGMENT_METHOD_HYBRID): _DEEP_ENCODER,
    ("Segment", pb.SEGMENT_METHOD_DIALOGUE_LSTM): _ENCODER,
    ("ExtractTopicSentences", pb.TOPIC_METHOD_PAPER_BERT): _ENCODER,
    ("ExtractTopicSentences", pb.TOPIC_METHOD_PAPER_LSTM): _MORPHEMES,
    ("ExtractTopicSentences", pb.TOPIC_METHOD_TEXTRANK): _WORD_VECTORS,
    ("ExtractTopicSentences", pb.TOPIC_METHOD_LEAD): _WORD_VECTORS,
    ("ResolveCoreference", 0): _DEEP_ENCODER,
    ("Analyze", 0): _DEEP_ENCODER,
}


@dataclass(frozen=True)
class Cost:
    kind: tuple[str, int]
    """Requests of one kind take about the same time for each byte."""
    cpu_seconds: float
    size_bytes: int


def cost_of(rpc: str, request: Message, size_bytes: int) -> Cost:
    kind = (rpc, getattr(request, "method", 0))
    if kind not in _TOKENS_PER_CPU_SECOND:  # also keeps a caller's made-up methods from growing the estimates
        kind = (rpc, 0)
    seconds = size_bytes / _BYTES_PER_TOKEN / _TOKENS_PER_CPU_SECOND.get(kind, _ENCODER)
    return Cost(kind, _SECONDS_PER_CALL + seconds, size_bytes)
