"""Who "I" and "you" are: they follow the speaker, and inside a quotation the one who is quoted."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from textseam.arrays import Ints
from textseam.coreference.english import word_set
from textseam.coreference.links import Link
from textseam.coreference.mentions import Mentions
from textseam.coreference.profiles import Inflection, Kind
from textseam.coreference.types import EntityType
from textseam.text.cleaning import clean

_SPEECH_VERBS = word_set(
    """said says say told tells asked asks replied replies answered added adds cried exclaimed explained explains
    whispered shouted muttered murmured continued remarked observed wrote writes noted notes stated declared insisted
    recalled recalls admitted announced began returned repeated called thought warned argued responded tweeted"""
)
_QUOTATIVES = word_set("고 라고 이라고 며 라며 이라며 면서 라면서 하 이 라는 는")
_CLAUSE_WORDS = 14


@dataclass
class Voices:
    links: list[Link] = field(default_factory=list)
    speakers: dict[int, str] = field(default_factory=dict)
    """The mentions that stand for one of the document's speakers."""
    settled: set[int] = field(default_factory=set)
    """The pronouns that the network must leave alone."""


def follow_voices(mentions: Mentions) -> Voices:
    voices = Voices()
    if mentions.words.document.speakers:
        _follow_speakers(mentions, mentions.words.document.speakers, voices)
    _follow_quotations(mentions, voices)
    return voices


def _follow_speakers(mentions: Mentions, speakers: list[str], voices: Voices) -> None:
    by_name = _speakers_by_name(speakers)
    named = {
        index: by_name[profile.name]
        for index, profile in enumerate(mentions.profiles)
        if profile.kind is Kind.NAME and profile.name in by_name
    }
    addressed = {int(mentions.sentences[i]): speaker for i, speaker in named.items() if _is_vocative(mentions, i)}
    for sentence in range(1, len(speakers)):  # whoever is called stays so for the rest of the turn
        if sentence - 1 in addressed and speakers[sentence] == speakers[sentence - 1]:
            addressed.setdefault(sentence, addressed[sentence - 1])
    before, after = _other_speakers(speakers), _other_speakers(speakers[::-1])[::-1]
    anchors: dict[str, tuple[int, float]] = {}
    for index, profile in enumerate(mentions.profiles):
        sentence, speaker, confidence = int(mentions.sentences[index]), named.get(index, ""), 0.95
        if profile.kind is Kind.SPEAKER and not mentions.quotations[index]:
            speaker, confidence = speakers[sentence], 0.99
        elif profile.kind is Kind.YOU and not mentions.quotations[index] and not _is_plural(mentions, index):
            speaker, confidence = addressed.get(sentence, ""), 0.9
            if speaker in ("", speakers[sentence]):
                asks = mentions.words.document.sentences[sentence].endswith("?")
                speaker = (after[sentence] if asks else before[sentence]) or before[sentence] or after[sentence]
                confidence = 0.8 if len({before[sentence], after[sentence]} - {""}) == 1 else 0.5
        if not speaker:
            continue
        voices.speakers[index] = speaker
        if profile.kind.is_pronoun:
            voices.settled.add(index)
        anchor, sureness = anchors.get(speaker, (-1, 0.0))
        if anchor >= 0:
            voices.links.append(Link(index, anchor, min(confidence, sureness)))
        if confidence >= min(sureness, 0.95):
            anchors[speaker] = (index, confidence)


def _speakers_by_name(speakers: list[str]) -> dict[tuple[str, ...], str]:
    """Each label, and each of its words that no other label has."""
    owners = defaultdict(set)
    for speaker in set(speakers):
        parts = tuple(clean(speaker).lower().split())
        for name in (parts, *((part,) for part in parts)):
            owners[name].add(speaker)
    return {name: min(found) for name, found in owners.items() if len(found) == 1 and len("".join(name)) > 1}


def _other_speakers(speakers: list[str]) -> list[str]:
    """For each sentence, who spoke before its speaker's turn."""
    others, current, other = [], "", ""
    for speaker in speakers:
        if speaker != current:
            current, other = speaker, current
        others.append(other)
    return others


def _is_vocative(mentions: Mentions, index: int) -> bool:
    first, last = mentions.spans[index]
    forms = mentions.words.forms
    return "," in forms[last + 1 : last + 3] or (
        forms[first - 1] == "," and forms[last + 1 : last + 2] in (["?"], ["."])
    )


