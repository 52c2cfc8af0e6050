"""Every command and flag. A flag that sets a request field or a server setting has that one's name."""

import argparse
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NoReturn

from textseam import __version__
from textseam.cli.messages import one_line
from textseam.settings import SETTINGS

# Spelled out because reading them from the contract would load gRPC; a test holds the two together.
SEGMENT_METHODS = (
    *("relation_cnn", "cosine_tf", "cosine_embedding"),
    *("c99_cnn", "c99_tf", "c99_embedding", "hybrid", "dialogue_lstm"),
)
TOPIC_METHODS = ("paper_bert", "paper_lstm", "textrank", "lead")
ENTITY_TYPES = ("person", "time", "location", "organization", "event", "other")
FORMATS = ("text", "markdown", "transcript", "jsonl", "json", "csv", "vtt", "srt")
IN_PROCESS_SETTINGS = ("repository", "weights", "tokenizer", "thesaurus", "threads")

_NewCommand = Callable[[str, str, str], argparse.ArgumentParser]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {one_line(message)} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="textseam",
        description="Topic segments, topic sentences and coreference, in Korean and English.",
        epilog="To see it work: textseam demo",
    )
    parser.add_argument("--version", action="version", version=f"textseam {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def new_command(name: str, run: str, about: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=about, description=f"{about}.", allow_abbrev=False)
        command.set_defaults(run=run)
        return command

    _add_tasks(new_command)
    serve = new_command("serve", "serving:run", "Run the gRPC server")
    serve.epilog = "Each flag is also a variable: --max-streams is TEXTSEAM_MAX_STREAMS."
    _add_settings(serve, [setting.name for setting in SETTINGS])
    new_command("demo", "demo:run", "Start a server and call it on a Korean and an English sample")
    _add_model_commands(new_command)
    return parser


def _add_tasks(new_command: _NewCommand) -> None:
    segment = new_command("segment", "tasks:run", "Cut documents, transcripts or subtitles where the topic changes")
    _add_method(segment, SEGMENT_METHODS)
    _add_sizes(segment)
    segment.add_argument(
        "--threshold", type=float, metavar="X", help="The score from which a cosine, CNN or LSTM method cuts"
    )
    segment.add_argument("--explain", action="store_true", help="With --method hybrid, add each gap's similarities")
    segment.add_argument(
        "--live",
        action="store_const",
        dest="run",
        const="live:run",
        default="tasks:run",
        help="Decide on each line of standard input as it comes",
    )

    topics = new_command("topics", "tasks:run", "Choose the sentences that best carry each document's topic")
    _add_method(topics, TOPIC_METHODS)
    _add_number(topics, "--count", "How many sentences (default: 3)")
    _add_number(topics, "--max-chars", "In place of --count: the most characters that they may have together")
    topics.add_argument("--query", default="", metavar="TEXT", help="Prefer sentences about this")

    coref = new_command("coref", "tasks:run", "Group the mentions of each entity")
    coref.add_argument("--rewrite", action="store_true", help="Also give the text with pronouns replaced by names")
    coref.add_argument(
        "--type",
        dest="types",
        action="append",
        default=[],
        type=str.lower,
        choices=ENTITY_TYPES,
        help="Keep only entities of this type; may be repeated",
    )
    coref.add_argument("--min-confidence", type=float, default=0.0, metavar="X", help="Drop weaker links; 0 to 1")

    analyze = new_command("analyze", "tasks:run", "Make chunks that stand alone, with topic sentences and entities")
    _add_sizes(analyze)
    _add_number(analyze, "--topic-sentence-count", "Topic sentences for each chunk (default: 1)")

    for command in (segment, topics, coref, analyze):
        _add_input(command)
        _add_output(command, has_segments=command in (segment, analyze))
        _add_engine(command)


def _add_method(command: argparse.ArgumentParser, methods: tuple[str, ...]) -> None:
    command.add_argument(
        "--method", type=str.lower, choices=methods, metavar="NAME", help=f"Unset is our best; or {', '.join(methods)}"
    )


def _add_sizes(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--granularity", type=str.lower, choices=("coarse", "fine"), help="About half, or about twice, as many cuts"
    )
    _add_number(command, "--segment-count", "Exactly this many segments")
    _add_number(command, "--min-segment-chars", "No segment is shorter")
    _add_number(command, "--max-segment-chars", "No segment is longer")
    _add_number(command, "--max-segment-tokens", "The same in tokens; see --tokenizer")


def _add_input(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("input")
    group.add_argument("files", nargs="*", metavar="FILE", help="What to read; - or nothing is standard input")
    group.add_argument(
        "--format",
        type=str.lower,
        choices=FORMATS,
        metavar="NAME",
        help=f"{', '.join(FORMATS)} (default: by the file's name and content)",
    )
    group.add_argument("--encoding", type=_encoding, metavar="NAME", help="Such as cp949 or cp1252 (default: detect)")
    group.add_argument("--language", default="", metavar="TAG", help="Such as ko or en (default: detect)")
    group.add_argument("--title", default="", metavar="TEXT", help="The title of documents that have none")


def _add_output(command: argparse.ArgumentParser, has_segments: bool) -> None:
    group = command.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="Print JSON Lines, one line a document")
    group.add_argument("--html", type=_page_path, metavar="PAGE", help="Also write one self-contained .html page")
    command.set_defaults(full=False)
    if has_segments:
        group.add_argument("--full", action="store_true", help="Print all of each segment, not just its opening")


def _add_engine(command: argparse.ArgumentParser) -> None:
    remote = command.add_argument_group("with a server")
    remote.add_argument("--server", metavar="HOST:PORT", help="Call this server; unset runs the models in-process")
    remote.add_argument("--tls", action=argparse.BooleanOptionalAction, help="Use TLS; the next three imply it")
    remote.add_argument("--tls-ca", type=Path, metavar="FILE", help="The authority that signed its certificate")
    remote.add_argument("--tls-cert", type=Path, metavar="FILE", help="Your certificate, for mutual TLS")
    remote.add_argument("--tls-key", type=Path, metavar="FILE", help="Its private key")
    remote.add_argument("--token-file", type=Path, metavar="FILE", help="Send the first bearer token in this file")
    remote.add_argument("--timeout", type=float, metavar="SECONDS", help="For each document (default: by its size)")
    _add_settings(command.add_argument_group("in-process"), IN_PROCESS_SETTINGS)


def _add_model_commands(new_command: _NewCommand) -> None:
    build = new_command("build-repository", "models:build", "Write the model repository that a server or Triton loads")
    build.add_argument("folder", type=Path, metavar="DIR", help="A new or empty folder")
    build.add_argument("--device", choices=("cpu", "gpu"), default="cpu", help="gpu writes fp16 graphs for Triton")
    _add_settings(build, ["weights"])
    build.add_argument("--encoder", metavar="NAME_OR_DIR", help="Where the public encoder is: a hub name or a folder")

    train = new_command("train", "models:train", "Train a model on your corpora or on the public ones")
    train.add_argument("model", metavar="MODEL", help="Such as relation_cnn; a wrong name lists them all")
    _add_corpora(train)
    train.add_argument("--out", type=Path, required=True, metavar="DIR", help="Gets a folder for the model")
    train.add_argument("--cache", type=Path, metavar="DIR", help="Keep encoded features here for the next run")
    train.add_argument("--epochs", type=_positive, metavar="N", help="Passes over the data (default: the recipe's)")
    train.add_argument("--seed", type=_whole_number, default=0, metavar="N", help="Seeds every random choice")
    _add_settings(train, ["threads"])

    evaluate = new_command("evaluate", "models:evaluate", "Score a task on labelled corpora")
    evaluate.add_argument("task", metavar="TASK", help="segmentation, hybrid, topics, coreference or analysis")
    _add_corpora(evaluate)
    evaluate.add_argument("--split", default="test", help="train, dev or test (default: test)")
    evaluate.add_argument("--limit", type=_positive, metavar="N", help="The most documents from each corpus")
    _add_settings(evaluate, ["repository", "weights", "threads"])


def _add_corpora(command: argparse.ArgumentParser) -> None:
    command.add_argument("--data", type=Path, required=True, metavar="DIR", help="Holds TASK/CORPUS.SPLIT.jsonl")
    command.add_argument(
        "--corpus", dest="corpora", action="append", default=[], metavar="NAME", help="Use only this; may be repeated"
    )


def _add_settings(command: argparse._ActionsContainer, names: Collection[str]) -> None:
    for setting in SETTINGS:
        if setting.name in names:
            about = f"{setting.help} (default: {setting.default})" if setting.default else setting.help
            add = partial(command.add_argument, setting.flag, metavar=setting.metavar, help=about.replace("%", "%%"))
            if setting.kind is bool:
                add(nargs="?", const="true")
            else:
                add()


def _add_number(command: argparse.ArgumentParser, flag: str, about: str) -> None:
    command.add_argument(flag, type=_whole_number, default=0, metavar="N", help=about)


def _whole_number(text: str, least: int = 0) -> int:
    if not (text.isdecimal() and least <= int(text) < 2**31):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from {least} to {2**31 - 1}")
    return int(text)


def _positive(text: str) -> int:
    return _whole_number(text, least=1)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name} is not a text encoding") from None
    return name


def _page_path(name: str) -> Path:
    """The suffix is required so that `--html *.txt` cannot overwrite the first of those files."""
    path = Path(name)
    if path.suffix.lower() not in (".html", ".htm"):
        raise argparse.ArgumentTypeError(f"{name} does not end in .html")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
    return path
