"""Putting a name where an English pronoun was, with its possessive, contraction and capital."""

import re

from textseam.coreference.english import word_set
from textseam.coreference.mentions import ROLES, Mentions
from textseam.coreference.naming import Name
from textseam.coreference.profiles import Inflection, Kind

_POSSESSOR, _EXPLETIVE = ROLES.index("nmod:poss"), ROLES.index("expl")
_CONTRACTIONS = {"'ll": "will", "'re": "are", "'ve": "have"}
_ADVERBS = word_set("not never always already just also still ever often since long")
_PARTICIPLES = word_set(
    """been begun bought brought built caught chosen done drawn driven eaten fallen felt flown forgotten fought found
    given gone got gotten grown had heard held hidden kept known led left lost made meant met paid said sat seen sent
    shown slept sold spent spoken stolen stood struck taken taught thought thrown told understood won worn written
    broken agreed"""
)
_BARE_OR_PARTICIPLE = word_set("become come cut hit hurt let overcome put quit read run set shut split spread")
_OBJECT_OPENERS = word_set("a an the his her its their my our your it them him me us no some")
# The network finds most of these. The commonest frames are barred outright, since a name there is nonsense.
_EMPTY_IT = re.compile(
    r"it (?:(?:'s|is|was|seems|seemed|became|becomes|remains|\w+ be|has been|had been) "
    r"(?:n't |not |\w+ly |very |also |still |too )*"
    r"(?:(?:rain|snow)ing|time for|(?!going|able|ready|about|due|set|\w+ed to|\w+ing )\w+ (?:to|that|whether|if)\b)"
    r"|(?:seems|seemed|appears|appeared|happens|happened|follows|turns out|turned out) (?:that|as|like)\b"
    r"|(?:rain|snow)(?:s|ed)\b)"
)


def replace_english(mentions: Mentions, index: int, name: Name, phrase: str) -> tuple[int, str] | None:
    """Where the replaced text ends, and what replaces it; or None if the pronoun must stay."""
    words, profile, at = mentions.words, mentions.profiles[index], mentions.spans[index][0]
    if profile.kind not in (Kind.HE, Kind.SHE, Kind.IT, Kind.THEY) or profile.inflection is Inflection.REFLEXIVE:
        return None
    following = words.forms[at + 1 : at + 8]
    roles = mentions.candidates.roles[index]
    if profile.kind is Kind.IT and (
        roles[_EXPLETIVE] > 0.3 or _EMPTY_IT.match(" ".join([words.forms[at], *following]))
    ):
        return None
    # "They are" cannot become "the firm are".
    if (profile.kind is Kind.THEY) != name.is_plural and (name.is_plural or profile.inflection is Inflection.PLAIN):
        return None
    if _is_idiomatic(words.forms[max(0, at - 3) : at], profile.inflection, following):
        return None

    end = at
    if profile.inflection is Inflection.POSSESSIVE or (words.forms[at] == "her" and roles[_POSSESSOR] > 0.5):
        phrase = possessive(phrase, name.is_plural)
    elif following and (verb := _expansion(following[0], following[1:])):
        phrase, end = f"{phrase} {verb}", at + 1
    elif following[:1] == ["'d"]:  # "had" or "would", and neither can be left on a name
        return None
    original = words.text((at, at))
    if original[0].isupper() and phrase.split()[0].islower():
        phrase = phrase[0].upper() + phrase[1:]
    return int(words.ends[end]), phrase


def possessive(phrase: str, is_plural: bool) -> str:
    return phrase + ("'" if is_plural and phrase.endswith("s") else "'s")


def _is_idiomatic(before: list[str], inflection: Inflection, following: list[str]) -> bool:
    """A tag question (, isn't he?), "he or she", "he who", "them all", "on her own"."""
    after = following[0] if following else ""
    is_tag = after == "?" and "," in before and before[-1] != "," and inflection is Inflection.PLAIN
    is_paired = "/" in (after, *before[-1:]) or (after == "or" and following[1:2] in (["she"], ["her"]))
    is_paired |= before[-1:] == ["or"] and before[-2:-1] in (["he"], ["his"], ["him"])
    is_bound = (after == "own" and before[-1:] in (["on"], ["of"])) or (
        after in ("all", "both") and inflection is Inflection.OBJECT
    )
    return is_tag or is_paired or is_bound or after == "who"


def _expansion(clitic: str, following: list[str]) -> str:
    """The verb that a contraction stands for. Empty if it could be either of two."""
    rest = [word for word in following if word not in _ADVERBS and not word.endswith("ly")] + ["", ""]
    is_participle = rest[0] in _PARTICIPLES or (rest[0].endswith("ed") and not rest[0].endswith("eed"))
    if clitic == "'d":
        if rest[0] in _BARE_OR_PARTICIPLE:
            return ""
        return "had" if is_participle or rest[0] == "better" else "would"
    if clitic == "'s":
        if rest[0] in ("been", "got", "had") or (is_participle and rest[1] in _OBJECT_OPENERS):
            return "has"
        return "" if is_participle or rest[0] in _BARE_OR_PARTICIPLE else "is"
    return _CONTRACTIONS.get(clitic, "")
