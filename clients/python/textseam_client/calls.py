"""The unary calls, each written once. Every client turns these functions into its methods."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from textseam_client import options
from textseam_client.options import DocumentLike, as_document, enum_value
from textseam_client.v1 import discourse_pb2 as pb

Response = TypeVar("Response", bound=Message)
_Method = TypeVar("_Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class Call(Generic[Response]):
    request: Message
    response_type: type[Response]
    timeout: float | None = None

    @property
    def rpc(self) -> str:
        """Its name in the service, such as `Segment`."""
        return self.request.DESCRIPTOR.name.removesuffix("Request")


def documented_like(build: Callable[..., Any], method: _Method) -> _Method:
    """Give a method the name, docstring and parameters of its builder, for `help()` and notebooks."""
    signature = inspect.signature(build)
    functools.update_wrapper(method, build)
    method.__dict__["__signature__"] = signature.replace(
        parameters=[inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY), *signature.parameters.values()],
        return_annotation=signature.return_annotation.__args__[0],
    )
    return method


def segment(
    document: DocumentLike,
    *,
    title: str = "",
    language: str = "",
    method: options.SegmentMethod | None = None,
    granularity: options.Granularity | None = None,
    segment_count: int = 0,
    min_segment_chars: int = 0,
    max_segment_chars: int = 0,
    max_segment_tokens: int = 0,
    threshold: float | None = None,
    c99_mask: int | None = None,
    c99_deviations: float | None = None,
    hybrid: pb.HybridOptions | None = None,
    offset_unit: options.OffsetUnit | None = None,
    timeout: float | None = None,
) -> Call[pb.SegmentResponse]:
    """Cut a document where its topic changes, within optional size limits. The segments tile the text."""
    request = pb.SegmentRequest(
        document=as_document(document, title, language),
        method=enum_value(pb.SegmentMethod.DESCRIPTOR, "method", method),
        granularity=enum_value(pb.Granularity.DESCRIPTOR, "granularity", granularity),
        segment_count=segment_count,
        min_segment_chars=min_segment_chars,
        max_segment_chars=max_segment_chars,
        max_segment_tokens=max_segment_tokens,
        threshold=threshold,
        c99_mask=c99_mask,
        c99_deviations=c99_deviations,
        hybrid=hybrid,
        offset_unit=enum_value(pb.OffsetUnit.DESCRIPTOR, "offset_unit", offset_unit),
    )
    return Call(request, pb.SegmentResponse, timeout)


def extract_topic_sentences(
    document: DocumentLike,
    *,
    title: str = "",
    language: str = "",
    method: options.TopicMethod | None = None,
    count: int = 0,
    max_chars: int = 0,
    query: str = "",
    weights: pb.FeatureWeights | None = None,
    offset_unit: options.OffsetUnit | None = None,
    timeout: float | None = None,
) -> Call[pb.ExtractTopicSentencesResponse]:
    """Choose the sentences that best carry a document's topic: three, unless `count` or `max_chars` is set."""
    request = pb.ExtractTopicSentencesRequest(
        document=as_document(document, title, language),
        method=enum_value(pb.TopicMethod.DESCRIPTOR, "method", method),
        count=count,
        max_chars=max_chars,
        query=query,
        weights=weights,
        offset_unit=enum_value(pb.OffsetUnit.DESCRIPTOR, "offset_unit", offset_unit),
    )
    return Call(request, pb.ExtractTopicSentencesResponse, timeout)


def resolve_coreference(
    document: DocumentLike,
    *,
    title: str = "",
    language: str = "",
    entities: Iterable[pb.Entity | tuple[int, int, options.EntityType | None]] = (),
    types: Iterable[options.EntityType] = (),
    rewrite: bool = False,
    min_confidence: float = 0.0,
    offset_unit: options.OffsetUnit | None = None,
    timeout: float | None = None,
) -> Call[pb.ResolveCoreferenceResponse]:
    """Group the mentions of each entity. `entities` are your own, as `(start, end, type)`; `rewrite` names pronouns."""
    request = pb.ResolveCoreferenceRequest(
        document=as_document(document, title, language),
        entities=[entity if isinstance(entity, pb.Entity) else _entity(*entity) for entity in entities],
        types=[enum_value(pb.EntityType.DESCRIPTOR, "types", kind) for kind in options.not_text(types)],
        rewrite=rewrite,
        min_confidence=min_confidence,
        offset_unit=enum_value(pb.OffsetUnit.DESCRIPTOR, "offset_unit", offset_unit),
    )
    return Call(request, pb.ResolveCoreferenceResponse, timeout)


def analyze(
    document: DocumentLike,
    *,
    title: str = "",
    language: str = "",
    granularity: options.Granularity | None = None,
    segment_count: int = 0,
    min_segment_chars: int = 0,
    max_segment_chars: int = 0,
    max_segment_tokens: int = 0,
    topic_sentence_count: int = 0,
    offset_unit: options.OffsetUnit | None = None,
    timeout: float | None = None,
) -> Call[pb.AnalyzeResponse]:
    """Topical chunks that make sense on their own, each with its topic sentences and entities."""
    request = pb.AnalyzeRequest(
        document=as_document(document, title, language),
        granularity=enum_value(pb.Granularity.DESCRIPTOR, "granularity", granularity),
        segment_count=segment_count,
        min_segment_chars=min_segment_chars,
        max_segment_chars=max_segment_chars,
        max_segment_tokens=max_segment_tokens,
        topic_sentence_count=topic_sentence_count,
        offset_unit=enum_value(pb.OffsetUnit.DESCRIPTOR, "offset_unit", offset_unit),
    )
    return Call(request, pb.AnalyzeResponse, timeout)


def get_service_info(*, timeout: float | None = None) -> Call[pb.GetServiceInfoResponse]:
    """The server's versions, models, backend and limits."""
    return Call(pb.GetServiceInfoRequest(), pb.GetServiceInfoResponse, timeout)


def _entity(start: int, end: int, kind: options.EntityType | None) -> pb.Entity:
    return pb.Entity(span=pb.Span(start=start, end=end), type=enum_value(pb.EntityType.DESCRIPTOR, "entities", kind))
