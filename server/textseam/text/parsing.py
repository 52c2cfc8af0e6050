"""Make a `Document` from a caller's text, or from the sentences that a caller has already split."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from textseam.arrays import Bools, bounds_of
from textseam.errors import InvalidInputError
from textseam.text.cleaning import BLANKS, Composed, clean
from textseam.text.document import Document, Utterance
from textseam.text.language import resolve_language
from textseam.text.layout import Block, Kind, blocks
from textseam.text.run_ons import SHORTEST_RUN_ON, forced_starts, unit_starts
from textseam.text.sentences import sentence_starts
from textseam.text.unmarked_headings import unmarked_headings

# Where at least this share of the lines hold several sentences, lines are paragraphs.
_PARAGRAPH_LINE_SHARE = 0.25


def parse_text(
    text: str,
    *,
    title: str = "",
    language: str = "",
    max_sentences: int | None = None,
    check: Callable[[], None] = lambda: None,
) -> Document:
    """Split plain text or Markdown into sentences. Work stops as soon as there are more than `max_sentences`.

    `check` is called now and then, and may raise to abandon the work.
    """
    language = resolve_language(language, text)
    composed = Composed(text)
    starts: list[int] = []
    owners: list[Block] = []
    for block in blocks(composed.text):
        for offset in _starts_in(composed.text[block.start : block.end], block.kind):
            starts.append(block.start + offset)
            owners.append(block)
            if len(starts) % 256 == 0:
                check()
            if max_sentences is not None and len(starts) > max_sentences:
                raise InvalidInputError("document.text", f"has more than the limit of {max_sentences} sentences")

    spans: list[tuple[int, int]] = []
    sentences: list[str] = []
    kept: list[Block] = []
    bounds = composed.starts(np.array([*starts, len(composed.text)])).tolist()
    for (start, end), block in zip(pairwise(bounds), owners, strict=True):
        piece = text[start:end].rstrip(BLANKS)
        if sentence := piece.lstrip(BLANKS):
            spans.append((start + len(piece) - len(sentence), start + len(piece)))
            sentences.append(clean(sentence))
            kept.append(block)

    opens_block = np.array([block is not before for before, block in pairwise([None, *kept])], dtype=bool)
    is_heading = _are(kept, Kind.HEADING)
    looks_like_heading = unmarked_headings(sentences, kept, opens_block)
    is_glued = _are(kept, Kind.GLUED) | (_are(kept, Kind.VERBATIM) & ~opens_block)
    return Document(
        text=text,
        language=language,
        title=clean(title),
        spans=np.array(spans, dtype=np.int64).reshape(-1, 2),
        sentences=sentences,
        speakers=None,
        starts_paragraph=_paragraph_starts(kept, opens_block, is_heading, looks_like_heading) & ~is_glued,
        is_heading=is_heading,
        looks_like_heading=looks_like_heading,
        is_glued=is_glued,
    )


def parse_utterances(
    utterances: Sequence[Utterance], *, title: str = "", language: str = "", max_sentences: int | None = None
) -> Document:
    """Keep each utterance whole, even an empty one. The document's text is their join with line feeds."""
    text = "\n".join([utterance.text for utterance in utterances])
    bounds = bounds_of(np.array([len(utterance.text) + 1 for utterance in utterances], dtype=np.int64))
    speakers = [utterance.speaker for utterance in utterances]
    return Document(
        text=text,
        language=resolve_language(language, text),
        title=clean(title),
        spans=np.stack([bounds[:-1], bounds[1:] - 1], axis=1),
        sentences=[clean(utterance.text) for utterance in utterances],
        speakers=speakers if any(speakers) else None,
        starts_paragraph=np.zeros(len(utterances), dtype=bool),
        is_heading=np.zeros(len(utterances), dtype=bool),
        looks_like_heading=np.zeros(len(utterances), dtype=bool),
        is_glued=np.zeros(len(utterances), dtype=bool),
        max_sentences=max_sentences,
    )


def _starts_in(block: str, kind: Kind) -> Iterator[int]:
    if kind is not Kind.PROSE and kind is not Kind.ITEM:
        yield 0
        yield from forced_starts(block)
        return
    for start, end in pairwise(chain([0], sentence_starts(block), [len(block)])):
        yield start
        if end - start >= SHORTEST_RUN_ON:
            for offset in unit_starts(block[start:end].rstrip()):
                yield start + offset


def _are(owners: list[Block], kind: Kind) -> Bools:
    return np.array([block.kind is kind for block in owners], dtype=bool)


def _paragraph_starts(owners: list[Block], opens_block: Bools, is_heading: Bools, looks_like_heading: Bools) -> Bools:
    """A blank line or a heading starts a paragraph. So does a line break, in text that has a paragraph on each line."""
    after_blank_line = np.array([block.after_blank_line for block in owners], dtype=bool)
    starts: Bools = opens_block & (after_blank_line | is_heading)
    prose_lines = opens_block & _are(owners, Kind.PROSE)
    long_lines = prose_lines[:-1] & ~opens_block[1:]
    if long_lines.sum() >= max(1, _PARAGRAPH_LINE_SHARE * prose_lines.sum()) and starts.sum() < long_lines.sum() / 2:
        starts |= prose_lines
    starts |= looks_like_heading
    starts[:1] = False
    return starts
