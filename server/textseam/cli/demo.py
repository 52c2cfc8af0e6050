"""`textseam demo`: a real server on loopback, called on a Korean and an English sample."""

import time
from argparse import Namespace
from collections.abc import Callable
from importlib.resources import files

from textseam.cli.findings import Findings, Response
from textseam.cli.terminal import Terminal
from textseam.rpc.handlers import open_repository
from textseam.rpc.launch import ServerProcess
from textseam.settings import load_settings
from textseam_client import Client, Document

_SAMPLES = {"Korean": "ko.txt", "English": "en.txt"}


def run(arguments: Namespace) -> None:
    terminal = Terminal()
    terminal.write(("Starting a server. A first run downloads the encoder (470 MB) and builds the models.", "dim"))
    # Built here, where its progress shows, rather than out of sight in the server.
    repository = open_repository(load_settings({}, only=["repository", "weights"]))
    with (
        ServerProcess(repository=repository.root, weights=None, log_level="warning") as server,
        Client(server.address) as client,
    ):
        info = client.get_service_info()
        terminal.write((f"textseam {info.version} at {server.address}, model version {info.model_version}", "dim"))
        calls: dict[str, Callable[[Document], Response]] = {
            "Segment": client.segment,
            "ExtractTopicSentences": client.extract_topic_sentences,
            "ResolveCoreference": client.resolve_coreference,
            "Analyze": client.analyze,
        }
        for language, file_name in _SAMPLES.items():
            document = sample(file_name)
            terminal.write()
            terminal.write((f" {language}: {document.title} ", "bold reverse"), "\n")
            for rpc, call in calls.items():
                started = time.perf_counter()
                response = call(document)
                took = f"{rpc}, {1000 * (time.perf_counter() - started):.0f} ms"
                # The reader needs the whole text once.
                Terminal(full=rpc == "Segment").show(Findings(took, document, response))
    terminal.write("Next, on your own text: ", ("textseam analyze FILE --html report.html", "bold"))


def sample(file_name: str) -> Document:
    """Its first line is its title. It has no paragraph breaks, so the words alone decide the cuts."""
    title, *sentences = files(__package__).joinpath("samples", file_name).read_text(encoding="utf-8").splitlines()
    return Document(title=title, text=" ".join(sentences))
