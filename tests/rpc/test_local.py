import pytest

from tests import workload
from textseam.local import LocalClient
from textseam_client import InvalidRequestError, ServiceError


@pytest.fixture(scope="module")
def local(repository):
    with LocalClient(repository=repository.root, max_document_chars=5000) as in_process:
        yield in_process


def test_it_answers_as_a_server_does(local, client):
    texts = workload.sentences(10, "ko")
    for method in ("segment", "extract_topic_sentences", "resolve_coreference", "analyze"):
        answers = [getattr(each, method)(" ".join(texts), offset_unit="utf8") for each in (local, client)]
        assert workload.same_answer(*answers)
    assert workload.same_answer(list(local.segment_stream(texts)), list(client.segment_stream(texts)))


def test_it_fails_as_a_server_does(local):
    with pytest.raises(InvalidRequestError, match=r"document\.text: has 5001 characters, over the limit of 5000"):
        local.segment("a" * 5001)
    with pytest.raises(InvalidRequestError, match="resume_token"):
        list(local.segment_stream(["Hello."], resume_token=b"damaged"))
    with pytest.raises(ServiceError, match="DEADLINE_EXCEEDED"):
        local.segment(workload.document(20), timeout=1e-6)


def test_it_ignores_a_servers_variables_and_refuses_a_servers_settings(repository, monkeypatch):
    monkeypatch.setenv("TEXTSEAM_PORT", "tcp://10.0.0.1:50051")
    monkeypatch.setenv("TEXTSEAM_MAX_DOCUMENT_SENTENCES", "7")
    with LocalClient(repository=repository.root) as local:
        assert local.get_service_info().limits.max_document_sentences == 7
        with pytest.raises(InvalidRequestError, match="limit of 7 sentences"):
            local.resolve_coreference(["It rained. We left. " * 4])
    with pytest.raises(TypeError, match="not triton"):
        LocalClient(triton="triton:8001")
