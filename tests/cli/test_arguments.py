import socket
import subprocess
import sys
from typing import get_args

import pytest

from textseam.cli import arguments
from textseam_client import options


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from textseam.cli import arguments; arguments.build_parser().format_help(); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"grpc", "numpy", "google.protobuf", "rich", "tqdm", "chardet"} & set(loaded)


def test_the_choices_are_the_contracts():
    assert get_args(options.SegmentMethod) == arguments.SEGMENT_METHODS
    assert get_args(options.TopicMethod) == arguments.TOPIC_METHODS
    assert get_args(options.EntityType) == arguments.ENTITY_TYPES


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "COMMAND"),
        ("segment a.txt --segment-count -1", "not a whole number"),
        ("segment a.txt --method \x1b[2J", "invalid choice"),
        ("segment a.txt --encoding rot13", "not a text encoding"),
        ("segment --html a.txt b.txt", "does not end in .html"),
        ("segment --html a.html a.html", "would overwrite"),
        ("segment a.txt --html missing/a.html", "no folder"),
        ("segment a.txt --tls", "needs --server"),
        ("segment a.txt --server http://127.0.0.1:1", "HOST:PORT"),
        ("segment a.txt --server 127.0.0.1:1 --weights .", "no effect with --server"),
        ("segment a.txt --server 127.0.0.1:1 --tls-ca missing.pem", "missing.pem: No such file"),
        ("segment --live --max-segment-chars 9", "cannot go with --live"),
        ("segment --live a.txt", "standard input"),
        ("serve --port http", "--port"),
        ("build-repository out --weights .", "no trained model"),
        ("train parrot --data . --out out", "relation_cnn"),
        ("evaluate parrots --data .", "segmentation"),
        ("evaluate segmentation --data missing", "not a folder"),
    ],
)
def test_a_mistake_gets_one_line(textseam, tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    outcome = textseam(*command.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err and outcome.err.count("\n") == 1 and "\x1b" not in outcome.err
    assert not list(tmp_path.iterdir())


def test_an_absent_server_is_named(textseam, monkeypatch):
    monkeypatch.setattr("textseam.cli.engine._FIRST_CONTACT_S", 0.3)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{not_listening.getsockname()[1]}"
        outcome = textseam("segment", "a.txt", "--server", address)
    assert outcome.status == 2 and f"cannot use the server at {address}" in outcome.err
