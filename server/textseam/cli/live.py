"""`textseam segment --live`: a decision on each line of standard input, as it comes."""

import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterator

from textseam.cli import json_lines
from textseam.cli.engine import open_client, refuse_flags
from textseam.cli.findings import clock
from textseam.cli.messages import complain, one_line
from textseam.cli.readers import STANDARD_INPUT, json_records, transcripts
from textseam.cli.readers.records import Speakers, UnreadableError, decoded, place
from textseam.cli.terminal import Terminal
from textseam.errors import SetupError
from textseam_client.v1 import discourse_pb2 as pb

_WHOLE_DOCUMENT_FLAGS = ("segment_count", "max_segment_chars", "max_segment_tokens", "threshold", "explain", "html")


def run(arguments: Namespace) -> int:
    refuse_flags(arguments, _WHOLE_DOCUMENT_FLAGS, "needs the whole document, so it cannot go with --live")
    if arguments.files not in ([], [STANDARD_INPUT]):
        raise SetupError("--live reads standard input: textseam segment --live < FILE")
    if arguments.format not in (None, "text", "transcript", "jsonl"):
        raise SetupError("--live reads the formats text, transcript and jsonl")

    lines, terminal, segments = _Lines(arguments.format, arguments.encoding), Terminal(), 0
    with open_client(arguments) as client:
        for decision in client.segment_stream(
            lines,
            language=arguments.language,
            method=arguments.method,
            granularity=arguments.granularity,
            min_segment_chars=arguments.min_segment_chars,
        ):
            sentence = lines.undecided.popleft()
            segments += decision.starts_segment
            if arguments.json:
                fields = json_lines.as_dict(decision) | json_lines.as_dict(sentence)
                json_lines.print_line({name: value for name, value in fields.items() if name != "resume_token"})
            else:
                _show(terminal, segments, decision, sentence)
    return 1 if lines.some_were_bad else 0


class _Lines:
    def __init__(self, file_format: str | None, encoding: str | None) -> None:
        self._format = file_format
        self._encoding = encoding or "utf-8"
        self._speakers = Speakers()
        self.undecided: deque[pb.Sentence] = deque()
        self.some_were_bad = False

    def __iter__(self) -> Iterator[pb.Sentence]:
        # Not `sys.stdin` itself: Python aborts at exit if another thread is still waiting on that.
        with open(sys.stdin.fileno(), encoding=self._encoding, errors="surrogateescape", closefd=False) as file:
            for number, raw in enumerate(file, 1):
                if not (line := raw.lstrip("\ufeff").strip()):
                    continue
                try:
                    sentence = self._parse(decoded(line, number), number)
                except UnreadableError as error:
                    complain(f"{place('<stdin>', number)}: {error}")
                    self.some_were_bad = True
                else:
                    self.undecided.append(sentence)
                    yield sentence

    def _parse(self, line: str, number: int) -> pb.Sentence:
        if "\0" in line:
            raise UnreadableError("holds NUL bytes, as UTF-16 does; name the encoding with --encoding")
        if self._format == "jsonl" or (self._format is None and json_records.OPENING.match(line)):
            return json_records.parse_sentence(line, number)
        return (
            pb.Sentence(text=line) if self._format == "text" else self._speakers.unified(transcripts.parse_turn(line))
        )


def _show(terminal: Terminal, segment: int, decision: pb.SegmentStreamResponse, sentence: pb.Sentence) -> None:
    if decision.starts_segment:
        when = f"{clock(sentence.start_seconds)} · " if sentence.HasField("start_seconds") else ""
        why = f"topic change {decision.confidence:.2f}" if decision.sentence_index else "start"
        terminal.write((when + why, "cyan"), label=f"{segment:3}  ")
    speaker = f"{one_line(sentence.speaker)}: " if sentence.speaker else ""
    terminal.write((speaker, "dim"), one_line(sentence.text), label=" " * 5)
