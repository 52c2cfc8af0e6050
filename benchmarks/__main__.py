"""Time textseam beside its peers: `python -m benchmarks DATA [--only SECTION ...]`."""

import argparse
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks import overhead, sizes
from benchmarks.workloads import DEFAULTS, OTHERS, Documents
from textseam.evaluation.tables import Table
from textseam.inference.embedded import EmbeddedBackend
from textseam.inference.models import Models
from textseam.repository.build import cached_repository
from textseam.rpc.launch import ServerProcess
from textseam_client import Client

SECTIONS = ("overhead", "interfaces", "latency", "growth", "start", "baseline", "chunkers", "summarisers", "largest")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of corpora")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--largest", nargs="+", choices=[*DEFAULTS, *OTHERS], default=list(DEFAULTS), metavar="CALL")
    arguments = parser.parse_args()
    documents, repository = Documents(arguments.data), cached_repository()
    models = Models(repository, EmbeddedBackend(repository))

    @cache
    def peers() -> Any:
        from benchmarks.peers import Peers

        return Peers(models)

    def beside_peers(comparison: str) -> Iterator[Table]:
        from benchmarks import against_peers

        yield from getattr(against_peers, comparison)(client, peers(), documents)

    def single_threaded(tables: Iterator[Table]) -> Iterator[Table]:
        with threadpool_limits(1):  # as in the server
            yield from tables

    with ServerProcess() as server, Client(server.address, timeout=600) as client:
        sections: dict[str, Callable[[], Iterator[Table]]] = {
            "overhead": lambda: single_threaded(overhead.over_bare_graphs(client, models, documents)),
            "interfaces": lambda: overhead.interfaces(client, models, documents),
            "latency": lambda: sizes.latency(client, documents),
            "growth": lambda: sizes.growth(client, documents),
            "start": lambda: sizes.start_up(documents),
            "baseline": lambda: beside_peers("over_baseline"),
            "chunkers": lambda: beside_peers("over_chunkers"),
            "summarisers": lambda: beside_peers("over_summarisers"),
            "largest": lambda: sizes.largest(documents, arguments.largest),
        }
        for section in arguments.only:
            for table in sections[section]():
                print(table, flush=True)


if __name__ == "__main__":
    main()
