"""TLS towards callers and towards Triton, and bearer tokens. A file that cannot work is an error at start."""

import hashlib
import logging
import re
import ssl
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import grpc

from textseam.errors import SetupError
from textseam.rpc.logs import log
from textseam.rpc.metrics import Metrics
from textseam.rpc.statuses import Failure, UnauthenticatedError
from textseam.settings import Settings, setting_error
from textseam_client.v1 import discourse_pb2 as pb

_HEALTH_PREFIX = "/grpc.health.v1.Health/"
_SERVICE = pb.DESCRIPTOR.services_by_name["DiscourseService"]
_PemFiles = tuple[bytes | None, bytes | None, bytes | None]


def server_credentials(settings: Settings) -> grpc.ServerCredentials | None:
    """The files are read again for each new connection, so a renewed certificate needs no restart."""
    if not settings.tls_cert:
        return None
    names = ("tls_client_ca", "tls_key", "tls_cert")
    in_use = _checked_files(settings, *names)

    def configuration() -> Any:
        authority, key, chain = in_use
        assert key is not None and chain is not None
        return grpc.ssl_server_certificate_configuration([(key, chain)], authority)

    def renewed() -> Any:
        nonlocal in_use
        try:
            if _read_files(settings, *names) == in_use:
                return None
            in_use = _checked_files(settings, *names)
        except (OSError, SetupError) as error:  # caught halfway through a renewal: the old pair still works
            log(logging.WARNING, "certificate_not_renewed", cause=str(error))
            return None
        return configuration()

    return grpc.dynamic_ssl_server_credentials(configuration(), renewed, settings.tls_client_ca is not None)


def triton_credentials(settings: Settings) -> grpc.ChannelCredentials | None:
    if not (settings.triton_tls or settings.triton_tls_ca or settings.triton_tls_cert):
        return None
    return grpc.ssl_channel_credentials(*_checked_files(settings, "triton_tls_ca", "triton_tls_key", "triton_tls_cert"))


def _read_files(settings: Settings, *names: str) -> _PemFiles:
    authority, key, chain = (path.read_bytes() if (path := getattr(settings, name)) else None for name in names)
    return authority, key, chain


def _checked_files(settings: Settings, authority: str, key: str, chain: str) -> _PemFiles:
    """gRPC would accept anything here, and then fail every handshake without saying why."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        if path := getattr(settings, authority):
            context.load_verify_locations(path)
    except ssl.SSLError as error:
        raise setting_error(authority, f"{path} holds no PEM certificate") from error
    try:
        if path := getattr(settings, chain):
            context.load_cert_chain(path, getattr(settings, key), password=b"")
    except ssl.SSLError as error:
        cause = f"{path} and {getattr(settings, key)} are not a PEM certificate and its own unencrypted key"
        raise setting_error(chain, cause) from error
    return _read_files(settings, authority, key, chain)


def read_tokens(token_file: Path) -> list[str]:
    tokens = [line.strip() for line in token_file.read_text(encoding="utf-8-sig", errors="replace").splitlines()]
    tokens = [token for token in tokens if token and not token.startswith("#")]
    if not tokens or not all(re.fullmatch(r"[!-~]+", token) for token in tokens):
        raise setting_error("token_file", f"{token_file} must hold one token a line, in ASCII without spaces")
    return tokens


class BearerTokens(grpc.aio.ServerInterceptor):
    """Turns away every call but health checks unless it has a token, before its request is read."""

    def __init__(self, tokens: list[str], metrics: Metrics) -> None:
        # Looking up digests takes a time that says nothing about the tokens.
        self._digests = {_digest(token) for token in tokens}
        self._metrics = metrics

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: grpc.HandlerCallDetails
    ) -> Any:
        method = handler_call_details.method
        scheme, _, token = str(dict(handler_call_details.invocation_metadata).get("authorization")).partition(" ")
        if method.startswith(_HEALTH_PREFIX) or (scheme.lower() == "bearer" and _digest(token) in self._digests):
            return await continuation(handler_call_details)
        rpc = method.removeprefix(f"/{_SERVICE.full_name}/")
        self._metrics.calls.labels(rpc if rpc in _SERVICE.methods_by_name else "other", "UNAUTHENTICATED").inc()
        return grpc.stream_stream_rpc_method_handler(_turn_away)


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.strip().encode(errors="replace")).digest()


async def _turn_away(_requests: object, context: grpc.aio.ServicerContext[bytes, bytes]) -> None:
    failure = Failure.of(UnauthenticatedError("send a valid token as the metadata `authorization: Bearer TOKEN`"))
    await context.abort(failure.code, failure.message, failure.trailers())
