"""The contract, through a real server."""

import queue
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from grpc_status import rpc_status

from tests import workload
from tests.servers import SERVICE, wait_until
from textseam import __version__
from textseam_client.v1 import discourse_pb2 as pb

CODECS = {
    pb.OFFSET_UNIT_UNSPECIFIED: ("utf-32-le", 4),
    pb.OFFSET_UNIT_UTF8: ("utf-8", 1),
    pb.OFFSET_UNIT_UTF16: ("utf-16-le", 2),
}
WIDE_TEXT = (
    "\ufeff🥐 " + " 𝒳é ".join(workload.sentences(4, "ko")) + "\r\n\r\n" + " ".join(workload.sentences(4, "ko", 5))
)


def sliced(text, span, unit):
    codec, width = CODECS[unit]
    return text.encode(codec)[span.start * width : span.end * width].decode(codec)


def refusal(call):
    with pytest.raises(grpc.RpcError) as caught:
        call()
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT, caught.value.details()
    return caught.value


def test_health_reflection_and_service_info(server, stub, repository):
    assert [server.health(name) for name in ("", SERVICE, "liveness")] == ["SERVING"] * 3
    assert [server.http(path)[0] for path in ("/livez", "/readyz", "/other")] == [200, 200, 404]
    with server.channel() as channel:
        database = ProtoReflectionDescriptorDatabase(channel)
        assert {SERVICE, "grpc.health.v1.Health"} <= set(database.get_services())
        assert len(database.FindFileContainingSymbol(SERVICE).service[0].method) == 6
    info = stub.GetServiceInfo(pb.GetServiceInfoRequest())
    assert (info.version, info.model_version, info.backend) == (__version__, repository.version, "embedded")
    assert {model.name for model in info.models} == set(repository.models)
    assert (info.limits.max_document_chars, info.limits.max_document_sentences) == (2_000_000, 100_000)
    assert info.tokenizer


@pytest.mark.parametrize("unit", CODECS)
def test_every_span_slices_the_callers_text_in_the_callers_unit(stub, unit):
    given = {"document": pb.Document(text=WIDE_TEXT), "offset_unit": unit}
    segments = stub.Segment(pb.SegmentRequest(max_segment_chars=70, **given))
    assert "".join(sliced(WIDE_TEXT, each.span, unit) for each in segments.segments) == WIDE_TEXT
    assert all(sliced(WIDE_TEXT, each.span, unit).endswith("다.") for each in segments.sentences)

    topics = stub.ExtractTopicSentences(pb.ExtractTopicSentencesRequest(**given)).topic_sentences
    resolution = stub.ResolveCoreference(pb.ResolveCoreferenceRequest(rewrite=True, **given))
    analysis = stub.Analyze(pb.AnalyzeRequest(max_segment_chars=120, **given))
    assert "".join(sliced(WIDE_TEXT, each.span, unit) for each in analysis.chunks) == WIDE_TEXT
    mentions = [mention for cluster in (*resolution.clusters, *analysis.clusters) for mention in cluster.mentions]
    assert len(topics) == 3 and mentions
    for each in (*topics, *mentions, *(sentence for chunk in analysis.chunks for sentence in chunk.topic_sentences)):
        assert sliced(WIDE_TEXT, each.span, unit) == each.text

    codec, width = CODECS[unit]
    edited = WIDE_TEXT.encode(codec)
    for edit in reversed(resolution.edits):
        edited = edited[: edit.span.start * width] + edit.replacement.encode(codec) + edited[edit.span.end * width :]
    assert edited.decode(codec) == resolution.resolved_text


def test_given_entities_are_read_in_the_callers_unit(stub):
    document = pb.Document(text="🥐 Mara Quill bakes bread. Mara Quill sells it.")

    def resolve(*spans):
        entities = [pb.Entity(span=pb.Span(start=start, end=end), type=pb.ENTITY_TYPE_PERSON) for start, end in spans]
        request = pb.ResolveCoreferenceRequest(document=document, entities=entities, offset_unit=pb.OFFSET_UNIT_UTF8)
        return stub.ResolveCoreference(request)

    assert [mention.text for mention in resolve((5, 15), (29, 39)).clusters[0].mentions[:2]] == ["Mara Quill"] * 2
    assert "inside a character" in refusal(lambda: resolve((1, 15))).details()
    assert "outside the text" in refusal(lambda: resolve((5, 999))).details()


