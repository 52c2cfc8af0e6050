"""A document's candidate mentions, described column by column so that pairs can be compared in bulk."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from textseam.arrays import Array, Bools, Floats, Ints
from textseam.coreference import english, korean
from textseam.coreference.korean_types import read_types
from textseam.coreference.profiles import Profile
from textseam.coreference.quotations import number_quotations, passage_numbers
from textseam.coreference.types import TYPES, EntityType
from textseam.coreference.words import LOWER_CASE, UPPER_CASE, Span, Words
from textseam.text.words import STOP_WORDS

GENDERS = ("male", "female", "neuter", "plural")
ROLES = ("nmod:poss", "expl", "nsubj")
"""The dependency relations that the network reports for a mention's head, of the many that it learns."""
CERTAIN = 3.0
"""The detector's logit for a mention that a rule or the caller supplied."""
PROBABLY_OTHER = np.array([0.5 if kind is EntityType.OTHER else 0.1 for kind in TYPES], np.float32)


class Discourse:
    """The words of a document, and who says each."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.is_korean = words.document.language == "ko"
        self.quotations = number_quotations(words)
        self.passages = passage_numbers(words)
        speakers = words.document.speakers
        self.speakers = numbered(speakers)[words.sentences] if speakers else np.zeros(len(words), np.int64)
        self._lower_case = frozenset(f for f, tag in zip(words.forms, words.tags, strict=True) if tag == LOWER_CASE)

    def is_common_word(self, form: str) -> bool:
        """Whether a capital on this English word only marks the start of a sentence."""
        return form in self._lower_case or (form in STOP_WORDS and form != "i") or form in english.COMMON_OPENERS

    def profile(self, span: Span, is_name: bool) -> Profile:
        if self.is_korean:
            return korean.profile(self.words, span, is_name)
        return english.profile(self.words, span, self._lower_case)


@dataclass(frozen=True)
class Candidates:
    """What the network says of each span. Spans are in text order, the longer first."""

    spans: Ints
    is_name: Bools
    """Whether a rule, the name detector or the caller vouches for a proper name."""
    given_types: Ints
    """An index into `TYPES`, or -1."""
    logits: Floats
    types: Floats
    genders: Floats
    roles: Floats


class Mentions:
    def __init__(self, discourse: Discourse, candidates: Candidates) -> None:
        self.discourse, self.words, self.candidates = discourse, discourse.words, candidates
        self.spans: list[Span] = [(first, last) for first, last in candidates.spans.tolist()]
        self.profiles = [discourse.profile(*pair) for pair in zip(self.spans, candidates.is_name.tolist(), strict=True)]
        self.firsts, self.lasts = candidates.spans.T
        self.sentences = self.words.sentences[self.firsts]
        self.passages = discourse.passages[self.firsts]
        # A title in quotation marks is a mention outside them.
        self.quotations = np.minimum(discourse.quotations[self.firsts], discourse.quotations[self.lasts])
        self.speakers = discourse.speakers[self.firsts]
        self.stated_types, self.type_chances = candidates.given_types, candidates.types
        if discourse.is_korean:
            self.stated_types, self.type_chances = read_types(
                self.words, self.spans, self.profiles, candidates.given_types, candidates.types
            )
        self.types: Ints = np.where(self.stated_types < 0, self.type_chances.argmax(1), self.stated_types)
        self.has_sure_type: Bools = (self.stated_types >= 0) | (self.type_chances.max(1) > 0.6)

        profiles = self.profiles
        self.kinds = np.array([profile.kind for profile in profiles], np.int64)
        self.inflections = np.array([profile.inflection for profile in profiles], np.int64)
        self.head_words = np.array([profile.head_word for profile in profiles], np.int64)
        self.keys = numbered(profile.key for profile in profiles)
        self.heads = numbered(profile.head for profile in profiles)
        self.stems = numbered(profile.head[:4] for profile in profiles)
        self.openers = numbered((profile.name or profile.content or (profile.key,))[0] for profile in profiles)
        self.initials = numbered(map(self._initials, profiles))
        self.bags: Array = np.array([_signature(profile.content) for profile in profiles], np.uint64)
        self.name_bags: Array = np.array([_signature(profile.name) for profile in profiles], np.uint64)

    def __len__(self) -> int:
        return len(self.spans)

    def type_of(self, index: int) -> EntityType:
        return TYPES[int(self.types[index])]

    def _initials(self, profile: Profile) -> Hashable:
        """Equal for an acronym and the name that it shortens."""
        if len(profile.name) == 1 and self.words.tags[profile.head_word] == UPPER_CASE:
            return profile.head.replace(".", "")
        if len(profile.content) > 1 and not self.discourse.is_korean:
            return "".join(word[0] for word in (profile.name if len(profile.name) > 1 else profile.content))
        return (profile.key,)


def numbered(values: Iterable[Hashable]) -> Ints:
    """Equal numbers for equal values."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def _signature(content: tuple[str, ...]) -> int:
    """A Bloom filter of a few words, two bits each, so that a subset test is one operation."""
    bits = 0
    for word in content[:8]:
        value = crc32(word.encode(errors="replace"))
        bits |= (1 << (value & 63)) | (1 << (value >> 6 & 63))
    return bits