def _is_plural(mentions: Mentions, index: int) -> bool:
    last = mentions.spans[index][1]
    forms = mentions.words.forms
    return forms[last] in ("yourselves", "너희", "여러분", "들") or forms[last + 1 : last + 2] in (
        ["all"],
        ["guys"],
        ["both"],
    )


def _follow_quotations(mentions: Mentions, voices: Voices) -> None:
    quotations = mentions.discourse.quotations
    quoted = np.flatnonzero(quotations)
    latest: dict[int, int] = {}
    for index in np.flatnonzero((mentions.kinds == Kind.SPEAKER) & (mentions.quotations > 0)).tolist():
        number = int(mentions.quotations[index])
        if number in latest:
            voices.links.append(Link(index, latest[number], 0.97))
            voices.settled.add(index)
        elif (link := _attribute(mentions, index, number, quoted)) is not None:
            voices.links.append(link)
            voices.settled.add(index)
        latest[number] = index


def _attribute(mentions: Mentions, index: int, number: int, quoted: Ints) -> Link | None:
    """To whom its own clause attributes the quotation; else the one before or after it in the same passage."""
    discourse = mentions.discourse
    for other, confidence in ((number, 0.92), (number - 1, 0.8), (number + 1, 0.7)):
        start, end = (bisect_left(quoted, bound, key=discourse.quotations.__getitem__) for bound in (other, other + 1))
        if start < end and discourse.passages[quoted[start]] == mentions.passages[index]:
            first, last = int(quoted[start]), int(quoted[end - 1])
            if (
                other != number
                and abs(mentions.sentences[index] - discourse.words.sentences[last if other < number else first]) > 1
            ):
                continue
            find = _korean_source if discourse.is_korean else _english_source
            if (source := find(mentions, first, last)) is not None:
                return Link(index, source, confidence)
    return None


def _people_between(mentions: Mentions, start: int, end: int, sentence: int) -> list[int]:
    """The unquoted people of a sentence whose mentions start in this range of words."""
    low, high = bisect_left(mentions.spans, (start, 0)), bisect_left(mentions.spans, (end, 0))
    return [
        index
        for index in range(low, high)
        if mentions.sentences[index] == sentence
        and not mentions.quotations[index]
        and mentions.type_of(index) is EntityType.PERSON
        and mentions.inflections[index] not in (Inflection.POSSESSIVE, Inflection.OBJECT)
        and mentions.kinds[index] not in (Kind.WE, Kind.THEY, Kind.SELF)
        and mentions.candidates.logits[index] > 0
    ]


def _english_source(mentions: Mentions, first: int, last: int) -> int | None:
    """The subject of a verb of speech: just after the quotation (in either order), or before it."""
    words = mentions.words
    if last + 1 < len(words):
        for index in _people_between(mentions, last + 1, last + 3, int(words.sentences[last + 1])):
            start, end = mentions.spans[index]
            if (start == last + 2 and words.forms[last + 1] in _SPEECH_VERBS - {"told", "tells"}) or (
                start == last + 1
                and not _SPEECH_VERBS.isdisjoint(words.forms[end + 1 : end + 3])
                and words.forms[last - 1] != "."
            ):
                return index
    if first:
        for index in reversed(
            _people_between(mentions, first - 2 * _CLAUSE_WORDS, first, int(words.sentences[first - 1]))
        ):
            end = mentions.spans[index][1]
            is_outermost = not index or mentions.lasts[index - 1] < end
            if (
                is_outermost
                and words.forms[first - 1] != "."
                and not _SPEECH_VERBS.isdisjoint(words.forms[end + 1 : min(first, end + 4)])
            ):
                return index
    return None


def _korean_source(mentions: Mentions, first: int, last: int) -> int | None:
    """The topic or subject of the sentence that the quotation is a part of."""
    words = mentions.words
    if last + 1 == len(words) or words.forms[last + 1] not in _QUOTATIVES:
        return None
    before = _people_between(mentions, first - 20 * _CLAUSE_WORDS, first, int(words.sentences[first]))
    after = _people_between(mentions, last + 1, last + _CLAUSE_WORDS, int(words.sentences[last + 1]))
    for case in (Inflection.TOPIC, Inflection.SUBJECT):
        for index in [*reversed(before), *after]:
            if mentions.inflections[index] == case:
                return index
    return None
