import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import numpy as np
import pytest

from textseam.errors import AbandonedError, BackendUnavailableError
from textseam.inference.call import Call
from textseam.inference.embedded import EmbeddedBackend


def row(seed, length=32):
    ids = np.random.default_rng(seed).integers(5, 9000, (1, length), np.int32)
    ids[0, 0] = 0
    return {"token_ids": ids}


@pytest.fixture
def held(repository):
    """A backend whose one worker is busy until `release` is called, so that requests pile up."""
    entered, released, batches = threading.Event(), threading.Event(), []

    def on_batch(report):
        batches.append(report)
        entered.set()
        released.wait(60)

    backend = EmbeddedBackend(repository, threads=1, batch_tokens=128, on_batch=on_batch)
    backend.submit("encoder", row(0))
    assert entered.wait(60)
    batches.clear()

    def release():
        released.set()
        backend.close()
        return batches

    yield backend, release
    release()


def test_waiting_requests_merge_within_the_budget_and_keep_their_answers(held, models):
    backend, release = held
    futures = [backend.submit("encoder", row(seed)) for seed in range(6)]
    backend.submit("encoder", row(9, length=16))
    assert [batch.requests for batch in release()] == [4, 2, 1]
    for seed, future in enumerate(futures):
        np.testing.assert_array_equal(
            future.result()["piece_vectors"], models.run("encoder", row(seed))["piece_vectors"]
        )


def test_a_bad_request_does_not_harm_its_batch(held):
    backend, release = held
    bad = backend.submit("encoder", {"token_ids": np.full((1, 32), 10**8, np.int32)})
    good = backend.submit("encoder", row(1))
    release()
    assert bad.exception() is not None
    assert np.isfinite(good.result()["piece_vectors"]).all()


def test_urgent_work_does_not_wait_and_abandoned_work_is_dropped(held):
    backend, release = held
    backend.submit("encoder", row(1, length=64))
    backend.submit("encoder", row(2)).cancel()
    with Call(deadline=0).active():
        late = backend.submit("encoder", row(3))
    with Call(urgent=True).active():
        backend.submit("encoder", row(4, length=16)).result(60)
    assert sorted(batch.inputs["token_ids"].shape for batch in release()) == [(1, 16), (1, 64)]
    assert isinstance(late.exception(), AbandonedError)
    with pytest.raises(BackendUnavailableError):
        backend.submit("encoder", row(5))


def test_every_model_answers_alike_alone_and_in_a_batch(models):
    for name, stored in models.repository.models.items():
        example, known = stored.known_answer()
        tripled = models.run(name, {key: np.concatenate([value] * 3) for key, value in example.items()})
        for output, value in known.items():
            np.testing.assert_allclose(tripled[output], np.concatenate([value] * 3), atol=1e-5, err_msg=name)


def test_a_caller_runs_its_own_request_only_on_a_free_core(repository):
    entered, released, runners = threading.Event(), threading.Event(), []

    def on_batch(_report):
        runners.append(threading.current_thread().name)
        entered.set()
        released.wait(60)

    backend = EmbeddedBackend(repository, threads=1, on_batch=on_batch)
    with closing(backend), ThreadPoolExecutor(2, "caller") as callers:
        first = callers.submit(backend.run, "encoder", row(0))
        assert entered.wait(60)
        second = callers.submit(backend.run, "encoder", row(0))
        assert not wait([second], timeout=0.3).done and len(runners) == 1
        released.set()
        np.testing.assert_array_equal(first.result(60)["piece_vectors"], second.result(60)["piece_vectors"])
    assert runners == ["caller_0", "inference"]
    with pytest.raises(BackendUnavailableError):
        backend.run("encoder", row(0))
