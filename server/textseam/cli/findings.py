"""One view of any task's response, for the terminal and the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from textseam_client import text_of
from textseam_client.options import short_names
from textseam_client.v1 import discourse_pb2 as pb

Response = pb.SegmentResponse | pb.ExtractTopicSentencesResponse | pb.ResolveCoreferenceResponse | pb.AnalyzeResponse
Section = pb.TopicSegment | pb.Chunk
_ENTITY_TYPES = short_names(pb.EntityType.DESCRIPTOR)


@dataclass(frozen=True)
class Findings:
    """What a task does not look for is empty."""

    source: str
    document: pb.Document
    response: Response

    @cached_property
    def text(self) -> str:
        return text_of(self.document)

    @property
    def name(self) -> str:
        return f"{self.source} ({self.document.id})" if self.document.id else self.source

    @property
    def sections(self) -> Sequence[Section]:
        return getattr(self.response, "chunks", None) or getattr(self.response, "segments", ())

    @property
    def sentences(self) -> Sequence[pb.SentenceSpan]:
        return getattr(self.response, "sentences", ())

    @property
    def clusters(self) -> Sequence[pb.Cluster]:
        return getattr(self.response, "clusters", ())

    @cached_property
    def topic_sentences(self) -> list[pb.TopicSentence]:
        return [each for part in (self.response, *self.sections) for each in getattr(part, "topic_sentences", ())]

    @cached_property
    def edits(self) -> list[pb.Edit]:
        return [each for part in (self.response, *self.sections) for each in getattr(part, "edits", ())]

    @cached_property
    def speakers(self) -> dict[int, str]:
        """Who speaks, by the offset at which each turn starts."""
        starts, offset = {}, 0
        for sentence in self.document.sentences:
            if sentence.speaker and sentence.text:
                starts[offset] = sentence.speaker
            offset += len(sentence.text) + 1
        return starts

    def at(self, span: pb.Span) -> str:
        return self.text[span.start : span.end]

    def summary(self) -> str:
        counts = [
            (len(self.sentences), "turn" if self.speakers else "sentence"),
            (len(self.sections), "chunk" if isinstance(self.response, pb.AnalyzeResponse) else "segment"),
            (0 if self.sections else len(self.topic_sentences), "topic sentence"),
            (len(self.clusters), "chain"),
        ]
        found = [f"{count:,} {noun}{'' if count == 1 else 's'}" for count, noun in counts if count]
        return " · ".join([self.response.language, *(found or ["nothing found"])])

    def describe(self, section: Section) -> str:
        """Such as `sentences 4–9 · 612 characters · topic change 0.83`."""
        first, last = section.first_sentence + 1, section.first_sentence + section.sentence_count
        noun = "turn" if self.speakers else "sentence"
        times = [clock(getattr(section, edge)) for edge in ("start_seconds", "end_seconds") if section.HasField(edge)]
        parts = [
            "–".join(times),
            f"{noun} {first}" if first >= last else f"{noun}s {first}–{last}",
            f"{section.span.end - section.span.start:,} characters",
            f"topic change {section.confidence:.2f}" if section.reason == pb.CUT_REASON_TOPIC else "",
            "cut for size" if section.reason == pb.CUT_REASON_SIZE else "",
        ]
        return " · ".join(filter(None, parts))


def entity_type(cluster: pb.Cluster) -> str:
    return _ENTITY_TYPES.get(cluster.type, "other")


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"
