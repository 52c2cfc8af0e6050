"""From request messages to what the tasks take. The tasks check the values of their own options."""

from enum import Enum
from typing import Any, TypeVar

from google.protobuf.message import Message

from textseam.analysis.types import AnalysisOptions
from textseam.coreference.types import CoreferenceOptions, Entity, EntityType
from textseam.errors import InvalidInputError
from textseam.inference.call import current_call
from textseam.segmentation.types import (
    Granularity,
    HybridOptions,
    HybridRule,
    SegmentMethod,
    SegmentOptions,
    SizeLimits,
    StreamOptions,
)
from textseam.settings import Settings
from textseam.text.document import Document, Utterance
from textseam.text.offsets import OffsetMap, OffsetUnit
from textseam.text.parsing import parse_text, parse_utterances
from textseam.topics.extractor import check_query
from textseam.topics.types import FeatureWeights, TopicMethod, TopicOptions
from textseam_client.v1 import discourse_pb2 as pb

E = TypeVar("E", bound=Enum)
DocumentRequest = pb.SegmentRequest | pb.ExtractTopicSentencesRequest | pb.ResolveCoreferenceRequest | pb.AnalyzeRequest


def _by_number(members: type[E], prefix: str, unspecified: E | None) -> dict[int, E]:
    numbered = {getattr(pb, prefix + member.name): member for member in members if member is not unspecified}
    return numbered if unspecified is None else numbered | {0: unspecified}


_SEGMENT_METHODS = _by_number(SegmentMethod, "SEGMENT_METHOD_", SegmentMethod.DEFAULT)
_GRANULARITIES = _by_number(Granularity, "GRANULARITY_", Granularity.DEFAULT)
_HYBRID_RULES = _by_number(HybridRule, "HYBRID_RULE_", HybridRule.PEAK)
_TOPIC_METHODS = _by_number(TopicMethod, "TOPIC_METHOD_", TopicMethod.DEFAULT)
_OFFSET_UNITS = _by_number(OffsetUnit, "OFFSET_UNIT_", OffsetUnit.CODE_POINTS)
_ENTITY_TYPES = _by_number(EntityType, "ENTITY_TYPE_", None)


def _member(members: dict[int, E], number: int, field: str) -> E:
    if number not in members:
        raise InvalidInputError(field, f"must be one of the values {sorted(members)}, not {number}")
    return members[number]


def _given(message: Message, *fields: str) -> dict[str, Any]:
    """The optional fields that are set. The rest keep the defaults of the tasks' own option classes."""
    return {field: getattr(message, field) for field in fields if message.HasField(field)}


def check_length(field: str, characters: int, settings: Settings) -> None:
    if characters > settings.max_document_chars:
        raise InvalidInputError(field, f"has {characters} characters, over the limit of {settings.max_document_chars}")


def check_limits(request: DocumentRequest, settings: Settings) -> None:
    """Quick, so that a request that can never succeed is told so before it waits in any queue."""
    document = request.document
    if not request.HasField("document"):
        raise InvalidInputError("document", "is required")
    if (count := len(document.sentences)) > settings.max_document_sentences:
        raise InvalidInputError(
            "document.sentences", f"has {count} sentences, over the limit of {settings.max_document_sentences}"
        )
    characters = len(document.text)
    if count and characters:
        raise InvalidInputError("document", "has both text and sentences; set only one")
    if count:
        check_length("document.sentences", sum([len(each.text) for each in document.sentences]) + count - 1, settings)
    else:
        check_length("document.text", characters, settings)
    check_length("document.title", len(document.title), settings)
    if isinstance(request, pb.ExtractTopicSentencesRequest):
        check_query(request.query)


def parsed_document(document: pb.Document, settings: Settings) -> Document:
    if document.sentences:
        utterances = [utterance(sentence) for sentence in document.sentences]
        return parse_utterances(
            utterances, title=document.title, language=document.language, max_sentences=settings.max_document_sentences
        )
    return parse_text(
        document.text,
        title=document.title,
        language=document.language,
        max_sentences=settings.max_document_sentences,
        check=current_call().check,
    )


def utterance(sentence: pb.Sentence) -> Utterance:
    return Utterance(sentence.text, sentence.speaker)


def offset_unit(request: DocumentRequest | pb.SegmentStreamRequest) -> OffsetUnit:
    return _member(_OFFSET_UNITS, request.offset_unit, "offset_unit")


def _size_limits(request: pb.SegmentRequest | pb.AnalyzeRequest) -> SizeLimits:
    return SizeLimits(request.min_segment_chars, request.max_segment_chars, request.max_segment_tokens)


def segment_options(request: pb.SegmentRequest) -> SegmentOptions:
    hybrid = _given(request.hybrid, "word_weight", "concept_weight", "tree_weight", "window", "range", "threshold")
    return SegmentOptions(
        method=_member(_SEGMENT_METHODS, request.method, "method"),
        granularity=_member(_GRANULARITIES, request.granularity, "granularity"),
        segment_count=request.segment_count,
        limits=_size_limits(request),
        hybrid=HybridOptions(rule=_member(_HYBRID_RULES, request.hybrid.rule, "hybrid.rule"), **hybrid),
        **_given(request, "threshold", "c99_mask", "c99_deviations"),
    )


def stream_options(request: pb.SegmentStreamRequest) -> StreamOptions:
    return StreamOptions(
        method=_member(_SEGMENT_METHODS, request.method, "method"),
        language=request.language,
        granularity=_member(_GRANULARITIES, request.granularity, "granularity"),
        min_segment_chars=request.min_segment_chars,
    )


def topic_options(request: pb.ExtractTopicSentencesRequest) -> TopicOptions:
    return TopicOptions(
        method=_member(_TOPIC_METHODS, request.method, "method"),
        count=request.count,
        max_chars=request.max_chars,
        query=request.query,
        weights=FeatureWeights(**_given(request.weights, "title", "position", "neighbours", "classifier")),
    )


def coreference_options(request: pb.ResolveCoreferenceRequest, offsets: OffsetMap) -> CoreferenceOptions:
    given = [(entity.span.start, entity.span.end) for entity in request.entities]
    spans = offsets.to_code_points(given, "entities.span").tolist()
    return CoreferenceOptions(
        entities=tuple(
            Entity(start, end, _member(_ENTITY_TYPES, entity.type, "entities.type") if entity.type else None)
            for (start, end), entity in zip(spans, request.entities, strict=True)
        ),
        types=frozenset(_member(_ENTITY_TYPES, number, "types") for number in request.types),
        rewrite=request.rewrite,
        min_confidence=request.min_confidence,
    )


def analysis_options(request: pb.AnalyzeRequest) -> AnalysisOptions:
    return AnalysisOptions(
        granularity=_member(_GRANULARITIES, request.granularity, "granularity"),
        segment_count=request.segment_count,
        limits=_size_limits(request),
        topic_sentence_count=request.topic_sentence_count,
    )
