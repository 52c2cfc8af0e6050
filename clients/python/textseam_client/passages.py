"""Chunks as retrieval frameworks want them: trimmed text, its place in the source, and flat metadata."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from textseam_client.blocking import BlockingClient
from textseam_client.v1 import discourse_pb2 as pb

DEFAULT_CHUNK_SIZE = 2000


@dataclass(frozen=True)
class Passage:
    text: str
    start: int
    end: int
    metadata: dict[str, str] = field(default_factory=dict)
    """Strings only, since many vector stores refuse lists."""


def passages(client: BlockingClient, texts: Iterable[str], standalone: bool, **options: Any) -> Iterator[list[Passage]]:
    """The passages of each text: verbatim from Segment, or, if `standalone`, from Analyze."""
    return client.map(partial(_standalone if standalone else _verbatim, client, options), texts)


def _verbatim(client: BlockingClient, options: dict[str, Any], text: str) -> list[Passage]:
    places = (_trimmed(text, segment.span) for segment in client.segment(text, **options).segments)
    return [Passage(text[start:end], start, end) for start, end in places if start < end]


def _standalone(client: BlockingClient, options: dict[str, Any], text: str) -> list[Passage]:
    response = client.analyze(text, **options)

    def passage(chunk: pb.Chunk) -> Passage:
        metadata = {
            "topic_sentence": " ".join(sentence.text for sentence in chunk.topic_sentences),
            "entities": "; ".join(response.clusters[index].name for index in chunk.cluster_indices),
        }
        return Passage(chunk.standalone_text.strip(), *_trimmed(text, chunk.span), metadata)

    return [passage(chunk) for chunk in response.chunks if chunk.standalone_text.strip()]


def _trimmed(text: str, span: pb.Span) -> tuple[int, int]:
    piece = text[span.start : span.end]
    return span.end - len(piece.lstrip()), span.start + len(piece.rstrip())
