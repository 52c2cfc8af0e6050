"""Whether the server should get calls: every model has given its known answer, and the server is not draining."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from grpc_health.v1.health import aio as health
from grpc_health.v1.health_pb2 import HealthCheckResponse

from textseam.errors import AbandonedError, BackendUnavailableError, OverloadedError, SetupError, TextseamError
from textseam.inference.call import Call
from textseam.inference.models import Models
from textseam.inference.triton import TritonBackend
from textseam.rpc.logs import log
from textseam.rpc.metrics import Metrics

READINESS_NAMES = ("", "textseam.v1.DiscourseService")
LIVENESS_NAME = "liveness"

# Known answers come from the building machine's CPU, and a GPU computes in half precision.
_TOLERANCE = {"cpu": 0.02, "gpu": 0.1}
_POLL_SECONDS = 1.0
_KNOWN_ANSWER_PERIOD_SECONDS = 30.0
_KNOWN_ANSWER_TIMEOUT_SECONDS = 10.0
_WARM_UP_TIMEOUT_SECONDS = 60.0


def check_known_answers(models: Models, timeout: float | None = None) -> None:
    tolerance = _TOLERANCE[models.repository.device]
    for name, stored in models.repository.models.items():
        with Call(None if timeout is None else time.monotonic() + timeout, urgent=True).active():
            try:
                inputs, expected = stored.known_answer()
                answer = models.run(name, inputs)
                same = all(np.allclose(answer[key], expected[key], tolerance, tolerance) for key in expected)
            except AbandonedError:
                raise BackendUnavailableError(f"the model {name} gave no answer within {timeout} s") from None
            except TextseamError:
                raise
            except Exception as error:  # a damaged file, in whichever library's words
                raise SetupError(f"the model {stored.folder} cannot run ({error}); build it again") from error
        if not same:
            raise SetupError(f"the model {name} does not give its known answer; build the model repository again")


class Readiness:
    def __init__(self, metrics: Metrics) -> None:
        self.health = health.HealthServicer()
        self._metrics = metrics
        self._backend_trouble: str | None = "starting"
        self._draining = False
        self.backend_suspected = False
        """Set when a call has failed, to have the known answers checked again."""

    def trouble(self) -> str | None:
        return "draining" if self._draining else self._backend_trouble

    def require_backend(self) -> None:
        if self._backend_trouble:
            raise BackendUnavailableError(self._backend_trouble)

    async def report_backend(self, trouble: str | None) -> None:
        if trouble != self._backend_trouble:
            if trouble:
                log(logging.ERROR, "not_ready", cause=trouble)
            else:
                log(logging.INFO, "ready")
        self._backend_trouble = trouble
        await self._publish()

    async def begin_draining(self) -> None:
        self._draining = True
        await self._publish()

    async def _publish(self) -> None:
        ready = self.trouble() is None
        self._metrics.ready.set(ready)
        await self.health.set(LIVENESS_NAME, HealthCheckResponse.SERVING)
        for name in READINESS_NAMES:
            await self.health.set(name, HealthCheckResponse.SERVING if ready else HealthCheckResponse.NOT_SERVING)


class TritonWatch:
    """Keeps readiness in step with Triton, which may come, go and change its models at any time."""

    def __init__(
        self, triton: TritonBackend, models: Models, readiness: Readiness, warm_up: Callable[[], None]
    ) -> None:
        self._triton = triton
        self._models = models
        self._readiness = readiness
        self._warm_up: Callable[[], None] | None = warm_up
        self._answers_due = 0.0

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await self.check()

    async def check(self) -> None:
        """Asks twice, because one of several Triton replicas going away must not turn this server off."""
        with suppress(OverloadedError):  # a full Triton is not a dead one: nothing changes
            await self._readiness.report_backend(await self._trouble() and await self._trouble())

    async def _trouble(self) -> str | None:
        try:
            await self._triton.check_models()
            if self._readiness.backend_suspected or time.monotonic() >= self._answers_due:
                self._readiness.backend_suspected, self._answers_due = False, 0.0
                await asyncio.to_thread(check_known_answers, self._models, _KNOWN_ANSWER_TIMEOUT_SECONDS)
                if self._warm_up:
                    # Urgent, because other replicas may keep Triton full; timed, or a stall would stop the watch.
                    with Call(time.monotonic() + _WARM_UP_TIMEOUT_SECONDS, urgent=True).active():
                        await asyncio.to_thread(self._warm_up)
                    self._warm_up = None
                self._answers_due = time.monotonic() + _KNOWN_ANSWER_PERIOD_SECONDS
        except OverloadedError:
            raise
        except Exception as error:  # whatever went wrong, the watch must go on
            self._answers_due = 0.0
            return (
                str(error) if isinstance(error, TextseamError) else f"a check of Triton raised {type(error).__name__}"
            )
        return None
