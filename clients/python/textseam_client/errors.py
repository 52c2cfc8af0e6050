"""What a call raises. Every client raises the same errors, in-process or not."""

from grpc import StatusCode


class ServiceError(Exception):
    """A call failed, and retrying did not or cannot help."""

    def __init__(self, code: StatusCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code.name}: {self.message}"


class InvalidRequestError(ServiceError, ValueError):
    """The request is bad or over a limit. The message names the field and the cause."""

    def __str__(self) -> str:
        return self.message


def error_for(code: StatusCode, message: str) -> ServiceError:
    return (InvalidRequestError if code is StatusCode.INVALID_ARGUMENT else ServiceError)(code, message)


def invalid_request(message: str) -> InvalidRequestError:
    return InvalidRequestError(StatusCode.INVALID_ARGUMENT, message)
