"""Results for a person to read. Lines are wrapped and coloured only on a terminal."""

import sys
from collections import Counter

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from textseam.cli.findings import Findings, Section, entity_type
from textseam.cli.messages import one_line, printable
from textseam_client.v1 import discourse_pb2 as pb

_WIDEST = 110
_OPENING_CHARS = 200
_MOST_NAMES = 8
_COLOURS = ("cyan", "green", "magenta", "blue", "red", "yellow")
_INDENT = " " * 5


class Terminal:
    def __init__(self, full: bool = False) -> None:
        self._full = full
        self._console = Console(soft_wrap=True)

    def write(self, *parts: str | tuple[str, str], label: str = "") -> None:
        """One paragraph of plain or `(text, style)` parts, hanging from `label`. Every part is made printable."""
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        text = Text.assemble(*((printable(words), style) for words, style in styled))
        indent = cell_len(label)
        if self._console.is_terminal:
            lines = text.wrap(self._console, max(20, min(self._console.width, _WIDEST) - indent))
            with self._console.capture() as capture:
                self._console.print(Text.assemble((label, "bold"), Text("\n" + " " * indent).join(lines)))
            output = capture.get()
        else:
            output = label + text.plain.replace("\n", "\n" + " " * indent) + "\n"
        # A console that cannot show Korean gets escapes rather than an error.
        sys.stdout.write(output.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
        sys.stdout.flush()

    def show(self, findings: Findings) -> None:
        self.write((one_line(findings.name), "bold underline"), "  ", (findings.summary(), "dim"))
        response = findings.response
        for number, section in enumerate(findings.sections, 1):
            self._section(findings, number, section)
        if isinstance(response, pb.SegmentResponse):
            for gap in response.gaps:
                self._gap(gap)
        elif isinstance(response, pb.ExtractTopicSentencesResponse):
            for sentence in response.topic_sentences:
                where = f"  (sentence {sentence.sentence_index + 1}, rank {sentence.rank})"
                self.write(one_line(sentence.text), (where, "dim"), label="  *  ")
        elif isinstance(response, pb.ResolveCoreferenceResponse):
            self._chains(findings, response)
        self.write()

    def _section(self, findings: Findings, number: int, section: Section) -> None:
        self.write((findings.describe(section), "cyan"), label=f"{number:3}  ")
        text = section.standalone_text if isinstance(section, pb.Chunk) else findings.at(section.span)
        self.write(text.strip() if self._full else _opening(text), label=_INDENT)
        if not isinstance(section, pb.Chunk):
            return
        for sentence in section.topic_sentences:
            self.write((one_line(sentence.text), "yellow"), label=f"{_INDENT}topic     ")
        if names := [findings.clusters[index].name for index in section.cluster_indices]:
            self.write(_listed(names), label=f"{_INDENT}entities  ")
        if edits := [f"{findings.at(edit.span)} → {edit.replacement}" for edit in section.edits]:
            self.write((_listed(edits), "green"), label=f"{_INDENT}replaced  ")

    def _gap(self, gap: pb.Gap) -> None:
        self.write(
            f"before sentence {gap.sentence_index + 1}: words {gap.word_similarity:.2f}, concepts "
            f"{gap.concept_similarity:.2f}, trees {gap.tree_similarity:.2f}, separation {gap.separation:.2f}",
            label=_INDENT,
        )

    def _chains(self, findings: Findings, response: pb.ResolveCoreferenceResponse) -> None:
        for index, cluster in enumerate(response.clusters):
            wordings = Counter(one_line(mention.text) for mention in cluster.mentions)
            self.write(
                (one_line(cluster.name), f"bold {_COLOURS[index % len(_COLOURS)]}"),
                (f" ({entity_type(cluster)}): ", "dim"),
                _listed([f"{words} ×{count}" if count > 1 else words for words, count in wordings.items()]),
                label="  *  ",
            )
        if response.resolved_text:
            parts: list[str | tuple[str, str]] = []
            position = 0
            for edit in response.edits:
                parts += [findings.text[position : edit.span.start], (edit.replacement, "bold green")]
                position = edit.span.end
            self.write()
            self.write(*parts, findings.text[position:].rstrip())


def _opening(text: str) -> str:
    words = one_line(text)
    return words if len(words) <= _OPENING_CHARS else words[:_OPENING_CHARS].rsplit(" ", 1)[0] + " …"


def _listed(items: list[str]) -> str:
    more = f" · and {len(items) - _MOST_NAMES} more" if len(items) > _MOST_NAMES else ""
    return one_line(" · ".join(items[:_MOST_NAMES])) + more
