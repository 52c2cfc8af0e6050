"""The words of a sentence as the hybrid method reads them: what the parser sees, and each word's terms."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from textseam.text.morphemes import Morpheme, morphemes
from textseam.text.words import STOP_WORDS, Word, content_words, english_words, is_content_morpheme, lemma

LANGUAGES = ("ko", "en")
FEATURES_PER_WORD = 6

_DICTIONARY_ENDINGS = {"VV": "다", "VA": "다", "XR": "하다"}
_GRAMMATICAL_TAGS = ("J", "E", "XS", "VX", "VC", "NNB", "NP", "MM", "MA", "S")
_SHAPE_PARTS = re.compile(r"(?P<X>[A-Z]+)|(?P<x>[a-z]+)|(?P<d>\d+)|(?P<w>\w+)")


class AnalysedWord(NamedTuple):
    text: str
    terms: list[str]
    """Dictionary forms of its content: none for a function word, and several for a Korean compound."""
    base: str
    """The form that stands for it in a tree: its last term, if it has any."""
    particle: str
    """The Korean adverbial particle (에, 으로, 에서) that marks its case."""
    features: tuple[str, ...]


def analyse(sentence: str, language: str, words: Sequence[Word] | None = None) -> list[AnalysedWord]:
    """`words` is for a treebank's own split. Otherwise spaces and punctuation separate words in both languages."""
    words = english_words(sentence) if words is None else words
    spaced = [sentence[word.start - 1 : word.start] in ("", " ") for word in words]
    if language != "ko":
        return [_english(word.text, is_spaced) for word, is_spaced in zip(words, spaced, strict=True)]
    starts = [word.start for word in words]
    parts: list[list[Morpheme]] = [[] for _ in words]
    for morpheme in morphemes([sentence])[0] if words else ():
        parts[max(0, bisect_right(starts, morpheme.start) - 1)].append(morpheme)
    return list(map(_korean, (word.text for word in words), spaced, parts))


def terms_of(words: Sequence[AnalysedWord]) -> list[str]:
    return [term for word in words for term in word.terms]


def _english(text: str, is_spaced: bool) -> AnalysedWord:
    lower = text.lower().replace("’", "'")
    is_function_word = lower in STOP_WORDS
    terms = [] if is_function_word else content_words([text], "en")[0]
    features = (lower if is_function_word else "", lower[-3:], lower[-2:], lower[:2], _shape(text), str(is_spaced))
    return AnalysedWord(text, terms, terms[-1] if terms else lemma(text), "", features)


def _korean(text: str, is_spaced: bool, parts: list[Morpheme]) -> AnalysedWord:
    terms = [part.form.lower() + _DICTIONARY_ENDINGS.get(part.tag, "") for part in parts if is_content_morpheme(part)]
    tags = [part.tag for part in parts] or [""]
    grammar = [part.form + part.tag for part in parts if part.tag.startswith(_GRAMMATICAL_TAGS) and part.tag != "SN"]
    features = (
        f"ko {tags[0]}",
        f"ko {tags[-1]}",
        " ".join(tags[-3:]),
        "".join(grammar[-1:]),
        "".join(grammar[:-1][:1]),
        f"ko {is_spaced} {_shape(text)}",
    )
    particle = next((part.form for part in parts if part.tag == "JKB"), "").removeprefix("으")
    return AnalysedWord(text, terms, terms[-1] if terms else parts[0].form if parts else text, particle, features)


def _shape(text: str) -> str:
    return _SHAPE_PARTS.sub(lambda match: match.lastgroup or "", text[:20])[:3]
