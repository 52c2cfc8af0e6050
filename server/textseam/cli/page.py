"""`--html`: one page with no script and nothing to fetch. Every piece of users' text goes through `_escape`."""

import base64
import hashlib
import html
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from textseam import __version__
from textseam.cli.findings import Findings, entity_type
from textseam.cli.messages import printable
from textseam_client.v1 import discourse_pb2 as pb

_COLOURS = 10
_CHAINS_IN_LEGEND = 40
_CURVE_HEIGHT = 100


@dataclass(frozen=True)
class _Mark:
    start: int
    end: int
    opening: str
    closing: str


@contextmanager
def writing_page(path: Path) -> Iterator[Callable[[Findings], None]]:
    """Yields the function that adds a document. A run that adds none leaves an earlier page as it was."""
    articles: list[str] = []
    names: list[str] = []

    def add(findings: Findings) -> None:
        articles.append(_article(findings, f"d{len(articles)}"))
        names.append(findings.document.title or findings.name)

    yield add
    if articles:
        path.write_text(_page(names[0] if len(names) == 1 else f"{len(names):,} documents", articles), encoding="utf-8")


def _escape(text: str) -> str:
    return html.escape(printable(text.replace("\r\n", "\n")))


def _page(title: str, articles: list[str]) -> str:
    # Pointing at a mention or at its entry in the legend lights up the whole chain.
    lit = ",".join(f"article:has(.e{rank}:hover) .e{rank}" for rank in range(_CHAINS_IN_LEGEND))
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8") + lit + "{background:var(--lit)}"
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{digest}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_escape(title)} · textseam</title>
<style>{style}</style>
{"".join(articles)}<footer>textseam {__version__}</footer>
</html>
"""


def _article(findings: Findings, anchor: str) -> str:
    # The longest chains come first, so that they never share a colour.
    chains = sorted(findings.clusters, key=lambda cluster: -len(cluster.mentions))
    marks = sorted(_marks(findings, chains), key=lambda mark: (mark.start, mark.end > mark.start, -mark.end))
    starts = [mark.start for mark in marks]

    def passage(start: int, end: int) -> str:
        words = findings.text[start:end]
        inside = marks[bisect_left(starts, start) : bisect_left(starts, end)]
        marked = _marked(findings.text, end - len(words.lstrip("\r\n")), start + len(words.rstrip()), inside)
        return f'<p lang="{_escape(findings.response.language)}">{marked}</p>'

    sections = [
        f'<section id="{anchor}-{number}"><h2><b>{number}</b>{findings.describe(section)}</h2>'
        f"{passage(section.span.start, section.span.end)}</section>\n"
        for number, section in enumerate(findings.sections, 1)
    ] or [f"<section>{passage(0, len(findings.text))}</section>\n"]
    title = findings.document.title
    about = [findings.name] * bool(title) + [findings.summary(), f"model {findings.response.model_version}"]
    return (
        f"<article><header><h1>{_escape(title or findings.name)}</h1><p>{_escape(' · '.join(about))}</p></header>\n"
        f'{_curve(findings, anchor)}<div class="columns"><div class="text">{"".join(sections)}</div>'
        f"{_legend(findings, chains)}</div></article>\n"
    )


def _marks(findings: Findings, chains: list[pb.Cluster]) -> Iterator[_Mark]:
    """Outermost first, where two cover the same words."""
    for start, speaker in findings.speakers.items():
        yield _Mark(start, start, f'<span class="speaker">{_escape(speaker)}', "</span>")
    for sentence in findings.topic_sentences:
        yield _Mark(sentence.span.start, sentence.span.end, "<mark>", "</mark>")
    for edit in findings.edits:
        yield _Mark(edit.span.start, edit.span.end, "", f"<ins>{_escape(edit.replacement)}</ins>")
    for rank, cluster in enumerate(chains):
        opening = f'<span class="mention {_chain_classes(rank)}" title="{_escape(cluster.name)}">'
        for mention in cluster.mentions:
            yield _Mark(mention.span.start, mention.span.end, opening, "</span>")


def _chain_classes(rank: int) -> str:
    return f"c{rank % _COLOURS} e{rank}"


def _marked(text: str, start: int, end: int, marks: list[_Mark]) -> str:
    """`text[start:end]` with its marks nested. One that would cross the end of an outer one stops there."""
    pieces: list[str] = []
    open_marks = [_Mark(start, end, "", "")]
    position = start

    def advance(offset: int) -> None:
        nonlocal position
        while open_marks and open_marks[-1].end <= offset:
            closed = open_marks.pop()
            pieces.extend([_escape(text[position : closed.end]), closed.closing])
            position = max(position, closed.end)
        pieces.append(_escape(text[position:offset]))
        position = max(position, offset)

    for mark in marks:
        if mark.start < end:
            advance(mark.start)
            pieces.append(mark.opening)
            open_marks.append(_Mark(mark.start, min(mark.end, open_marks[-1].end), "", mark.closing))
    advance(end)
    return "".join(pieces)


def _curve(findings: Findings, anchor: str) -> str:
    """Each sentence's boundary score, at the place where it starts, over a band for each segment."""
    if len(findings.sentences) < 2:
        return ""
    length = len(findings.text)

    def across(offset: int) -> float:
        return round(100 * offset / length, 3)

    def down(score: float) -> float:
        return round(_CURVE_HEIGHT * (1 - 0.92 * score), 1)

    bands, cuts = [], []
    for number, section in enumerate(findings.sections, 1):
        left, width = across(section.span.start), across(section.span.end - section.span.start)
        label = f'<text x="{left + width / 2:.3f}%" y="16">{number}</text>' if width > 2.5 else ""
        bands.append(
            f'<a href="#{anchor}-{number}"><title>{findings.describe(section)}</title>'
            f'<rect x="{left}%" width="{width}%" height="100%"/>{label}</a>'
        )
        if section.reason == pb.CUT_REASON_TOPIC and len(findings.sections) <= 200:
            cuts.append(f'<circle cx="{left}%" cy="{down(section.confidence)}%" r="4"/>')
    scores = " ".join(f"{across(each.span.start)},{down(each.boundary_score)}" for each in findings.sentences[1:])
    points = f"0,{_CURVE_HEIGHT} {scores} 100,{_CURVE_HEIGHT}"
    return (
        f'<figure><svg role="img" aria-label="Boundary scores"><g class="bands">{"".join(bands)}</g>'
        f'<svg viewBox="0 0 100 {_CURVE_HEIGHT}" preserveAspectRatio="none"><polyline points="{points}"/></svg>'
        f"{''.join(cuts)}</svg><figcaption>How likely a new topic starts at each sentence, from 0 to 1"
        "</figcaption></figure>\n"
    )


def _legend(findings: Findings, chains: list[pb.Cluster]) -> str:
    keys = ["<li><mark>topic sentence</mark></li>"] * bool(findings.topic_sentences)
    keys += ["<li>pronoun<ins>its replacement</ins></li>"] * bool(findings.edits)
    entries = [
        f'<li><span class="mention {_chain_classes(rank)}">{_escape(cluster.name)}</span>'
        f"<small>{entity_type(cluster)} ×{len(cluster.mentions)}</small></li>"
        for rank, cluster in enumerate(chains[:_CHAINS_IN_LEGEND])
    ]
    if len(chains) > _CHAINS_IN_LEGEND:
        entries.append(f"<li><small>and {len(chains) - _CHAINS_IN_LEGEND:,} shorter chains</small></li>")
    lists = [("Chains", "chains", entries), ("Key", "key", keys)]
    content = "".join(
        f'<h2>{name}</h2><ul class="{kind}">{"".join(items)}</ul>' for name, kind, items in lists if items
    )
    return f"<aside>{content}</aside>" if content else ""
