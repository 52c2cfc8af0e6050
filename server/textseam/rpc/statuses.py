"""The one place where errors become gRPC statuses."""

import math
from functools import lru_cache
from typing import NamedTuple

from google.protobuf.any_pb2 import Any as AnyMessage
from google.protobuf.message import Message
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode

from textseam.errors import AbandonedError, BackendUnavailableError, InvalidInputError, OverloadedError, TextseamError

Metadata = tuple[tuple[str, str | bytes], ...]
ERROR_DOMAIN = "textseam"


class DrainingError(TextseamError):
    """This server is shutting down, and another should take the call."""


class StreamIdleError(TextseamError):
    """A stream's caller has neither sent nor read for too long."""


class UnauthenticatedError(TextseamError):
    """The call has no valid bearer token."""


class RefusedError(OverloadedError):
    """Admission turned the call away. `limit` names what was full, and is a metric label."""

    def __init__(self, limit: str, message: str, retry_after_s: float) -> None:
        super().__init__(message, retry_after_s)
        self.limit = limit


_KNOWN: tuple[tuple[type[Exception], StatusCode, str], ...] = (
    (InvalidInputError, StatusCode.INVALID_ARGUMENT, "INVALID_INPUT"),
    (OverloadedError, StatusCode.RESOURCE_EXHAUSTED, "OVERLOADED"),
    (BackendUnavailableError, StatusCode.UNAVAILABLE, "BACKEND_UNAVAILABLE"),
    (DrainingError, StatusCode.UNAVAILABLE, "DRAINING"),
    (AbandonedError, StatusCode.DEADLINE_EXCEEDED, "ABANDONED"),
    (StreamIdleError, StatusCode.ABORTED, "STREAM_IDLE"),
    (UnauthenticatedError, StatusCode.UNAUTHENTICATED, "UNAUTHENTICATED"),
)


class Failure(NamedTuple):
    code: StatusCode
    reason: str
    message: str
    field: str = ""
    retry_after_s: float | None = None

    @staticmethod
    def of(error: Exception) -> "Failure":
        """An unexpected error's message is left out, since it may quote the caller's text."""
        for kind, code, reason in _KNOWN:
            if isinstance(error, kind):
                field = error.field if isinstance(error, InvalidInputError) else ""
                retry_after_s = error.retry_after_s if isinstance(error, OverloadedError) else None
                return Failure(code, reason, str(error), field, retry_after_s)
        return Failure(StatusCode.INTERNAL, "INTERNAL", "internal error; the server's log has it under the request id")

    def trailers(self) -> Metadata:
        return _trailers(self)


@lru_cache(maxsize=256)  # an overloaded server gives the same few refusals over and over
def _trailers(failure: Failure) -> Metadata:
    details: list[Message] = [error_details_pb2.ErrorInfo(reason=failure.reason, domain=ERROR_DOMAIN)]
    plain: Metadata = (("textseam-reason", failure.reason),)  # for clients that cannot decode the details
    if failure.field:
        violation = error_details_pb2.BadRequest.FieldViolation(field=failure.field, description=failure.message)
        details.append(error_details_pb2.BadRequest(field_violations=[violation]))
    if failure.retry_after_s is not None:
        milliseconds = math.ceil(failure.retry_after_s * 1000)
        retry = error_details_pb2.RetryInfo()
        retry.retry_delay.FromMilliseconds(milliseconds)
        details.append(retry)
        # gRPC's built-in retry policies obey this one, in every language.
        plain += (("grpc-retry-pushback-ms", str(milliseconds)),)
    status = status_pb2.Status(code=failure.code.value[0], message=failure.message, details=map(_packed, details))
    return (*plain, ("grpc-status-details-bin", status.SerializeToString()))


def _packed(detail: Message) -> AnyMessage:
    packed = AnyMessage()
    packed.Pack(detail)
    return packed
