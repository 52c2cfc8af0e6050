"""Edits that replace pronouns by names."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from textseam.coreference.chains import Chain
from textseam.coreference.english_rewriting import possessive, replace_english
from textseam.coreference.korean_rewriting import replace_korean
from textseam.coreference.mentions import Mentions
from textseam.coreference.naming import Name
from textseam.coreference.profiles import Kind
from textseam.coreference.types import Edit, EntityType
from textseam.inference.call import current_call

REWRITE_CONFIDENCE = 0.7
"""A link that is more doubtful than this is reported, but not written into the text."""
_NEUTER_CONFIDENCE = 0.9
"""For English "it" and "they", of which the network is surer than it should be."""


class _Member(NamedTuple):
    chain: int
    confidence: float


def find_edits(
    mentions: Mentions,
    chains: list[Chain],
    min_confidence: float = REWRITE_CONFIDENCE,
    is_wanted: Callable[[Mentions, int, Chain], bool] = lambda *_: True,
) -> list[Edit]:
    """In text order and never overlapping. Quotations and code keep their wording."""
    members = {
        member: _Member(number, confidence)
        for number, chain in enumerate(chains)
        for member, confidence in zip(chain.members, chain.name_confidences, strict=True)
        if confidence >= max(min_confidence, _NEUTER_CONFIDENCE * is_english_neuter(mentions, member))
    }
    words, replace = mentions.words, replace_korean if mentions.discourse.is_korean else replace_english
    is_personal = [_is_personal(mentions, chain.name) for chain in chains]
    edits: list[Edit] = []
    for count, index in enumerate(sorted(members)):
        if count % 1024 == 0:
            current_call().check()
        number, confidence = members[index]
        name, start = chains[number].name, int(words.starts[mentions.spans[index][0]])
        is_protected = mentions.quotations[index] or words.document.is_glued[mentions.sentences[index]]
        if is_protected or index == name.source or (edits and start < edits[-1].end):
            continue
        agrees = is_personal[number] or mentions.profiles[index].kind not in (Kind.HE, Kind.SHE)
        is_fit = agrees and is_wanted(mentions, index, chains[number])
        phrase = _phrase(mentions, chains, members, index) if is_fit else ""
        if phrase and (found := replace(mentions, index, name, phrase)):
            edits.append(Edit(start, *found, number, confidence))
    return edits


def is_english_neuter(mentions: Mentions, index: int) -> bool:
    return not mentions.discourse.is_korean and mentions.profiles[index].kind in (Kind.IT, Kind.THEY)


def apply_edits(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """The text from `start` to `end`, with these edits, which lie inside that range."""
    pieces = []
    for edit in edits:
        pieces += [text[start : edit.start], edit.replacement]
        start = edit.end
    return "".join([*pieces, text[start:end]])


def _is_personal(mentions: Mentions, name: Name) -> bool:
    """Whether the name reads as a person's where it stands. Its chain's type would count the pronouns too."""
    return name.source < 0 or any(mentions.type_of(bearer) is EntityType.PERSON for bearer in name.bearers)


def _phrase(mentions: Mentions, chains: list[Chain], members: dict[int, _Member], index: int) -> str:
    """The name to write. A pronoun inside it is replaced once, so "her brother" becomes "Ada's brother"."""
    name = chains[members[index].chain].name
    if name.source < 0 or mentions.profiles[name.source].kind is Kind.NAME or not name.phrase:
        return name.phrase
    first, last = mentions.spans[name.source][0], mentions.profiles[name.source].head_word
    nearby = range(name.source + 1, min(len(mentions), name.source + 16))
    inner = [other for other in nearby if mentions.spans[other][0] <= last and mentions.profiles[other].kind.is_pronoun]
    if not inner:
        return name.phrase
    if all(mentions.profiles[other].kind <= Kind.YOU for other in inner):  # "my sister" holds while the voice does
        same_voice = mentions.speakers[index] == mentions.speakers[name.source] and not mentions.quotations[name.source]
        return name.phrase if same_voice else ""
    owner = inner[0]
    if len(inner) > 1 or mentions.spans[owner] != (first, first) or owner not in members:
        return ""
    owner_name = chains[members[owner].chain].name
    if owner_name.source < 0 or mentions.profiles[owner_name.source].kind is not Kind.NAME:
        return ""
    rest = name.phrase[len(mentions.words.forms[first]) :]
    if mentions.discourse.is_korean:
        return owner_name.phrase + rest if rest.startswith("의") else ""
    return possessive(owner_name.phrase, owner_name.is_plural) + rest