@pytest.mark.parametrize("text", ["", " \n", "One sentence."])
def test_tiny_documents_are_valid_for_every_method(stub, repository, text):
    for request in workload.every_request(pb.Document(id="mine", text=text)):
        response = workload.ask(stub, request)
        assert (response.document_id, response.model_version, response.language) == ("mine", repository.version, "en")


def test_times_of_given_sentences_come_back(stub):
    sentences = [
        pb.Sentence(text=text, speaker="AB"[index % 2], start_seconds=index, end_seconds=index + 0.5)
        for index, text in enumerate(workload.sentences(8))
    ]
    segments = stub.Segment(pb.SegmentRequest(document=pb.Document(sentences=sentences), segment_count=2)).segments
    assert segments[0].HasField("start_seconds") and segments[1].end_seconds == 7.5
    assert (segments[0].end_seconds, segments[1].start_seconds) == (
        segments[1].first_sentence - 0.5,
        segments[1].first_sentence,
    )
    decisions = list(stub.SegmentStream(pb.SegmentStreamRequest(sentence=each) for each in sentences))
    assert [(each.sentence_index, each.start_seconds, each.end_seconds) for each in decisions] == [
        (index, index, index + 0.5) for index in range(8)
    ]
    untimed = stub.Segment(pb.SegmentRequest(document=workload.document(3))).segments[0]
    assert not untimed.HasField("start_seconds")


def test_hybrid_explains_its_gaps_only_when_asked(stub):
    request = pb.SegmentRequest(document=workload.document(8), method=pb.SEGMENT_METHOD_HYBRID)
    assert not stub.Segment(request).gaps
    request.hybrid.MergeFrom(pb.HybridOptions(explain=True, concept_weight=0, tree_weight=0))
    gaps = stub.Segment(request).gaps
    assert [gap.sentence_index for gap in gaps] == list(range(1, 8))
    assert [gap.separation for gap in gaps] == pytest.approx([1 - gap.word_similarity for gap in gaps], abs=1e-5)


TEXT = pb.Document(text="One. Two.")
BAD_REQUESTS = [
    ("document", pb.SegmentRequest()),
    ("document", pb.AnalyzeRequest(document=pb.Document(text="a", sentences=[pb.Sentence(text="b")]))),
    ("document.text", pb.SegmentRequest(document=pb.Document(text="가" * 2_000_001))),
    ("document.text", pb.SegmentRequest(document=pb.Document(text="Go.\n\n" * 100_001))),
    ("document.sentences", pb.SegmentRequest(document=pb.Document(sentences=[pb.Sentence()] * 100_001))),
    ("document.sentences", pb.AnalyzeRequest(document=pb.Document(sentences=[pb.Sentence(text="a" * 10**6)] * 2))),
    ("document.title", pb.ExtractTopicSentencesRequest(document=pb.Document(title="a" * 2_000_001))),
    ("document.language", pb.ResolveCoreferenceRequest(document=pb.Document(text="你好。", language="zh"))),
    ("method", pb.SegmentRequest(document=TEXT, method=99)),
    ("granularity", pb.AnalyzeRequest(document=TEXT, granularity=-1)),
    ("offset_unit", pb.ExtractTopicSentencesRequest(document=TEXT, offset_unit=3)),
    ("segment_count", pb.SegmentRequest(document=TEXT, segment_count=-1)),
    ("count", pb.ExtractTopicSentencesRequest(document=TEXT, count=-1)),
    ("types", pb.ResolveCoreferenceRequest(document=TEXT, types=[pb.ENTITY_TYPE_UNSPECIFIED])),
    ("min_confidence", pb.ResolveCoreferenceRequest(document=TEXT, min_confidence=float("nan"))),
]


