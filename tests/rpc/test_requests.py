import pytest

from textseam.errors import AbandonedError, InvalidInputError
from textseam.inference.call import Call
from textseam.rpc.requests import check_limits, parsed_document
from textseam.settings import Settings
from textseam_client.v1 import discourse_pb2 as pb


def test_parsing_stops_when_the_caller_has_left():
    with Call(cancelled=True).active(), pytest.raises(AbandonedError):
        parsed_document(pb.Document(text="The ferry sails. " * 300), Settings())


def test_a_long_query_is_refused_before_it_is_queued():
    request = pb.ExtractTopicSentencesRequest(document=pb.Document(text="Hello."), query="a" * 10_001)
    with pytest.raises(InvalidInputError, match=r"query: .* 10000 characters"):
        check_limits(request, Settings())
