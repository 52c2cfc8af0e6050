"""A Triton server as the backend, reached through `tritonclient.grpc.aio` on the server's own event loop."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

import grpc
import numpy as np
from tritonclient.grpc.aio import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from textseam.errors import AbandonedError, BackendUnavailableError, OverloadedError, TextseamError
from textseam.inference.backend import Backend, Tensors
from textseam.inference.call import Call, current_call
from textseam.inference.embedded import BatchReport
from textseam.inference.repository import VERSION_PARAMETER, Repository

_URGENT_PRIORITY, _DEFAULT_PRIORITY = 1, 0
_CANCELLATION_POLL_SECONDS = 0.05
_CONFIG_TIMEOUT_SECONDS = 5.0
_FULL_QUEUE_RETRY_SECONDS = 0.25
_NEW_CHANNEL_SECONDS = 5.0
# Triton reports a full queue and its own death as UNAVAILABLE alike. Only these words tell them apart.
_FULL_QUEUE_WORDS = ("Exceeds maximum queue size", "Request timeout expired")
_UNREACHABLE = "Triton cannot be reached; it is down, or its address or TLS settings are wrong"

_CHANNEL_OPTIONS = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
    ("grpc.service_config_disable_resolution", 1),
    # gRPC resolves the name again whenever a connection ends. Its default pauses are minutes long.
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),  # or a new channel would inherit the old one's connections
    # A node that vanishes closes no connection, and calls without a deadline would wait for ever.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 10_000),
]


class TritonFaultError(TextseamError):
    """Triton is up, and failed on a request."""


class TritonBackend(Backend):
    """Create it on a running event loop. `submit` and `close` are for other threads."""

    name = "triton"

    def __init__(
        self,
        repository: Repository,
        address: str,
        credentials: grpc.ChannelCredentials | None = None,
        headers: Callable[[], dict[str, str]] = dict,
        on_batch: Callable[[BatchReport], None] | None = None,
    ) -> None:
        self._repository = repository
        self._headers = headers
        self._on_batch = on_batch
        self._loop = asyncio.get_running_loop()
        self._connect = partial(
            InferenceServerClient, f"dns:///{address}", creds=credentials, channel_args=_CHANNEL_OPTIONS
        )
        self._client = self._connect()
        self._failing_since: float | None = None

    def submit(self, model: str, inputs: Tensors) -> Future[Tensors]:
        return asyncio.run_coroutine_threadsafe(self._run(model, inputs, current_call(), self._headers()), self._loop)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._client.close(), self._loop).result()

    async def check_models(self) -> None:
        """Raise BackendUnavailableError unless Triton has loaded every model, with the weights that we expect."""
        for name, stored in self._repository.models.items():
            try:
                found = await self._client.get_model_config(name, client_timeout=_CONFIG_TIMEOUT_SECONDS)
            except InferenceServerException as error:
                await self._replace_failing_channel()
                raise _unavailable(name, error) from None
            self._failing_since = None
            version = found.config.parameters[VERSION_PARAMETER].string_value
            if version != stored.version:
                raise BackendUnavailableError(
                    f"Triton has version {version or 'unknown'} of the model {name}, and this server needs "
                    f"{stored.version}; give both the same built model repository"
                )

    async def _replace_failing_channel(self) -> None:
        """A headless service has no address while Triton is down, and after each failed look-up gRPC waits longer.

        No option shortens that wait, which grows to two minutes. A new channel starts afresh.
        """
        if self._failing_since is None:
            self._failing_since = time.monotonic()
        elif time.monotonic() - self._failing_since >= _NEW_CHANNEL_SECONDS:
            failing, self._client, self._failing_since = self._client, self._connect(), None
            await failing.close()

    async def _run(self, model: str, inputs: Tensors, call: Call, headers: dict[str, str]) -> Tensors:
        call.check()
        started = time.perf_counter()
        request = self._client.infer(
            model,
            [
                InferInput(name, list(value.shape), np_to_triton_dtype(value.dtype)).set_data_from_numpy(value)
                for name, value in inputs.items()
            ],
            priority=_URGENT_PRIORITY if call.urgent else _DEFAULT_PRIORITY,
            client_timeout=call.seconds_left(),
            headers=headers,
        )
        try:
            result = await _unless_abandoned(request, call)
        except InferenceServerException as error:
            raise _translate(model, error) from None
        if self._on_batch:
            self._on_batch(BatchReport(model, 1, inputs, time.perf_counter() - started))
        # Copied, because tasks may write to outputs and these are views of an immutable message.
        return {output.name: np.array(result.as_numpy(output.name)) for output in result.get_response().outputs}


async def _unless_abandoned(request: Awaitable[Any], call: Call) -> Any:
    """Cancel the request on Triton too, soon after its caller hangs up."""
    running = asyncio.ensure_future(request)
    try:
        while not (await asyncio.wait([running], timeout=_CANCELLATION_POLL_SECONDS))[0]:
            call.check()
        if running.cancelled():  # its channel was closed; a CancelledError would also end whichever task waits on it
            raise BackendUnavailableError(_UNREACHABLE)
        return running.result()
    finally:
        running.cancel()


def _code(error: InferenceServerException) -> str:
    return str(error.status()).removeprefix("StatusCode.")


def _translate(model: str, error: InferenceServerException) -> Exception:
    code = _code(error)
    if code == "DEADLINE_EXCEEDED":
        return AbandonedError("the deadline passed during inference")
    if code == "UNAVAILABLE" and any(words in error.message() for words in _FULL_QUEUE_WORDS):
        return OverloadedError(f"Triton's queue for the model {model} is full", _FULL_QUEUE_RETRY_SECONDS)
    if code in ("UNAVAILABLE", "NOT_FOUND", "CANCELLED"):
        return _unavailable(model, error)
    return TritonFaultError(f"Triton failed to run the model {model} ({code}); its own log has the cause")


def _unavailable(model: str, error: InferenceServerException) -> BackendUnavailableError:
    """Triton's own words stay out of it: they can hold addresses and the values of tensors."""
    if _code(error) == "NOT_FOUND" or f"'{model}'" in error.message():
        return BackendUnavailableError(f"Triton has not loaded the model {model}")
    return BackendUnavailableError(_UNREACHABLE)
