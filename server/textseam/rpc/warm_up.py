"""One small call of each kind, so that no caller waits for a dictionary or a tokenizer to load."""

import scipy.optimize  # noqa: F401  (the hybrid method loads it only for some texts)

from textseam.rpc.handlers import Handlers
from textseam.text.parsing import parse_text
from textseam_client.v1 import discourse_pb2 as pb

_SAMPLES = (
    "Mara Quill opened a bakery by the harbour. She bakes before dawn. The ferry now leaves at six.",
    "한지우 대표는 항구 옆에 빵집을 열었다. 그는 새벽마다 빵을 굽는다. 여객선은 이제 여섯 시에 떠난다.",
)


def warm_up(handlers: Handlers) -> None:
    for text in _SAMPLES:
        # Split here, since the handlers would hold these samples to the operator's limit on sentences.
        document = pb.Document(sentences=[pb.Sentence(text=each) for each in parse_text(text).sentences])
        handlers.analyze(pb.AnalyzeRequest(document=document))
        for method in (pb.SEGMENT_METHOD_RELATION_CNN, pb.SEGMENT_METHOD_HYBRID):
            handlers.segment(pb.SegmentRequest(document=document, method=method))
