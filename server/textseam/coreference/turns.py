"""A caller's "sentence" may be a whole speaker turn. Distances and subjects are counted in real sentences."""

import re
from dataclasses import replace

import numpy as np

from textseam.errors import InvalidInputError
from textseam.inference.call import current_call
from textseam.text.document import Document
from textseam.text.parsing import parse_text

_INNER_END = re.compile(r"""[.?!…。]["'”’)]*\s""")


def split_turns(document: Document) -> Document:
    """The same text and speakers, with each unit cut into its sentences."""
    owners, spans, sentences = list[int](), list[list[int]](), list[str]()
    for index, (sentence, span) in enumerate(zip(document.sentences, document.spans.tolist(), strict=True)):
        parts, places = [sentence], [span]
        if _INNER_END.search(sentence) and not document.is_glued[index]:
            current_call().check()
            turn = parse_text(document.verbatim(index), language=document.language, check=current_call().check)
            parts, places = turn.sentences, (turn.spans + span[0]).tolist()
        owners += [index] * len(parts)
        spans += places
        sentences += parts
        # The turns themselves were counted when the request was checked.
        if document.max_sentences is not None and len(owners) > max(document.max_sentences, len(document)):
            raise InvalidInputError(
                "document.sentences", f"has more than the limit of {document.max_sentences} sentences in its turns"
            )
    if len(owners) == len(document):
        return document
    return replace(document.only(np.array(owners)), spans=np.array(spans, np.int64), sentences=sentences)