@pytest.mark.parametrize(("field", "message"), BAD_REQUESTS, ids=[field for field, _ in BAD_REQUESTS])
def test_a_bad_request_is_told_its_field(stub, field, message):
    error = refusal(lambda: workload.ask(stub, message))
    assert error.details().startswith(f"{field}: ")
    violations = error_details_pb2.BadRequest()
    assert any(detail.Unpack(violations) for detail in rpc_status.from_call(error).details)
    assert violations.field_violations[0].field == field


def test_a_malformed_message_is_invalid_argument(server):
    invalid_utf8 = pb.SegmentRequest(document=pb.Document(text="ab")).SerializeToString().replace(b"ab", b"\xed\xa0")
    with server.channel() as channel:
        for raw in (b"\xff\xff\xff", invalid_utf8):
            assert (
                "SegmentRequest" in refusal(lambda raw=raw: channel.unary_unary(f"/{SERVICE}/Segment")(raw)).details()
            )


def test_a_korean_document_at_the_limit_fits_the_message_size(stub):
    text = "가나다라" * 500_000
    request = pb.ExtractTopicSentencesRequest(
        document=pb.Document(sentences=[pb.Sentence(text=text)]), method="TOPIC_METHOD_LEAD"
    )
    assert stub.ExtractTopicSentences(request).topic_sentences[0].text == text


def test_an_answer_is_the_same_alone_and_among_other_calls_good_and_bad(stub):
    requests = [each for language in ("en", "ko") for each in workload.every_request(workload.document(9, language))]
    alone = [workload.ask(stub, request) for request in requests]

    def beside_a_bad_call(request):
        refusal(lambda: stub.Segment(pb.SegmentRequest(document=TEXT, segment_count=-1)))
        return workload.ask(stub, request)

    with ThreadPoolExecutor(8) as pool:
        assert workload.same_answer(list(pool.map(beside_a_bad_call, requests)), alone, tolerance=1e-5)


def test_a_stream_resumes_from_any_token(stub):
    texts = workload.sentences(12)
    whole = list(stub.SegmentStream(iter(workload.stream_requests(texts))))
    opening = pb.SegmentStreamRequest(resume_token=whole[5].resume_token)
    resumed = list(stub.SegmentStream(iter([opening, *workload.stream_requests(texts[6:])])))
    assert [each.sentence_index for each in resumed] == list(range(6, 12))
    assert [each.starts_segment for each in resumed] == [each.starts_segment for each in whole[6:]]
    assert not list(stub.SegmentStream(iter([])))


@pytest.mark.parametrize(
    ("field", "messages"),
    [
        ("resume_token", [pb.SegmentStreamRequest(resume_token=b"damaged")]),
        ("method", [pb.SegmentStreamRequest(method=pb.SEGMENT_METHOD_C99_TF)]),
        ("sentence", [pb.SegmentStreamRequest(), pb.SegmentStreamRequest()]),
        ("language", [pb.SegmentStreamRequest(), *workload.stream_requests(["Hello."], language="en")]),
        ("sentence.text", workload.stream_requests(["a" * 2_000_001])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_stream_is_told_its_field(stub, field, messages):
    assert refusal(lambda: list(stub.SegmentStream(iter(messages)))).details().startswith(f"{field}: ")


def test_a_stream_may_repeat_its_options_and_answers_before_it_is_closed(server, stub):
    outbox = queue.Queue()
    stream = stub.SegmentStream(iter(outbox.get, None), timeout=120)
    for text in workload.sentences(12):
        outbox.put(pb.SegmentStreamRequest(sentence=pb.Sentence(text=text), language="en"))
    decisions = [next(stream) for _ in range(4)]
    assert decisions[0].starts_segment
    assert all(later.sentence_index == earlier.sentence_index + 1 for earlier, later in pairwise(decisions))
    stream.cancel()
    outbox.put(None)
    wait_until(lambda: not server.busy())
