"""Where the servers are and how to reach them: channels, TLS, tokens and deadlines."""

import ipaddress
import itertools
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Generic

import grpc

from textseam_client.calls import Call
from textseam_client.links import Link, Stub
from textseam_client.retries import Retries

DEFAULT_TARGET = "localhost:50051"

_BASE_TIMEOUT_S = 60.0
_TIMEOUT_S_PER_BYTE = 0.0005
_CHANNEL_OPTIONS = {
    # The server owns the size limits, and its refusal names them.
    "grpc.max_send_message_length": -1,
    "grpc.max_receive_message_length": -1,
    "grpc.service_config": json.dumps({"loadBalancingConfig": [{"round_robin": {}}]}),
    # gRPC's own back-off grows to two minutes, long after a restarted server is back.
    "grpc.initial_reconnect_backoff_ms": 200,
    "grpc.max_reconnect_backoff_ms": 2_000,
    "grpc.dns_min_time_between_resolutions_ms": 2_000,
    "grpc.use_local_subchannel_pool": 1,  # or a new channel would inherit the old one's pauses
    # Without pings, a stream to a vanished host waits for ever.
    "grpc.keepalive_time_ms": 60_000,
    "grpc.http2.max_pings_without_data": 0,
}


@dataclass(frozen=True)
class Tls:
    """PEM files. Without `ca_file` the usual public roots are trusted; the next two are for mutual TLS."""

    ca_file: str | PathLike[str] | None = None
    cert_file: str | PathLike[str] | None = None
    key_file: str | PathLike[str] | None = None
    server_name: str = ""
    """The name in the server's certificate, if the target does not spell it."""

    def credentials(self) -> grpc.ChannelCredentials:
        if (self.cert_file is None) != (self.key_file is None):
            raise ValueError("mutual TLS needs both a certificate and its key")
        return grpc.ssl_channel_credentials(*map(_read_pem, (self.ca_file, self.key_file, self.cert_file)))


class Connection(ABC, Generic[Stub]):
    """What the blocking and the asyncio client share: their constructor, and a channel for each target."""

    _grpc: Any
    """`grpc` or `grpc.aio`."""
    _stub_type: Callable[..., Stub]

    def __init__(
        self,
        target: str | Sequence[str] = DEFAULT_TARGET,
        *,
        timeout: float | None = None,
        retry_seconds: float = 30.0,
        tls: bool | Tls | None = None,
        token: str = "",
    ) -> None:
        """Connect on first use. Calls go round every address of every target.

        `timeout` bounds a call with all its retries; unset, it is a minute, and more for a long document.
        `retry_seconds` is how long to keep trying while no server is available or all are full.
        `token` is sent in the clear only to this machine, or if `tls` is False.
        """
        targets = [target] if isinstance(target, str) else list(target)
        token = token.strip()
        if not targets or any(not each or re.match("(https?|grpcs?)://", each) for each in targets):
            raise ValueError("a target is HOST:PORT, not a URL")
        if not (token.isascii() and token.isprintable()):
            raise ValueError("a token holds only printable ASCII characters")
        if token and tls is None and not all(map(_is_local, targets)):
            raise ValueError("the token would cross the network unencrypted: turn TLS on, or explicitly off")

        secure = Tls() if tls is True else tls or None
        credentials = secure.credentials() if secure else None
        self._again = partial(type(self), targets, timeout=timeout, retry_seconds=retry_seconds, tls=tls, token=token)
        self._timeout = timeout
        self._retry_seconds = retry_seconds
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self._links = [
            Link(partial(_open, self._grpc, each, credentials, secure), self._discard, self._stub_type)
            for each in targets
        ]
        self._turns = itertools.count()

    def __reduce__(self) -> tuple[Callable[[], Any], tuple[()]]:
        """A copy, such as one sent to a worker process, opens channels of its own."""
        return self._again, ()

    @staticmethod
    @abstractmethod
    def _discard(channel: Any) -> None:
        """Close a channel, or start to."""

    def _links_in_turn(self) -> Iterator[Link[Stub]]:
        """The links for one call's attempts: each call starts at the next target, and each retry moves on."""
        return itertools.islice(itertools.cycle(self._links), next(self._turns) % len(self._links), None)

    def _retries_for(self, call: Call[Any]) -> Retries:
        timeout = self._timeout if call.timeout is None else call.timeout
        if timeout is None:
            timeout = _BASE_TIMEOUT_S + _TIMEOUT_S_PER_BYTE * call.request.ByteSize()
        return Retries(self._retry_seconds, timeout)


def _open(api: Any, target: str, credentials: grpc.ChannelCredentials | None, tls: Tls | None) -> Any:
    options = dict(_CHANNEL_OPTIONS)
    if _is_local(target):
        options["grpc.enable_http_proxy"] = 0
    if tls and tls.server_name:
        options["grpc.ssl_target_name_override"] = tls.server_name
    if credentials:
        return api.secure_channel(target, credentials, list(options.items()))
    return api.insecure_channel(target, list(options.items()))


def _is_local(target: str) -> bool:
    if target.startswith(("unix:", "unix-abstract:")):
        return True
    addresses = re.sub("^(dns:///|ipv[46]:)", "", target).split(",")
    return all(_is_loopback(re.sub(r":\d+$", "", address).strip("[]")) for address in addresses)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _read_pem(path: str | PathLike[str] | None) -> bytes | None:
    if path is None:
        return None
    content = Path(path).read_bytes()
    if b"-----BEGIN " not in content:
        raise ValueError(f"{path} is not a PEM file")
    return content
