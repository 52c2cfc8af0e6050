"""Sentences that say what something is: 솔바람(Solbaram)은 강릉의 악단이다."""

import re

import numpy as np

from textseam.coreference.korean import after_bracket, is_title
from textseam.coreference.korean_lexicon import CLASS_NOUN_TYPES, DEMONSTRATIVES, NOUN_TAGS
from textseam.coreference.types import EntityType
from textseam.coreference.words import Span, Words

_LIFE_DATES = re.compile(r"\d+년.{0,40}?(?:[월일)] ?[~–-]|[~–-] ?\)$)")
_NAME = re.compile(r"\w[\w ·.-]+")
_TOPIC_MARKS = (["은"], ["는"], ["ᆫ"], ["또는"])
_DEFINING_VERBS = ("말한다.", "일컫는다.", "가리킨다.", "뜻한다.", "의미한다.")
_PARTICULARS = ("JKG", "ETM", "NNP")
"""The tags of what makes a class noun one thing of its class: a genitive, a clause or a name."""
_LONGEST_HEADWORD, _MOST_HEADWORD_WORDS = 16, 7
_LONGEST_CLASS_NOUN = 5
_ALSO_THINGS = ("시장", "검사", "경사", "주석", "고문", "대사", "이사", "대리", "기장", "소장", "후보", "공사")
"""Titles that have another sense: 시장 is a mayor, and a market."""


def headword(words: Words) -> tuple[Span, EntityType | None] | None:
    """What the document opens by defining, and its type. Kiwi often misreads a foreign name there."""
    end = _headword_end(words)
    if not end or words.sentences[end] != words.sentences[0] or words.spaced[:end].sum() > _MOST_HEADWORD_WORDS:
        return None
    span, kind, topic = (0, end - 1), defined_type(words, 0), after_bracket(words, end)
    text = words.text(span)
    if words.forms[topic : topic + 1] not in _TOPIC_MARKS or not _NAME.fullmatch(text):
        return None
    if topic > end and _LIFE_DATES.search(words.text((end, topic - 1))):
        return span, kind or EntityType.PERSON
    is_noun = NOUN_TAGS.issuperset(words.tags[:end]) and words.forms[0] not in DEMONSTRATIVES and not is_title(text)
    is_defined = kind or topic > end or words.document.sentences[words.sentences[0]].endswith(_DEFINING_VERBS)
    # 핵심은 사람이다 names nobody, and 문제는 회사이다 no company.
    rest = set(words.tags[topic : np.searchsorted(words.sentences, words.sentences[0], "right")])
    is_marked = topic > end or "NNP" in words.tags[:end]
    is_named = not kind or is_marked or (kind is not EntityType.PERSON and not rest.isdisjoint(_PARTICULARS))
    return (span, kind) if is_noun and is_defined and is_named else None


def _headword_end(words: Words) -> int:
    """At a bracket, an alternative name, or a topic particle that ends its word."""
    forms = words.forms[:_LONGEST_HEADWORD]
    marks = [index for index, form in enumerate(forms) if form in ("(", "또는")]
    particles = [index for index, form in enumerate(forms) if words.tags[index] == "JX" and form in ("은", "는")]
    particles = [index for index in particles if words.spaced[index + 1 : index + 2].all()]
    return min(marks + particles, default=0)


def defined_type(words: Words, index: int) -> EntityType | None:
    """The type of the noun that ends this word's sentence, if a copula follows it."""
    end = int(np.searchsorted(words.sentences, words.sentences[index], "right")) - 1
    while end > index and words.tags[end] in ("SF", "EF", "EP"):
        end -= 1
    return class_before(words, end) if end > index and words.tags[end] == "VCP" else None


def class_before(words: Words, index: int) -> EntityType | None:
    """The type that the common noun before this word stands for. 관현악단 counts as 악단."""
    first = index - 1
    while first > max(0, index - 3) and not words.spaced[first]:
        first -= 1
    noun = "".join(words.forms[first:index])
    # One syllable proves nothing at the end of a longer word, unless Kiwi sets it apart.
    endings = (*(noun[-length:] for length in range(_LONGEST_CLASS_NOUN, 1, -1)), words.forms[index - 1])
    kind = next((CLASS_NOUN_TYPES[ending] for ending in endings if ending in CLASS_NOUN_TYPES), None)
    return kind or (EntityType.PERSON if is_title(noun) and not noun.endswith(_ALSO_THINGS) else None)
