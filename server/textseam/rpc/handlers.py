"""The six RPCs as plain synchronous functions, message in and message out, for the server and the local client."""

from collections import deque
from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from textseam import __version__
from textseam.analysis.analyzer import analyze
from textseam.coreference.resolver import resolve
from textseam.errors import InvalidInputError, SetupError
from textseam.inference.call import current_call
from textseam.inference.encoded import EncodedDocument
from textseam.inference.models import Models
from textseam.inference.repository import Repository
from textseam.repository.build import cached_repository
from textseam.repository.weights import WORD_VECTORS, weight_folders
from textseam.rpc import requests
from textseam.rpc.responses import ResponseWriter, copy_times
from textseam.segmentation.hybrid import Thesaurus
from textseam.segmentation.live import LiveSegmenter
from textseam.segmentation.segmenter import segment
from textseam.segmentation.sizes import TokenCounter
from textseam.segmentation.types import Decision
from textseam.settings import Settings
from textseam.text.offsets import OffsetMap
from textseam.topics.extractor import extract_topic_sentences
from textseam_client.v1 import discourse_pb2 as pb


def open_repository(settings: Settings) -> Repository:
    if settings.repository is None:
        return cached_repository(settings.weights)
    repository = Repository.open(settings.repository)
    if missing := sorted(weight_folders().keys() - repository.models.keys() - {WORD_VECTORS}):
        raise SetupError(
            f"the model repository {repository.root} lacks {', '.join(missing)}, which textseam {__version__} "
            "needs; run `textseam build-repository` with this version"
        )
    return repository


class Handlers:
    """Safe to share between threads. Callers run `requests.check_limits` first."""

    def __init__(self, models: Models, settings: Settings) -> None:
        self._models = models
        self._settings = settings
        self._token_counter = (
            TokenCounter.load(settings.tokenizer) if settings.tokenizer else TokenCounter.of_encoder(models)
        )
        self._thesaurus = Thesaurus.load(settings.thesaurus) if settings.thesaurus else None
        self._by_rpc: dict[str, Callable[[Any], Message]] = {
            "Segment": self.segment,
            "ExtractTopicSentences": self.extract_topic_sentences,
            "ResolveCoreference": self.resolve_coreference,
            "Analyze": self.analyze,
            "GetServiceInfo": self.get_service_info,
        }

    def answer(self, rpc: str, request: Message) -> Message:
        return self._by_rpc[rpc](request)

    def segment(self, request: pb.SegmentRequest) -> pb.SegmentResponse:
        options = requests.segment_options(request)
        encoded, _, writer = self._read(request)
        found = segment(encoded, options, self._token_counter, thesaurus=self._thesaurus)
        with current_call().stage("respond"):
            return writer.segmentation(found, request.hybrid.explain)

    def extract_topic_sentences(self, request: pb.ExtractTopicSentencesRequest) -> pb.ExtractTopicSentencesResponse:
        options = requests.topic_options(request)
        encoded, _, writer = self._read(request)
        found = extract_topic_sentences(encoded, options)
        with current_call().stage("respond"):
            return writer.topic_sentences(found)

    def resolve_coreference(self, request: pb.ResolveCoreferenceRequest) -> pb.ResolveCoreferenceResponse:
        encoded, offsets, writer = self._read(request)
        found = resolve(encoded, requests.coreference_options(request, offsets))
        with current_call().stage("respond"):
            return writer.resolution(found)

    def analyze(self, request: pb.AnalyzeRequest) -> pb.AnalyzeResponse:
        options = requests.analysis_options(request)
        encoded, _, writer = self._read(request)
        found = analyze(encoded, options, self._token_counter)
        with current_call().stage("respond"):
            return writer.analysis(found)

    def get_service_info(self, _request: pb.GetServiceInfoRequest) -> pb.GetServiceInfoResponse:
        repository = self._models.repository
        return pb.GetServiceInfoResponse(
            version=__version__,
            model_version=repository.version,
            models=[pb.ModelInfo(name=name, version=model.version) for name, model in repository.models.items()],
            backend=self._models.backend.name,
            limits=pb.Limits(
                **{limit.name: getattr(self._settings, limit.name) for limit in pb.Limits.DESCRIPTOR.fields}
            ),
            tokenizer=self._token_counter.name,
        )

    def open_stream(self) -> "Stream":
        return Stream(self._models, self._settings)

    def _read(self, request: requests.DocumentRequest) -> tuple[EncodedDocument, OffsetMap, ResponseWriter]:
        unit = requests.offset_unit(request)
        with current_call().stage("parse"):
            document = requests.parsed_document(request.document, self._settings)
        offsets = OffsetMap(document.text, unit)
        writer = ResponseWriter(request.document, document, offsets, self._models.repository.version)
        return EncodedDocument(document, self._models), offsets, writer


class Stream:
    """One SegmentStream call. Its methods may run on any thread, one at a time."""

    def __init__(self, models: Models, settings: Settings) -> None:
        self._models = models
        self._settings = settings
        self._opening = pb.SegmentStreamRequest()
        self._segmenter: LiveSegmenter | None = None
        self._undecided: deque[pb.Sentence] = deque()

    def receive(self, request: pb.SegmentStreamRequest) -> list[pb.SegmentStreamResponse]:
        if self._segmenter is None:
            requests.offset_unit(request)
            self._segmenter = LiveSegmenter(self._models, requests.stream_options(request), request.resume_token)
            self._opening = request
            if not request.HasField("sentence"):
                return []
        else:
            self._check_later(request)
        utterance = requests.utterance(request.sentence)
        requests.check_length("sentence.text", len(utterance.text), self._settings)
        self._undecided.append(request.sentence)
        return self._responses(self._segmenter.push(utterance))

    def finish(self) -> list[pb.SegmentStreamResponse]:
        return [] if self._segmenter is None else self._responses(self._segmenter.flush())

    def _check_later(self, request: pb.SegmentStreamRequest) -> None:
        if not request.HasField("sentence"):
            raise InvalidInputError("sentence", "is required in every message but the first")
        for field, value in request.ListFields():
            if field.name != "sentence" and value != getattr(self._opening, field.name):
                raise InvalidInputError(field.name, "is set by the first message of a stream, and cannot change")

    def _responses(self, decisions: list[Decision]) -> list[pb.SegmentStreamResponse]:
        responses = []
        for decision in decisions:
            response = pb.SegmentStreamResponse(
                sentence_index=decision.sentence_index,
                starts_segment=decision.starts_segment,
                confidence=decision.confidence,
                resume_token=decision.resume_token,
            )
            sentence = self._undecided.popleft()
            copy_times(sentence, sentence, response)
            responses.append(response)
        return responses
