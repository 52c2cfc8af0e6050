"""Which language a text is in. Only clear evidence makes it one that we do not support."""

import re
import threading
from collections import Counter
from collections.abc import Collection

import numpy as np

from textseam.errors import InvalidInputError
from textseam.text.cleaning import code_points, compose
from textseam.text.words import HAN, HANGUL, STOP_WORDS

DEFAULT_LANGUAGE = "en"

_SAMPLES = 8
_SAMPLE_CHARS = 400
_FEWEST_WORDS_TO_TELL = 8
_FEWEST_BYTES_TO_TELL = 120  # for scripts with few spaces, such as Thai
_FEWEST_CHARACTERS_TO_TELL = 12
# Jargon and loan words are unlike English too, but by less than one nat a character. Long texts saturate.
_SMALLEST_MARGIN, _LARGEST_MARGIN = 30, 300
_SMALLEST_PROSE_SHARE = 0.5
_SMALLEST_GRAMMAR_SHARE = 0.08
# Korean and Chinese borrow English terms freely but not its grammar words, so those weigh most.
_GRAMMAR_WORD_WEIGHT = 5
# The identifier's label for no language, and Latin, which in practice is placeholder text or names of species.
_NO_LANGUAGE = ("zxx", "la")

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8}){0,8}", re.IGNORECASE | re.ASCII)
_ALIASES = {"eng": "en", "kor": "ko", "zho": "zh", "chi": "zh", "cmn": "zh", "und": ""}
_HANGUL_RUN = re.compile(f"[{HANGUL}ㄱ-ㅣ]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
_KANA_RUN = re.compile("[ぁ-ゖァ-ヺ]+")
_HIRAGANA = re.compile("[ぁ-ゖ]")
# A word that stands between spaces, as words of prose do and the parts of code, paths and addresses do not.
_PROSE_WORD = re.compile(
    rf"""(?<!\S)["'“‘«„¿¡(]?((?:[^\W\d_{HAN}{HANGUL}ぁ-ヿㄱ-ㅣ]|[\u0900-\u0eff])+(?:['’-][^\W\d_]+)?)["'”’»).,;:!?]{{0,2}}(?!\S)"""
)
# Short words such as "a", "in", "no" and "was" are common in other languages too.
_ENGLISH_WORDS = frozenset(word for word in STOP_WORDS if len(word) > 3) | {"the", "and", "of", "you", "it", "not"}

_identifying = threading.Lock()


def detect_language(text: str) -> str:
    """A primary language subtag. Text that is too short or too wordless to tell counts as English."""
    sample = _sample(text)
    return _plain_case(sample) or _weigh(sample)


def resolve_language(tag: str, text: str, field: str = "document.language") -> str:
    """The primary subtag of the caller's BCP-47 tag or, without one, the language of `text`."""
    if not tag:
        return detect_language(text)
    match = _TAG.fullmatch(tag)
    if not match:
        raise InvalidInputError(field, 'must be a BCP-47 tag such as "ko" or "en-GB", or empty to detect the language')
    primary = match[1].lower()
    return _ALIASES.get(primary, primary) or detect_language(text)


def require_language(language: str, supported: Collection[str], field: str = "document.language") -> None:
    if language not in supported:
        raise InvalidInputError(
            field, f'language "{language}" is not supported for this task, which takes {", ".join(sorted(supported))}'
        )


def _sample(text: str) -> str:
    """Stretches from all over the text, so that a foreign abstract or a long header does not decide."""
    text = text.strip()
    if len(text) > _SAMPLES * _SAMPLE_CHARS:
        step = len(text) // _SAMPLES
        text = " ".join(text[start : start + _SAMPLE_CHARS] for start in range(0, _SAMPLES * step, step))
    return compose(text)


def _plain_case(sample: str) -> str | None:
    """Most texts are so plainly Korean or English that a few counts settle what `_weigh` would find."""
    codes = code_points(sample)
    hangul = np.count_nonzero((codes >= ord("가")) & (codes <= ord("힣")))
    if hangul > 3 * (np.count_nonzero(codes >= ord("A")) - hangul):
        return "ko"
    words = sample.lower().split()
    english_count = sum(map(_ENGLISH_WORDS.__contains__, words))
    outweighs_east_asian = _GRAMMAR_WORD_WEIGHT * english_count >= np.count_nonzero(codes >= ord("ぁ"))
    return "en" if outweighs_east_asian and english_count >= _SMALLEST_GRAMMAR_SHARE * len(words) > 0 else None


def _weigh(sample: str) -> str:
    words = _PROSE_WORD.findall(sample)
    english_count = sum(word.lower() in _ENGLISH_WORDS for word in words)
    hangul, han, kana = (sum(map(len, run.findall(sample))) for run in (_HANGUL_RUN, _HAN_RUN, _KANA_RUN))
    alphabetic_weight = 0.5 * len(words) + _GRAMMAR_WORD_WEIGHT * english_count
    if hangul + han + kana > alphabetic_weight:
        if hangul and 3 * hangul >= han + kana:
            return "ko"
        if 2 * kana > han or 6 * len(_HIRAGANA.findall(sample)) > han:
            return "ja" if han + kana >= _FEWEST_CHARACTERS_TO_TELL else DEFAULT_LANGUAGE
        return "zh" if han >= _FEWEST_CHARACTERS_TO_TELL else DEFAULT_LANGUAGE
    if english_count >= _SMALLEST_GRAMMAR_SHARE * len(words) > 0:
        return "en"
    is_prose = sum(map(len, words)) >= _SMALLEST_PROSE_SHARE * sum(map(len, sample.split()))
    return _identify(words) if is_prose else DEFAULT_LANGUAGE


def _identify(words: list[str]) -> str:
    # Names say little about the language around them, and repeats add no evidence.
    telling = [word for word in Counter(words) if not word.istitle()]
    evidence = " ".join(telling).lower()
    if len(telling) < _FEWEST_WORDS_TO_TELL and len(evidence.encode()) < _FEWEST_BYTES_TO_TELL:
        return DEFAULT_LANGUAGE
    if all(map(str.isascii, telling)) and sum(len(word) <= 4 for word in telling) < 0.2 * len(telling):
        return DEFAULT_LANGUAGE  # a list of terms: prose has short grammar words
    import py3langid  # its model takes 75 MB, and most servers never need it

    with _identifying:
        scores: dict[str, float] = dict(py3langid.rank(evidence))
    best = max(scores, key=scores.__getitem__)
    is_clear = scores[best] - scores["en"] > min(max(len(evidence), _SMALLEST_MARGIN), _LARGEST_MARGIN)
    return best if is_clear and best not in _NO_LANGUAGE else DEFAULT_LANGUAGE
