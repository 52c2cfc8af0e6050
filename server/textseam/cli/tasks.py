"""`textseam segment`, `topics`, `coref` and `analyze` on files."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tqdm import tqdm

from textseam.cli.engine import open_client
from textseam.cli.findings import Findings, Response
from textseam.cli.messages import complain, discard_output
from textseam.cli.page import writing_page
from textseam.cli.readers import STANDARD_INPUT, format_by_name, read_file
from textseam.cli.readers.records import UnreadableError, place
from textseam.errors import SetupError
from textseam_client import Document, HybridOptions, ServiceError
from textseam_client.blocking import BlockingClient

_SIZES = ("granularity", "segment_count", "min_segment_chars", "max_segment_chars", "max_segment_tokens")
_CALLS = {
    "segment": ("segment", (*_SIZES, "method", "threshold")),
    "topics": ("extract_topic_sentences", ("method", "count", "max_chars", "query")),
    "coref": ("resolve_coreference", ("types", "rewrite", "min_confidence")),
    "analyze": ("analyze", (*_SIZES, "topic_sentence_count")),
}
# Failures that would meet every document after this one too.
_FATAL_CODES = ("UNAVAILABLE", "UNAUTHENTICATED", "PERMISSION_DENIED", "UNIMPLEMENTED", "FAILED_PRECONDITION")


@dataclass(frozen=True)
class _Failure:
    source: str
    cause: str


def run(arguments: Namespace) -> int:
    files = _input_files(arguments)
    show = _printer(arguments)
    failures = 0
    with ExitStack() as stack:
        client = stack.enter_context(open_client(arguments))
        add_to_page = stack.enter_context(writing_page(arguments.html)) if arguments.html else None
        progress = stack.enter_context(_progress_bar(files, arguments.format))
        answer = partial(_answer, _call(client, arguments))
        # In-process, every document in flight takes this machine's memory.
        for outcome in client.map(answer, _documents(files, arguments), concurrency=8 if arguments.server else 3):
            with progress.external_write_mode():
                if isinstance(outcome, _Failure):
                    complain(f"{outcome.source}: {outcome.cause}")
                    failures += 1
                elif add_to_page:
                    add_to_page(outcome)
                    try:
                        show(outcome)
                    except BrokenPipeError:  # the page is still wanted after `| head` has seen enough
                        discard_output()
                else:
                    show(outcome)
            progress.update()
    return 1 if failures else 0


def _input_files(arguments: Namespace) -> list[str]:
    if not arguments.files and sys.stdin.isatty():
        raise SetupError(f"name a file, or pipe text in (see textseam {arguments.command} --help)")
    files: list[str] = arguments.files or [STANDARD_INPUT]
    if arguments.html and arguments.html.resolve() in (Path(name).resolve() for name in files):
        raise SetupError(f"--html would overwrite {arguments.html}, which is also an input")
    return files


def _printer(arguments: Namespace) -> Callable[[Findings], None]:
    if arguments.json:
        from textseam.cli.json_lines import print_findings

        return print_findings
    from textseam.cli.terminal import Terminal

    return Terminal(arguments.full).show


def _progress_bar(files: list[str], file_format: str | None) -> tqdm:
    holds_many = any((file_format or format_by_name(name)) in ("jsonl", "json", "csv") for name in files)
    total = None if holds_many else len(files)
    # `disable=None` hides the bar unless standard error is a terminal.
    return tqdm(total=total, unit=" documents", leave=False, disable=True if total == 1 else None)


def _call(client: BlockingClient, arguments: Namespace) -> Callable[[Document], Response]:
    method, names = _CALLS[arguments.command]
    options = {name: getattr(arguments, name) for name in names}
    if getattr(arguments, "explain", False):
        if arguments.method != "hybrid":
            raise SetupError("--explain needs --method hybrid")
        options["hybrid"] = HybridOptions(explain=True)
    return partial(getattr(client, method), **options, language=arguments.language, timeout=arguments.timeout)


def _documents(files: list[str], arguments: Namespace) -> Iterator[tuple[str, Document] | _Failure]:
    for name in files:
        shown = "<stdin>" if name == STANDARD_INPUT else name
        for item in read_file(name, arguments.format, arguments.encoding):
            if isinstance(item, UnreadableError):
                yield _Failure(place(shown, item.line), str(item))
            else:
                item.document.title = item.document.title or arguments.title
                yield place(shown, item.line), item.document


def _answer(call: Callable[[Document], Response], item: tuple[str, Document] | _Failure) -> Findings | _Failure:
    if isinstance(item, _Failure):
        return item
    source, document = item
    try:
        return Findings(source, document, call(document))
    except ServiceError as error:
        if error.code.name in _FATAL_CODES:
            raise
        return _Failure(source, str(error))
