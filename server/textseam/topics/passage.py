"""The sentences to choose from: those of a whole document, or of one chunk of it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np

from textseam.arrays import Bools, Ints
from textseam.text.cleaning import BLANKS, Composed, clean, code_points
from textseam.text.document import Document

_HESITATION = re.compile(r" (?:u[hm]|erm|h?mm|yeah|okay|음|어|네|그니까|근데)(?=[ ,.])")
_SAMPLE_SENTENCES, _SAMPLE_CHARS = 200, 200


@dataclass(frozen=True, eq=False)
class Passage:
    document: Document
    title: str
    """The document's, if the passage opens it. Failing that, the heading that opens the passage."""
    is_speech: bool
    indices: Ints
    """Each sentence's index in the document."""
    spans: Ints
    """These may be narrower than the document's: a chunk can cut a sentence, and a byline is trimmed off."""
    texts: list[str]
    """The cleaned text at each span. None is empty."""

    @staticmethod
    def of(document: Document, start: int = 0, end: int | None = None) -> "Passage":
        end = len(document.text) if end is None else end
        first = bisect_right(document.spans[:, 1], start)
        indices = np.arange(first, bisect_right(document.spans[:, 0], end - 1))
        spans = document.spans[indices].clip(start, end)
        texts = document.sentences[first : first + len(indices)]
        for cut in np.flatnonzero((spans != document.spans[indices]).any(1)):
            piece = document.text[slice(*spans[cut])].lstrip(BLANKS)
            spans[cut] = spans[cut, 1] - len(piece) + np.array([0, len(piece.rstrip(BLANKS))])
            texts[cut] = clean(piece)
        heading = texts[0].strip("# ") if texts and document.is_heading[first] else ""
        title = document.title if document.title and not any(document.sentences[i] for i in range(first)) else heading
        passage = Passage(document, title, document.speakers is not None or _hesitates(texts), indices, spans, texts)
        return passage.where(np.array([bool(text) for text in texts], bool))

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def characters(self) -> Ints:
        lengths: Ints = self.spans[:, 1] - self.spans[:, 0]
        return lengths

    def where(self, kept: Bools) -> "Passage":
        texts = [text for text, keep in zip(self.texts, kept.tolist(), strict=True) if keep]
        return replace(self, indices=self.indices[kept], spans=self.spans[kept], texts=texts)

    def narrowed(self, parts: dict[int, tuple[int, int]]) -> "Passage":
        """Keep only `texts[i][start:end]` of some sentences, and move their spans to match."""
        spans, texts = self.spans.copy(), list(self.texts)
        for position, (start, end) in parts.items():
            text, composed = texts[position], Composed(self.document.text[slice(*spans[position])])
            # The cleaned text and the composed one differ only in their blanks.
            visible = np.flatnonzero(~np.strings.isspace(code_points(composed.text).view("U1")))
            kept = visible[start - text.count(" ", 0, start) : end - text.count(" ", 0, end)]
            spans[position] = spans[position, 0] + np.append(composed.starts(kept[:1]), composed.ends(kept[-1:] + 1))
            texts[position] = text[start:end].strip()
        return replace(self, spans=spans, texts=texts)


def _hesitates(texts: list[str]) -> bool:
    """Whether this is a transcript that names no speakers: one word in fifty is a sound such as "um"."""
    sample = "".join(f" {text[:_SAMPLE_CHARS]}" for text in texts[:_SAMPLE_SENTENCES]).lower()
    return len(_HESITATION.findall(sample)) >= max(3, sample.count(" ") / 50)
