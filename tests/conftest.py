import pytest
from hypothesis import settings

from textseam.inference.embedded import EmbeddedBackend
from textseam.inference.models import Models
from textseam.repository.build import cached_repository

pytest_plugins = ["tests.servers"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def repository():
    return cached_repository()


@pytest.fixture(scope="session")
def models(repository):
    backend = EmbeddedBackend(repository)
    yield Models(repository, backend)
    backend.close()
