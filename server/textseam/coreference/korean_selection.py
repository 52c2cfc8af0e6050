"""Settling the Korean candidates. Rules and two detectors propose overlapping spans, and a name needs just one."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textseam.arrays import Floats, Ints
from textseam.coreference.korean import is_personal_name, is_title, title_after
from textseam.coreference.korean_candidates import noun_runs
from textseam.coreference.korean_lexicon import (
    COUNTRIES,
    DATE_UNITS,
    HEAD_NOUN_TYPES,
    NAME_ENDINGS,
    NOUN_TAGS,
    PRONOUNS,
    RELATIONAL_NOUNS,
    SURNAMES,
    TITLES,
)
from textseam.coreference.korean_short_forms import aliases, is_abridged, squeezed
from textseam.coreference.proposals import Origin
from textseam.coreference.words import Span, Words

_LONGEST_NAME = 4
"""In spaced words, for finding a name again where nothing proposed it."""
_NAMES_AN_INITIAL = 256
_SHORT_FORM_ENDINGS = tuple("부처청원위대협련회")
NO_PROPOSAL = -1
_PERSON_LOGIT = 1.0


class Choice(NamedTuple):
    span: Span
    proposal: int
    """Whose vectors describe it: the proposal that it grew from, or one with the same wording."""
    origin: Origin
    is_thing: bool = False
    """Neither detector vouches for it. They know people, places, organisations and dates, so it is none of those."""


def select(words: Words, spans: Ints, logits: Floats, origins: Ints) -> list[Choice]:
    """In text order. Names never overlap; a phrase may hold a name or a pronoun, as 지우의 동생 does."""
    order = np.argsort(-logits, kind="stable").tolist()
    proposals = [Choice(_trimmed(words, *spans[index].tolist()), index, Origin(origins[index])) for index in order]
    phrases = [c for c in proposals if c.origin is Origin.PHRASE]
    people = [c for c in phrases if logits[c.proposal] > _PERSON_LOGIT and _is_proper(words, c.span)]
    personal = {c.span for c in phrases if logits[c.proposal] > -_PERSON_LOGIT}
    selection = _Selection(words, {c.span[1] for c in phrases if logits[c.proposal] > _PERSON_LOGIT})
    for choice in proposals:
        if choice.origin in (Origin.PRONOUN, Origin.ENTITY):
            selection.add(choice._replace(is_thing=choice.origin is Origin.PRONOUN and choice.span not in personal))
    selection.add_names(
        [c for c in proposals if c.origin is Origin.DETECTED_NAME]
        + people
        + [c for c in proposals if c.origin is Origin.PROPER_NOUNS]
    )
    selection.add_repeats()
    return sorted(selection.with_phrases(phrases), key=lambda choice: (choice.span[0], -choice.span[1]))


class _Selection:
    def __init__(self, words: Words, people: set[int]) -> None:
        """`people` holds the last word of each phrase for a person."""
        self._people = people
        self._words, self._runs = words, list(noun_runs(words))
        self._chosen: list[Choice] = []
        self._taken = np.zeros(len(words), bool)
        # For each morpheme, the first and last of the compound noun that it is in.
        self._stems = np.repeat(np.arange(len(words))[:, None], 2, 1)
        for first, last in (stem for run in self._runs for stem in run):
            last -= last > first and words.forms[last] in ("들", "님", "씨", "측", "내")
            self._stems[first : last + 1] = first, last + _has_name_suffix(words, last)

    def add(self, choice: Choice) -> None:
        self._chosen.append(choice)
        self._taken[choice.span[0] : choice.span[1] + 1] = True

    def add_names(self, proposals: list[Choice]) -> None:
        """Overlapping proposals grow together into whole words. Two detected names stay apart, even side by side."""
        owners: dict[int, int] = {}
        names: list[Choice] = []
        for choice in proposals:
            first, last = int(self._stems[choice.span[0], 0]), int(self._stems[choice.span[1], 1])
            own = range(first, last + 1)
            met = {owners[word] for word in own if word in owners}
            if self._taken[first : last + 1].any() or len(met) > 1 or (met and choice.origin is Origin.DETECTED_NAME):
                continue
            number = met.pop() if met else len(names)
            if number == len(names):
                is_thing = choice.origin is Origin.PROPER_NOUNS
                names.append(choice._replace(origin=max(choice.origin, Origin.DETECTED_NAME), is_thing=is_thing))
            old = names[number]
            names[number] = old._replace(span=(min(first, old.span[0]), max(last, old.span[1])))
            owners.update(dict.fromkeys(own, number))
        for name in names:
            if _can_be_name(self._words, name.span):
                self.add(name._replace(span=self._without_title(name.span)))

    def add_repeats(self) -> None:
        """A name is a name throughout the document, as are its words, its aliases and its short forms."""
        known = self._known_wordings()
        for run in self._runs:
            wordings = [squeezed(self._words.text(stem)) for stem in run]
            for start, (first, _) in enumerate(run):
                for end in range(min(len(run), start + _LONGEST_NAME), start, -1):
                    if name := known.get("".join(wordings[start:end])):
                        last = max(run[end - 1][1], int(self._stems[run[end - 1][1], 1]))
                        is_free = not self._taken[first : last + 1].any() and (
                            name.proposal != NO_PROPOSAL or last not in self._people
                        )
                        if is_free and _can_be_name(self._words, (first, last)):
                            self.add(name._replace(span=(first, last)))

    def _known_wordings(self) -> dict[str, Choice]:
        known: dict[str, Choice] = {}
        long_names: defaultdict[str, deque[str]] = defaultdict(lambda: deque(maxlen=_NAMES_AN_INITIAL))
        for name in (choice for choice in self._chosen if choice.origin is not Origin.PRONOUN):
            text = self._words.text(name.span)
            key = squeezed(text)
            wordings = [key, *aliases(self._words, name.span[1], key)]
            if len(key) > 2:
                wordings.append(key.removesuffix("이"))
            if not name.is_thing:
                wordings += [squeezed(part) for part in text.split() if len(part) > 2 and not is_title(part)]
            for wording in wordings:
                known.setdefault(wording, name)
            if len(key) > 4 and key not in long_names[key[0]]:
                long_names[key[0]].append(key)

        stems = (stem for run in self._runs for stem in run if self._words.forms[stem[1]].endswith(_SHORT_FORM_ENDINGS))
        for short in {squeezed(self._words.text(stem)) for stem in stems} - known.keys():
            if len(short) in (3, 4):
                known.update((short, known[key]) for key in long_names[short[0]] if is_abridged(short, key))

        # A long noun that keeps recurring is a term of this document, and serves as a name does.
        free = [(run[0][0], run[-1][1]) for run in self._runs if not self._taken[run[0][0] : run[-1][1] + 1].any()]
        tags = self._words.tags
        terms = Counter(squeezed(self._words.text(s)) for s in free if tags[s[1]] == "NNG" and tags[s[0]] != "SN")
        for term, count in terms.items():
            if len(term) >= 3 and count >= 3:
                known.setdefault(term, Choice((0, 0), NO_PROPOSAL, Origin.PROPER_NOUNS, is_thing=True))
        return known

    def with_phrases(self, phrases: list[Choice]) -> Iterator[Choice]:
        """The names with the nouns that complete them, and then the phrases that do not end in either."""
        runs = {last: (run, position) for run in self._runs for position, (_, last) in enumerate(run)}
        for choice in self._chosen:
            if choice.origin not in (Origin.PRONOUN, Origin.ENTITY) and choice.span[1] in runs:
                run, position = runs[choice.span[1]]
                if (completed := self._completed(choice, run[position + 1 :])) is None:
                    continue
                choice = completed
            self._taken[choice.span[0] : choice.span[1] + 1] = True
            yield choice

        used = np.zeros(len(self._words), bool)
        for choice in phrases:
            first, last = choice.span
            if not used[first : last + 1].any() and self._stands_alone(first, last):
                used[first : last + 1] = True
                yield choice

    def _stands_alone(self, first: int, last: int) -> bool:
        """Whether a phrase is whole words, and more than a name with its title or its compound."""
        tags, taken = self._words.tags, self._taken
        if taken[last] or self._stems[first, 0] != first or self._stems[last, 1] > last:
            return False
        if is_title(self._words.forms[last]) and tags[last - 1] in NOUN_TAGS and taken[max(0, first - 1) : last].any():
            return False
        return not (taken[first:last].any() and NOUN_TAGS.issuperset(tags[first : last + 1]))

    def _completed(self, name: Choice, following: list[Span]) -> Choice | None:
        """In 노벨 화학상, the mention is the whole compound. None for a name that only modifies another name."""
        words, (first, last) = self._words, name.span
        is_date = words.tags[first] == "SN" or words.forms[last] in DATE_UNITS
        if not following or title_after(words, last) or (is_date and words.forms[following[0][1]] not in NAME_ENDINGS):
            return name
        for start, end in following:
            if words.forms[start] in RELATIONAL_NOUNS or words.forms[start] in PRONOUNS:
                break
            if self._taken[start : end + 1].any():
                return None
            last = end
        if last == name.span[1]:
            return name
        return Choice((first, last), name.proposal, Origin.PROPER_NOUNS, is_thing=True)

    def _without_title(self, span: Span) -> Span:
        """A title belongs to the mention only after a bare surname, and its country (프랑스 대통령) never."""
        words, (first, last) = self._words, span
        start = int(self._stems[last, 0])
        if start <= first:
            return span
        final, rest = words.text((start, last)), (first, start - 1)
        if is_title(final) and words.text(rest) not in SURNAMES:
            return self._without_title(rest)
        if is_personal_name(final) and set(words.tags[first:start]) == {"NNG"}:  # 피아니스트 류하은
            return start, last
        return rest if final in COUNTRIES and title_after(words, last) else span


def _trimmed(words: Words, first: int, last: int) -> Span:
    """Without particles or punctuation at its end, or an opening mark."""
    while last > first and words.tags[last] not in NOUN_TAGS and words.tags[last][0] in "JSEV":
        last -= 1
    return first + (first < last and words.tags[first] == "SSO"), last


def _has_name_suffix(words: Words, last: int) -> bool:
    """The 이 of 지훈이는, which Kiwi takes for a particle or a copula."""
    after = slice(last + 1, last + 3)
    is_glued = len(words.forms[after]) == 2 and not words.spaced[after].any()
    if not is_glued or words.forms[last + 1] != "이" or words.ends[last + 1] == words.starts[last + 1]:
        return False
    return words.forms[last + 2] in ("는", "가", "를", "의", "와", "도", "에게", "한테", "만", "네")


def _is_proper(words: Words, span: Span) -> bool:
    tags = words.tags[span[0] : span[1] + 1]
    return "NNP" in tags and NOUN_TAGS.issuperset(tags)


def _can_be_name(words: Words, span: Span) -> bool:
    """Not one letter, a bare title or class noun, or the unit after a number."""
    first, last = span
    if words.tags[last] == "SL" and "SN" in words.tags[max(0, first - 1) : first + 1]:
        return False
    text = words.text(span)
    return len(text) > 1 and text not in TITLES and text not in HEAD_NOUN_TYPES
