"""Seeded documents and requests for the tests of the service, and a comparison of responses."""

import math
import random

from google.protobuf.json_format import MessageToDict

from textseam_client.v1 import discourse_pb2 as pb

_TOPICS = {
    "en": [
        [
            "Mara Quill opened a bakery beside the harbour in {n}.",
            "She bakes {n} loaves of rye bread before dawn.",
            "Her ovens burn beech wood, and the flour comes from a mill upriver.",
            "The bakery sold {n} pastries last week, so Quill hired another baker.",
        ],
        [
            "The Lindow Observatory has found a faint comet beyond Jupiter.",
            "Its telescope followed the comet for {n} nights.",
            "Tomas Rehn, an astronomer there, said that he had measured its orbit.",
            "He expects the tail to stretch {n} thousand kilometres.",
        ],
        [
            "The town council voted on {n} changes to the bus timetable.",
            "It will add a night route between the station and the hospital.",
            "Drivers said that they need longer breaks at the depot.",
            "Fares rise by {n} cents in the spring.",
        ],
    ],
    "ko": [
        [
            "한지우 대표는 항구 옆에 {n}번째 빵집을 열었다.",
            "그는 새벽마다 호밀빵 {n}개를 굽는다.",
            "밀가루는 강 위쪽의 방앗간에서 가져온다.",
            "한 대표는 빵이 잘 팔리자 제빵사를 더 뽑았다.",
        ],
        [
            "누리천문대가 목성 너머에서 희미한 혜성을 찾았다.",
            "망원경은 {n}일 동안 이 혜성을 따라갔다.",
            "박서윤 연구원은 궤도를 계산했다고 밝혔다.",
            "그녀는 꼬리가 {n}만 킬로미터에 이를 것으로 본다.",
        ],
        [
            "시의회는 버스 노선 {n}개를 바꾸기로 했다.",
            "역과 병원을 잇는 심야 노선이 새로 생긴다.",
            "운전기사들은 휴게 시간을 늘려 달라고 요구했다.",
            "요금은 봄부터 {n}원 오른다.",
        ],
    ],
}


def sentences(count, language="en", seed=0):
    """Runs of four sentences on one topic, with numbers that differ by seed."""
    chance, topics = random.Random(seed), _TOPICS[language]
    first = chance.randrange(len(topics))
    return [topics[(first + i // 4) % len(topics)][i % 4].format(n=chance.randrange(2, 999)) for i in range(count)]


def document(count, language="en", seed=0):
    return pb.Document(text=" ".join(sentences(count, language, seed)))


def stream_requests(texts, **opening):
    return [
        pb.SegmentStreamRequest(sentence=pb.Sentence(text=text), **(opening if index == 0 else {}))
        for index, text in enumerate(texts)
    ]


def every_request(given):
    """One request for each unary task and method."""
    return [
        *(pb.SegmentRequest(document=given, method=method) for method in pb.SegmentMethod.values()),
        *(pb.ExtractTopicSentencesRequest(document=given, method=method) for method in pb.TopicMethod.values()),
        pb.ResolveCoreferenceRequest(document=given, rewrite=True),
        pb.AnalyzeRequest(document=given, max_segment_chars=250),
    ]


def rpc_of(request):
    return request.DESCRIPTOR.name.removesuffix("Request")


def ask(stub, request, **options):
    return getattr(stub, rpc_of(request))(request, **options)


def comparable(message):
    fields = MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
    fields.pop("resume_token", None)  # it holds vectors, whose last bits may differ
    return fields


def same_answer(first, second, tolerance=1e-3):
    """Whether two responses, or lists of them, are equal but for the last digits of scores."""
    if hasattr(first, "DESCRIPTOR"):
        return same_answer(comparable(first), comparable(second), tolerance)
    if isinstance(first, dict):
        return first.keys() == second.keys() and all(same_answer(first[k], second[k], tolerance) for k in first)
    if isinstance(first, list):
        return len(first) == len(second) and all(map(same_answer, first, second, [tolerance] * len(first)))
    if isinstance(first, float):
        return math.isclose(first, second, rel_tol=tolerance, abs_tol=tolerance)
    return first == second
