"""Putting a name where a Korean pronoun was, and choosing the particle that the new noun takes."""

import re
from enum import Enum, auto

import numpy as np

from textseam.coreference.korean_lexicon import NOUN_TAGS
from textseam.coreference.mentions import Mentions
from textseam.coreference.naming import Name
from textseam.coreference.profiles import Kind
from textseam.text.cleaning import Composed

# The form after a consonant, and the form after a vowel. Longer forms come first.
_PARTICLES = [
    *[("이에요", "예요"), ("이었", "였"), ("이어서", "여서"), ("이어야", "여야"), ("으로", "로")],
    *(("이" + rest, rest) for rest in ("라", "란", "랑", "나", "며", "든", "야", "여", "고", "자", "지", "니")),
    *[("은", "는"), ("을", "를"), ("과", "와")],
]
_FUSED = {"ᆫ": ("은", "는"), "ᆯ": ("을", "를"), "이": ("이", "가"), "의": ("의", "의")}
_RIEUL = 8
_LONGEST_PARTICLE = 16


class Ending(Enum):
    VOWEL = auto()
    RIEUL = auto()
    CONSONANT = auto()


def replace_korean(mentions: Mentions, index: int, name: Name, phrase: str) -> tuple[int, str] | None:
    """Where the replaced text ends, and what replaces it; or None if the mention must stay."""
    words, profile, last = mentions.words, mentions.profiles[index], mentions.spans[index][1]
    if profile.kind not in (Kind.HE, Kind.SHE, Kind.IT, Kind.THEY, Kind.DEMONSTRATIVE):
        return None
    if profile.kind is not Kind.DEMONSTRATIVE and (profile.kind is Kind.THEY) != name.is_plural:
        return None
    if profile.kind is Kind.DEMONSTRATIVE and words.forms[last] == "들" and not name.is_plural:
        return None
    end, following = int(words.ends[last]), last + 1
    if following == len(words) or words.spaced[following] or words.tags[following][0] == "S":
        return end, phrase
    ending = ending_of(phrase)
    if ending is None or words.tags[following] in NOUN_TAGS:
        return None
    if words.starts[following] < end:  # 그건, 그걸, 그게
        forms = _FUSED.get(words.forms[following]) if words.tags[following][0] == "J" else None
        return forms and (end, phrase + forms[ending is Ending.VOWEL])

    tail = Composed(words.document.text[end : end + _LONGEST_PARTICLE])
    old, new = reselect(tail.text, ending, is_subject=words.tags[following] in ("JKS", "JKC"))
    return end + (int(tail.ends(np.array([len(old)]))[0]) if old else 0), phrase + new


def reselect(tail: str, ending: Ending, is_subject: bool) -> tuple[str, str]:
    """What to take off the start of `tail`, and what to put there, now that a noun with this ending precedes it."""
    for after_consonant, after_vowel in [("이", "가")] if is_subject else _PARTICLES:
        is_open = ending is Ending.VOWEL or (ending is Ending.RIEUL and after_vowel == "로")
        wanted, unwanted = (after_vowel, after_consonant) if is_open else (after_consonant, after_vowel)
        if tail.startswith(wanted):
            return "", ""
        if tail.startswith(unwanted):
            return unwanted, wanted
    return ("다", "이다") if tail.startswith("다") and ending is not Ending.VOWEL else ("", "")


def ending_of(noun: str) -> Ending | None:
    """How a noun ends when it is read aloud in Korean. None if its script does not tell."""
    spoken = re.sub(r"\([^()]*\)$|\W+$", "", noun)
    final = spoken[-1:]
    if "가" <= final <= "힣":
        coda = (ord(final) - ord("가")) % 28
        return Ending.VOWEL if not coda else Ending.RIEUL if coda == _RIEUL else Ending.CONSONANT
    if not final or not final.isascii():
        return None
    if re.search(r"(?:[178LRl]|[^aeiou]le)$", spoken):
        return Ending.RIEUL
    return Ending.CONSONANT if re.search(r"(?:[036MNmn]|ng|[aeiou][mn]e|ck|[aeiou][bckp])$", spoken) else Ending.VOWEL
