"""Settling the Korean candidates. Rules and two detectors propose overlapping spans, and a name needs just one."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from textseam.arrays import Floats, Ints
from textseam.coreference.korean import is_title
from textseam.coreference.korean_compounds import Compounds
from textseam.coreference.korean_lexicon import NOUN_TAGS
from textseam.coreference.korean_short_forms import aliases, is_abridged, squeezed
from textseam.coreference.proposals import Origin
from textseam.coreference.words import Span, Words

_LONGEST_NAME = 4
"""In spaced words, for finding a name again where nothing proposed it."""
_NAMES_AN_INITIAL = 256
_SHORT_FORM_ENDINGS = tuple("부처청원위대협련회")
_PLACE_ENDINGS = ("항", "섬", "읍")
NO_PROPOSAL = -1
_PERSON_LOGIT = 1.0


class Choice(NamedTuple):
    span: Span
    proposal: int
    """Whose vectors describe it: the proposal that it grew from, or one with the same wording."""
    origin: Origin
    is_thing: bool = False
    """Neither detector vouches for it. They know people, places, organisations and dates, so it is none of those."""

    @property
    def may_grow(self) -> bool:
        return self.origin not in (Origin.PRONOUN, Origin.ENTITY)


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
    selection.widen_names()
    selection.add_repeats()
    return sorted(selection.with_phrases(phrases), key=lambda choice: (choice.span[0], -choice.span[1]))


class _Selection:
    def __init__(self, words: Words, people: set[int]) -> None:
        """`people` holds the last word of each phrase for a person."""
        self._words, self._people, self._compounds = words, people, Compounds(words)
        self._runs, self._stems = self._compounds.runs, self._compounds.stems
        self._chosen: list[Choice] = []
        self._taken = np.zeros(len(words), bool)

    def add(self, choice: Choice) -> None:
        self._chosen.append(choice)
        self._taken[choice.span[0] : choice.span[1] + 1] = True

    def add_names(self, proposals: list[Choice]) -> None:
        """Overlapping proposals grow together into whole words. Two detected names stay apart, even side by side."""
        owners: dict[int, int] = {}
        names: list[Choice] = []
        for choice in proposals:
            first, last = self._compounds.whole_words(choice.span)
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
            if self._compounds.can_be_name(name.span):
                self.add(name._replace(span=self._compounds.bare_name(name.span)))

    def widen_names(self) -> None:
        """Each name takes in the nouns before it that belong to it, even if they were found as a name."""
        ends = {choice.span[1]: choice for choice in self._chosen if choice.may_grow}
        for last in sorted(ends, reverse=True):
            while last in ends and (first := self._compounds.opening(span := ends[last].span)) < span[0]:
                other = ends.get(span[0] - 1)
                if self._taken[first : span[0]].any() and other is None:
                    break
                if other:
                    first = ends.pop(span[0] - 1).span[0]
                ends[last] = ends[last]._replace(span=(first, last))
                self._taken[first:last] = True
        self._chosen = [choice for choice in self._chosen if not choice.may_grow] + list(ends.values())

    def add_repeats(self) -> None:
        """A name is a name throughout the document, as are its words, its aliases and its short forms."""
        known = self._known_wordings()
        for run, wordings in zip(self._runs, self._compounds.wordings, strict=True):
            for start, (first, _) in enumerate(run):
                for end in range(min(len(run), start + _LONGEST_NAME), start, -1):
                    if name := known.get("".join(wordings[start:end])):
                        last = max(run[end - 1][1], int(self._stems[run[end - 1][1], 1]))
                        is_free = not self._taken[first : last + 1].any() and (
                            name.proposal != NO_PROPOSAL or last not in self._people
                        )
                        if is_free and self._compounds.can_be_name((first, last)):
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
        # One that ends like a place (해원항) needs less proof.
        free = [(run[0][0], run[-1][1]) for run in self._runs if not self._taken[run[0][0] : run[-1][1] + 1].any()]
        tags = self._words.tags
        terms = Counter(squeezed(self._words.text(s)) for s in free if tags[s[1]] == "NNG" and tags[s[0]] != "SN")
        for term, count in terms.items():
            if len(term) >= 3 and count >= (2 if term.endswith(_PLACE_ENDINGS) else 3):
                known.setdefault(term, Choice((0, 0), NO_PROPOSAL, Origin.PROPER_NOUNS, is_thing=True))
        return known

    def with_phrases(self, phrases: list[Choice]) -> Iterator[Choice]:
        """The names with the nouns that complete them, and then the phrases that do not end in either."""
        for choice in self._chosen:
            if choice.may_grow and (nouns := self._compounds.following(choice.span)):
                if not self._taken[nouns[0][0] : nouns[-1][1] + 1].any():
                    choice = Choice((choice.span[0], nouns[-1][1]), choice.proposal, Origin.PROPER_NOUNS, is_thing=True)
                elif self._words.tags[choice.span[0]] != "SN":  # it only modifies another name, which a date does not
                    continue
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


def _trimmed(words: Words, first: int, last: int) -> Span:
    """Without particles or punctuation at its end, or an opening mark."""
    while last > first and words.tags[last] not in NOUN_TAGS and words.tags[last][0] in "JSEV":
        last -= 1
    return first + (first < last and words.tags[first] == "SSO"), last


def _is_proper(words: Words, span: Span) -> bool:
    tags = words.tags[span[0] : span[1] + 1]
    return "NNP" in tags and NOUN_TAGS.issuperset(tags)
