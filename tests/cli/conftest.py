from dataclasses import dataclass
from pathlib import Path

import pytest

from textseam.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def textseam(capsys):
    """Runs the command in this process."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def samples():
    return Path(__file__).parents[2] / "clients/examples/samples"
