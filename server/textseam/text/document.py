"""A parsed document: the caller's untouched text, and where its sentences are."""

from dataclasses import dataclass, replace

import numpy as np

from textseam.arrays import Bools, Ints


@dataclass(frozen=True)
class Utterance:
    """A sentence or speaker turn that the caller has already split off."""

    text: str
    speaker: str = ""


@dataclass(frozen=True, eq=False)
class Document:
    text: str
    language: str
    """A primary language subtag in lower case, such as `ko`, `en` or `zh`."""
    title: str
    """Cleaned like `sentences`; empty if there is none."""
    spans: Ints
    """`[start, end)` of each sentence in code points, shape `(n, 2)`. Only blanks lie between them."""
    sentences: list[str]
    """What the models read: composed (NFC), invisible characters dropped, blanks collapsed. May be empty."""
    speakers: list[str] | None
    """One for each sentence, or None if no sentence has a speaker."""
    starts_paragraph: Bools
    """Whether a paragraph break comes before each sentence. Never set for the first, nor for given sentences."""
    is_heading: Bools
    looks_like_heading: Bools
    """Whether a sentence that Markdown does not mark as a heading stands as one would."""
    is_glued: Bools
    """Whether a sentence continues a Markdown code block or table, which only a size limit may cut."""
    max_sentences: int | None = None
    """The limit for a task that splits the caller's turns into their own sentences."""

    def __len__(self) -> int:
        return len(self.sentences)

    def only(self, indices: Ints) -> "Document":
        """The same text with just these sentences. A paragraph whose first is left out starts with its next."""
        paragraphs = self.starts_paragraph.cumsum()[indices]
        return replace(
            self,
            spans=self.spans[indices],
            sentences=[self.sentences[index] for index in indices],
            speakers=self.speakers and [self.speakers[index] for index in indices],
            starts_paragraph=np.diff(paragraphs, prepend=paragraphs[:1]) > 0,
            is_heading=self.is_heading[indices],
            looks_like_heading=self.looks_like_heading[indices],
            is_glued=self.is_glued[indices],
        )

    def verbatim(self, index: int) -> str:
        start, end = self.spans[index]
        return self.text[start:end]
