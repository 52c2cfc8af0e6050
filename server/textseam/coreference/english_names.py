"""Finding an English name again: whole, by a part of it, or by its initials or its kind."""

from textseam.coreference.english import word_set
from textseam.coreference.links import Link
from textseam.coreference.mentions import ROLES, Mentions
from textseam.coreference.profiles import Kind
from textseam.coreference.types import EntityType

_SURE, _LIKELY, _TOSS_UP = 0.9, 0.8, 0.45
_CLASS_NOUNS = word_set("company firm bank agency organization organisation startup airline retailer")
_MENTIONS_BACK, _SENTENCES_BACK = 40, 2


class EnglishNames:
    def __init__(self, mentions: Mentions) -> None:
        self._mentions = mentions
        self._by_key: dict[str, int] = {}
        self._by_initials: dict[int, int] = {}
        self._by_part: dict[str, tuple[int, bool]] = {}
        """The latest person with this word in their name, and whether someone else has it too."""

    def recall(self, index: int) -> Link | None:
        """Also remembers this mention, so mentions must come in text order."""
        m, profile = self._mentions, self._mentions.profiles[index]
        if profile.kind is Kind.DEFINITE and profile.key in _CLASS_NOUNS:
            return self._by_class(index)
        if profile.kind is not Kind.NAME or m.candidates.logits[index] <= 0:
            return None
        link, is_person = None, m.type_of(index) is EntityType.PERSON
        if profile.key in self._by_key and m.types[self._by_key[profile.key]] == m.types[index]:
            link = Link(index, self._by_key[profile.key], _SURE)
        elif len(profile.name) == 1 and is_person and profile.name[0] in self._by_part:
            bearer, is_shared = self._by_part[profile.name[0]]
            link = Link(index, bearer, _TOSS_UP if is_shared else _LIKELY)
        elif len(profile.name) == 1 and m.initials[index] in self._by_initials:
            link = Link(index, self._by_initials[m.initials[index]], _LIKELY)

        self._by_key[profile.key] = index
        if len(profile.name) > 1 and is_person:
            for part in (profile.name[0], profile.name[-1]):
                bearer, is_shared = self._by_part.get(part, (index, False))
                self._by_part[part] = (index, is_shared or m.profiles[bearer].name != profile.name)
        elif len(profile.name) > 1:
            self._by_initials[m.initials[index]] = index
        return link

    def _by_class(self, index: int) -> Link | None:
        """A bare "the company" is the organisation just named. The training data has little business news."""
        m = self._mentions
        named = [
            other
            for other in range(max(0, index - _MENTIONS_BACK), index)
            if m.kinds[other] == Kind.NAME
            and m.type_of(other) is EntityType.ORGANIZATION
            and m.candidates.logits[other] > 0
            and m.sentences[index] - m.sentences[other] <= _SENTENCES_BACK
        ]
        if not named:
            return None
        subjects = [other for other in named if m.candidates.roles[other, ROLES.index("nsubj")] > 0.5]
        return Link(index, (subjects or named)[-1], _LIKELY if len(set(m.heads[named])) == 1 else _TOSS_UP)
