"""From the tasks' results to response messages, with offsets in the caller's unit.

Messages are filled in place: building one and copying it into its parent takes several times as long.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from google.protobuf.internal.containers import RepeatedCompositeFieldContainer as Repeated

from textseam.analysis.types import Analysis
from textseam.arrays import Floats
from textseam.coreference.types import Cluster, Edit, EntityType, Resolution
from textseam.segmentation.types import CutReason, GapSimilarities, Segment, Segmentation
from textseam.text.document import Document
from textseam.text.offsets import OffsetMap
from textseam.topics.types import TopicSentence
from textseam_client.v1 import discourse_pb2 as pb

_CUT_REASONS = {reason: pb.CutReason.Value(f"CUT_REASON_{reason.name}") for reason in CutReason}
_ENTITY_TYPES = {kind: pb.EntityType.Value(f"ENTITY_TYPE_{kind.name}") for kind in EntityType}


class _Located(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


Response = TypeVar("Response")
Located = TypeVar("Located", bound=_Located)
Spanned = TypeVar("Spanned", pb.TopicSegment, pb.Chunk, pb.TopicSentence, pb.Mention, pb.Edit)


def copy_times(
    first: pb.Sentence, last: pb.Sentence, to: pb.TopicSegment | pb.Chunk | pb.SegmentStreamResponse
) -> None:
    if first.HasField("start_seconds"):
        to.start_seconds = first.start_seconds
    if last.HasField("end_seconds"):
        to.end_seconds = last.end_seconds


class ResponseWriter:
    """Writes the responses about one document."""

    def __init__(self, given: pb.Document, document: Document, offsets: OffsetMap, model_version: str) -> None:
        self._given_sentences = given.sentences
        self._document = document
        self._offsets = offsets
        self._common = {"language": document.language, "model_version": model_version, "document_id": given.id}

    def segmentation(self, found: Segmentation, explain: bool) -> pb.SegmentResponse:
        response = self._new(pb.SegmentResponse)
        self._add_sentences(response.sentences, found.boundary_scores)
        for segment, message in self._add_spans(response.segments, found.segments):
            self._describe(segment, message)
        if explain and found.gaps is not None:
            _add_gaps(response.gaps, found.gaps)
        return response

    def topic_sentences(self, found: list[TopicSentence]) -> pb.ExtractTopicSentencesResponse:
        response = self._new(pb.ExtractTopicSentencesResponse)
        self._add_topic_sentences(response.topic_sentences, found)
        return response

    def resolution(self, found: Resolution) -> pb.ResolveCoreferenceResponse:
        response = self._new(pb.ResolveCoreferenceResponse)
        self._add_clusters(response.clusters, found.clusters)
        self._add_edits(response.edits, found.edits)
        response.resolved_text = found.resolved_text
        return response

    def analysis(self, found: Analysis) -> pb.AnalyzeResponse:
        response = self._new(pb.AnalyzeResponse)
        self._add_sentences(response.sentences, found.boundary_scores)
        self._add_clusters(response.clusters, found.clusters)
        spanned = self._add_spans(response.chunks, [chunk.segment for chunk in found.chunks])
        for chunk, (segment, message) in zip(found.chunks, spanned, strict=True):
            self._describe(segment, message)
            self._add_topic_sentences(message.topic_sentences, chunk.topic_sentences)
            self._add_edits(message.edits, chunk.edits)
            message.cluster_indices.extend(chunk.cluster_indices)
            message.standalone_text = chunk.standalone_text
        return response

    def _new(self, response_type: Callable[..., Response]) -> Response:
        return response_type(**self._common)

    def _add_spans(self, messages: Repeated[Spanned], items: Sequence[Located]) -> Iterator[tuple[Located, Spanned]]:
        spans = self._offsets.to_unit([(item.start, item.end) for item in items]).tolist()
        for item, (start, end) in zip(items, spans, strict=True):
            message = messages.add()
            span = message.span
            span.start, span.end = start, end
            yield item, message

    def _add_sentences(self, messages: Repeated[pb.SentenceSpan], scores: Floats) -> None:
        starts, ends = self._offsets.to_unit(self._document.spans).T.tolist()
        for start, end, score in zip(starts, ends, scores.tolist(), strict=True):
            message = messages.add()
            span = message.span
            span.start, span.end, message.boundary_score = start, end, score

    def _describe(self, segment: Segment, message: pb.TopicSegment | pb.Chunk) -> None:
        first, count = segment.first_sentence, segment.sentence_count
        message.first_sentence, message.sentence_count = first, count
        message.confidence, message.reason = segment.confidence, _CUT_REASONS[segment.reason]
        if self._given_sentences and count:
            copy_times(self._given_sentences[first], self._given_sentences[first + count - 1], message)

    def _add_topic_sentences(self, messages: Repeated[pb.TopicSentence], chosen: list[TopicSentence]) -> None:
        for sentence, message in self._add_spans(messages, chosen):
            message.sentence_index, message.rank, message.score = sentence.sentence_index, sentence.rank, sentence.score
            message.text = self._document.text[sentence.start : sentence.end]
            message.features.update(sentence.features)

    def _add_clusters(self, messages: Repeated[pb.Cluster], clusters: list[Cluster]) -> None:
        for cluster in clusters:
            mentions = messages.add(name=cluster.name, type=_ENTITY_TYPES[cluster.type]).mentions
            for mention, message in self._add_spans(mentions, cluster.mentions):
                message.text, message.confidence = self._document.text[mention.start : mention.end], mention.confidence

    def _add_edits(self, messages: Repeated[pb.Edit], edits: list[Edit]) -> None:
        for edit, message in self._add_spans(messages, edits):
            message.replacement, message.cluster_index = edit.replacement, edit.cluster_index
            message.confidence = edit.confidence


def _add_gaps(messages: Repeated[pb.Gap], gaps: GapSimilarities) -> None:
    columns = (gaps.words.tolist(), gaps.concepts.tolist(), gaps.trees.tolist(), gaps.separation.tolist())
    for index, (words, concepts, trees, separation) in enumerate(zip(*columns, strict=True), start=1):
        messages.add(
            sentence_index=index,
            word_similarity=words,
            concept_similarity=concepts,
            tree_similarity=trees,
            separation=separation,
        )
