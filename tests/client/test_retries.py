import pytest
from grpc import StatusCode
from grpc.aio import AioRpcError, Metadata

from textseam_client import ServiceError
from textseam_client.retries import REASON, Retries


@pytest.mark.parametrize(
    ("trailers", "code"), [(Metadata(), StatusCode.UNAVAILABLE), (Metadata((REASON, "INTERNAL")), StatusCode.INTERNAL)]
)
def test_a_broken_write_on_the_last_attempt_is_an_outage_not_a_server_fault(trailers, code):
    with pytest.raises(ServiceError) as failure:
        Retries(0).pause_after(AioRpcError(StatusCode.INTERNAL, Metadata(), trailers))
    assert failure.value.code is code
