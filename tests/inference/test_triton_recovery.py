"""Finding Triton again, against a loopback server that answers as Triton does."""

import asyncio
from contextlib import suppress
from types import SimpleNamespace

import grpc
import numpy as np
import pytest
from tritonclient.grpc import service_pb2, service_pb2_grpc

from textseam.errors import BackendUnavailableError
from textseam.inference import triton
from textseam.inference.call import current_call
from textseam.inference.repository import VERSION_PARAMETER
from textseam.rpc.metrics import Metrics
from textseam.rpc.readiness import Readiness, TritonWatch

REPOSITORY = SimpleNamespace(models={"encoder": SimpleNamespace(version="1")})


class FakeTriton(service_pb2_grpc.GRPCInferenceServiceServicer):
    def __init__(self):
        self.inferring, self.loaded = asyncio.Event(), True

    async def start(self, port=0):
        self.server = grpc.aio.server()
        service_pb2_grpc.add_GRPCInferenceServiceServicer_to_server(self, self.server)
        self.port = self.server.add_insecure_port(f"127.0.0.1:{port}")
        await self.server.start()
        return self

    async def ModelConfig(self, request, context):
        if not self.loaded:
            await context.abort(grpc.StatusCode.UNAVAILABLE, "on cue")
        return service_pb2.ModelConfigResponse(config={"parameters": {VERSION_PARAMETER: {"string_value": "1"}}})

    async def ModelInfer(self, request, context):
        self.inferring.set()
        await asyncio.Event().wait()


def run(scenario):
    async def with_a_backend():
        fake = await FakeTriton().start()
        backend = triton.TritonBackend(REPOSITORY, f"127.0.0.1:{fake.port}")
        try:
            await asyncio.wait_for(scenario(fake, backend), 30)
        finally:
            await asyncio.to_thread(backend.close)
            await fake.server.stop(None)

    asyncio.run(with_a_backend())


def test_a_channel_that_waits_out_a_long_backoff_is_replaced(monkeypatch):
    # A long pause between connections stands in for the resolver's, which needs a name server to provoke.
    pauses = {"grpc.initial_reconnect_backoff_ms": 120_000, "grpc.max_reconnect_backoff_ms": 120_000}
    monkeypatch.setattr(triton, "_CHANNEL_OPTIONS", list((dict(triton._CHANNEL_OPTIONS) | pauses).items()))
    monkeypatch.setattr(triton, "_NEW_CHANNEL_SECONDS", 0.2)

    async def scenario(fake, backend):
        await fake.server.stop(None)
        with pytest.raises(BackendUnavailableError, match="cannot be reached"):
            await backend.check_models()
        await fake.start(fake.port)
        while True:
            with suppress(BackendUnavailableError):
                return await backend.check_models()
            await asyncio.sleep(0.05)

    run(scenario)


def test_a_request_on_a_replaced_channel_is_unavailable_and_not_cancelled(monkeypatch):
    monkeypatch.setattr(triton, "_NEW_CHANNEL_SECONDS", 0)

    async def scenario(fake, backend):
        request = backend.submit("encoder", {"token_ids": np.zeros((1, 4), np.int32)})
        await fake.inferring.wait()
        fake.loaded = False
        for _ in range(2):
            with pytest.raises(BackendUnavailableError):
                await backend.check_models()
        with pytest.raises(BackendUnavailableError):
            await asyncio.wrap_future(request)

    run(scenario)


def test_the_warm_up_is_urgent_and_has_a_deadline():
    async def scenario(_fake, backend):
        calls, readiness = [], Readiness(Metrics())
        models = SimpleNamespace(repository=SimpleNamespace(device="cpu", models={}))
        await TritonWatch(backend, models, readiness, lambda: calls.append(current_call())).check()
        assert readiness.trouble() is None
        assert [(call.urgent, call.deadline is not None) for call in calls] == [(True, True)]

    run(scenario)
