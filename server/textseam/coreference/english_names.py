"""Finding an English name again, however far back it was: whole, by a surname or given name, or by its initials."""

from textseam.coreference.links import Link
from textseam.coreference.mentions import Mentions
from textseam.coreference.profiles import Kind
from textseam.coreference.types import EntityType

_SURE, _LIKELY, _TOSS_UP = 0.9, 0.8, 0.45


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
