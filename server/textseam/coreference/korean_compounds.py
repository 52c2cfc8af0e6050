"""Where a Korean name ends and begins, inside a run of nouns that nothing but spaces divides."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from textseam.coreference.korean import is_personal_name, is_title, title_after
from textseam.coreference.korean_candidates import noun_runs
from textseam.coreference.korean_lexicon import (
    ACTION_NOUNS,
    CLASS_NOUN_TYPES,
    COUNTRIES,
    DATE,
    DATE_UNITS,
    DESCRIBING_NOUNS,
    HEAD_NOUN_TYPES,
    NAME_ENDINGS,
    PRONOUNS,
    RELATIONAL_NOUNS,
    SURNAMES,
    TITLES,
    type_of_ending,
)
from textseam.coreference.korean_short_forms import squeezed
from textseam.coreference.types import EntityType
from textseam.coreference.words import Span, Words

_LOOSE_SUFFIXES = ("들", "님", "씨", "측", "내", "끼리", "쯤")
_BEFORE_A_NAME_PARTICLE = ("는", "가", "를", "의", "와", "도", "에게", "한테", "만", "네")
_UPHEAVALS = ("의난", "의변", "의정변")
"""History names an uprising after its leader: 홍경래의 난."""
_FOREIGN = re.compile("[스트프크드브즈츠션케테레러르페베데메네셰쇼쿠카코키터퍼버더벨델렐맨랜런컴클플블펠텔릭]")
"""Syllables that are common in borrowed words, and rare in native and Sino-Korean ones."""
_YEAR = re.compile(r"\d{4}년?")
_MOMENT = re.compile(r"\d{3,}|\d(?:월|세기|년대)")


class Compounds:
    def __init__(self, words: Words) -> None:
        self._words, self.runs = words, list(noun_runs(words))
        self.stems = np.repeat(np.arange(len(words))[:, None], 2, 1)
        """For each morpheme, the first and last of the unspaced noun that it is in."""
        for first, last in (stem for run in self.runs for stem in run):
            last -= last > first and words.forms[last] in _LOOSE_SUFFIXES
            self.stems[first : last + 1] = first, last + self._has_name_suffix(last)
        self.wordings = [[squeezed(words.text(stem)) for stem in run] for run in self.runs]
        self._counts = Counter(wording for run in self.wordings for wording in run)
        self._pairs = Counter(pair for run in self.wordings for pair in pairwise(run))
        self._places = {
            index: (number, position)
            for number, run in enumerate(self.runs)
            for position, (first, last) in enumerate(run)
            for index in range(first, last + 1)
        }

    def whole_words(self, span: Span) -> Span:
        first, last = span
        last -= last > first and self._words.forms[last] in _LOOSE_SUFFIXES and not self._words.spaced[last]
        return int(self.stems[first, 0]), int(self.stems[last, 1])

    def can_be_name(self, span: Span) -> bool:
        """Not one letter, a bare title or class noun, or a quantity. A length of time is a quantity."""
        words, (first, last) = self._words, span
        if words.tags[last] == "SL" and "SN" in words.tags[max(0, first - 1) : first + 1]:
            return False
        text = words.text(span)
        if words.tags[first] in ("SN", "NR") and words.tags[last] in ("NNB", "XSN") and not _MOMENT.search(text):
            return words.forms[last] == "일"
        return len(text) > 1 and text not in TITLES and text not in HEAD_NOUN_TYPES

    def bare_name(self, span: Span) -> Span:
        """Without the nouns that describe it. A title belongs to a name only after a bare surname."""
        words, (first, last) = self._words, span
        start = int(self.stems[last, 0])
        if start <= first:
            return span
        final, rest = words.text((start, last)), (first, start - 1)
        if is_title(final) and words.text(rest) not in SURNAMES:
            return self.bare_name(rest)
        if is_personal_name(final) and set(words.tags[first:start]) == {"NNG"}:  # 피아니스트 류하은
            return start, last
        if final in COUNTRIES and title_after(words, last):  # 마크롱 프랑스 대통령
            return rest
        for index in range(start - 1, first - 1, -1):
            is_describer = (form := words.forms[index]) in DESCRIBING_NOUNS or is_title(form) or form == "리그"
            if words.spaced[index + 1] and is_describer and words.tags[last] != "NNG":
                return index + 1, last
        return span

    def opening(self, span: Span) -> int:
        """The first word of a name, if the noun before it is a part of it; else the word that it starts at."""
        words, first = self._words, span[0]
        number, position = self._places.get(first, (0, 0))
        if not position or self.runs[number][position][0] != first:
            return first
        start, end = self.runs[number][position - 1]
        before, own = self.wordings[number][position - 1 : position + 1]
        if _YEAR.fullmatch(before):  # 2018년 동계 올림픽
            whole = (first, max([span, *self.following(span)])[1])
            return start if type_of_ending(squeezed(words.text(whole))) is EntityType.EVENT else first
        if before in ("기원전", "음력"):
            return start if DATE.fullmatch(own) else first
        is_common = any(before in nouns for nouns in (CLASS_NOUN_TYPES, RELATIONAL_NOUNS, ACTION_NOUNS))
        is_describer = is_title(before) or words.forms[end] in DESCRIBING_NOUNS
        if is_common or is_describer or before == own or "SN" in (words.tags[start], words.tags[first]):
            return first
        is_inseparable = self._pairs[before, own] >= max(2, 0.6 * self._counts[own])
        is_foreign = bool(_FOREIGN.search(before) and _FOREIGN.search(own)) and before not in COUNTRIES
        return start if is_inseparable or is_foreign else first

    def following(self, span: Span) -> list[Span]:
        """The nouns that make a compound of a name: 화학상 in 노벨 화학상, but not 졸업 in 서울대 졸업."""
        words, (first, last) = self._words, span
        if "".join(words.forms[last + 1 : last + 3]) in _UPHEAVALS:
            return [(last + 1, last + 2)]
        number, position = self._places.get(last, (0, -1))
        if position < 0 or self.runs[number][position][1] != last or title_after(words, last):
            return []
        stems = self.runs[number][position + 1 :]
        is_date = words.tags[first] == "SN" or words.forms[last] in DATE_UNITS
        if is_date:  # 2018년 동계 올림픽 is a name, but 2018년 동계 훈련 is a date and a noun
            ends = (count for count, (_, end) in enumerate(stems[:3], 1) if words.forms[end] in NAME_ENDINGS)
            count = next(ends, 0)
            is_event = count > 0 and type_of_ending(words.forms[stems[count - 1][1]]) is EntityType.EVENT
            stems = stems[:count] if count == 1 or (is_event and _YEAR.fullmatch(words.text(span))) else []
        for count, (start, _) in enumerate(stems):
            form = words.forms[start]
            if form in RELATIONAL_NOUNS or form in PRONOUNS or form in ACTION_NOUNS:
                return stems[:count]
        return stems

    def _has_name_suffix(self, last: int) -> bool:
        """The 이 of 지훈이는, which Kiwi takes for a particle or a copula."""
        words, after = self._words, slice(last + 1, last + 3)
        is_glued = len(words.forms[after]) == 2 and not words.spaced[after].any()
        if not is_glued or words.forms[last + 1] != "이" or words.ends[last + 1] == words.starts[last + 1]:
            return False
        return words.forms[last + 2] in _BEFORE_A_NAME_PARTICLE
