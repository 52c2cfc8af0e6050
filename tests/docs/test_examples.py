"""Runs the manual. Blocks fenced `python` or `sh` run in page order; `py` and `console` mark those that cannot."""

import os
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from textseam.cli.arguments import build_parser

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DOCUMENTED_ADDRESS = "localhost:50051"


def blocks(page, *languages):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [token for token in tokens if token.type == "fence" and token.info.strip() in languages]


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """The samples at hand, and `textseam` and grpcurl on the path."""
    folder = shutil.copytree(ROOT / "clients/examples/samples", tmp_path / "work")
    command = tmp_path / "textseam"
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m textseam.cli "$@"\n')
    command.chmod(0o755)
    programs = [tmp_path, Path(sys.executable).parent, ROOT / ".tools/bin", os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, programs)))
    monkeypatch.chdir(folder)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python", "sh")], ids=lambda page: page.name)
def test_examples_run(page, server, users_folder):
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python", "sh"):
        line, code = block.map[0] + 1, block.content.replace(DOCUMENTED_ADDRESS, server.address)
        if block.info.strip() == "python":
            exec(compile("\n" * line + code, page, "exec"), namespace)
        elif "grpcurl" not in code or shutil.which("grpcurl"):
            shell = ["bash", "-e", "-o", "pipefail", "-c", code]
            done = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True, timeout=600, check=False)
            assert done.returncode == 0, f"{page.name}:{line}: {done.stderr.decode()}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_that_cannot_run_here_have_real_flags(page):
    for block in blocks(page, "console"):
        for line in block.content.replace("\\\n", " ").splitlines():
            program, _, rest = line.removeprefix("$ ").partition(" ")
            if Path(program).name == "textseam":
                words = shlex.shlex(rest, posix=True, punctuation_chars=True)
                words.whitespace_split = True
                own = list(takewhile(lambda word: word[0] not in "|<>&;", words))
                assert build_parser().parse_args(own).run, line
