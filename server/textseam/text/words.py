"""Words, lemmas, and the words that carry a sentence's content."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from textseam.text.cleaning import INVISIBLE, compose
from textseam.text.morphemes import Morpheme, morphemes

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
HANGUL = "가-힣"

STOP_WORDS = frozenset(
    """
    a an the this that these those some any each every either neither no all both few many much more most less least
    other another such same own several enough
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
    herself it its itself they them their theirs themselves one who whom whose which what whatever whoever
    someone something somebody anyone anything anybody everyone everything everybody nobody nothing none
    be am is are was were been being have has had having do does did done doing will would shall should can cannot could
    may might must ought get gets got let ca wo ai n't 's 're 've 'd 'll 'm not
    about above across after against along among around as at before behind below beside besides between beyond by
    despite down during except for from in inside into near of off on onto out outside over per since than through
    throughout to toward towards under until up upon via with within without
    and or but nor so yet if because although though while whereas unless whether when whenever where wherever why how
    then there here now also too very just only even still again already ever never always often quite rather really
    almost perhaps maybe however therefore thus hence else etc
    yes yeah yep oh ah uh um er erm hmm mm mhm huh okay ok well gonna wanna gotta
    """.split()  # noqa: SIM905
)

KOREAN_CONTENT_TAGS = frozenset({"NNG", "NNP", "VV", "VA", "XR", "SL", "SH"})
_KOREAN_LIGHT_WORDS = frozenset({"하", "되", "있", "없", "같", "그렇", "이렇", "그러", "대하", "위하", "통하", "의하"})

_LETTERS = rf"\w[\w\u0300-\u036f{INVISIBLE}]*"
_CLITIC = r"(?:n['’]t|['’](?:s|re|ve|d|ll|m))\b"
_WORD = re.compile(
    rf"(?<=\w){_CLITIC}|(?:[a-z]\.){{2,8}}|\d+(?:[.,:]\d+)+|[a-z]{{1,6}}(?=n['’]t\b)"
    rf"|{_LETTERS}(?:(?!{_CLITIC})['’]{_LETTERS})?|([^\w\s{INVISIBLE}])\1*",
    re.IGNORECASE,
)
_LETTER_RUN = re.compile(rf"[{HAN}]+|[^\W\d_{HAN}]+(?:['’][a-z]+)?")
_HAN = re.compile(f"[{HAN}]")
_LONGEST_LEMMA = 40


class Word(NamedTuple):
    text: str
    start: int
    end: int


def english_words(text: str) -> list[Word]:
    """Words and punctuation as treebanks split them (do|n't, Ann|'s, well|-|known), with offsets into `text`."""
    return [Word(compose(match[0]), *match.span()) for match in _WORD.finditer(text)]


def lemma(word: str) -> str:
    """The dictionary form of an English word, in lower case."""
    word = word.lower().replace("’", "'")
    return _lemma(word) if 0 < len(word) <= _LONGEST_LEMMA else word


@lru_cache(maxsize=1 << 16)
def _lemma(word: str) -> str:
    import simplemma  # slow to import, and the default methods need no lemmas

    return simplemma.lemmatize(word, "en").lower()


def is_content_morpheme(morpheme: Morpheme) -> bool:
    return morpheme.tag in KOREAN_CONTENT_TAGS and morpheme.form not in _KOREAN_LIGHT_WORDS


def content_morphemes(analysed: Iterable[Morpheme]) -> list[str]:
    return [morpheme.form.lower() for morpheme in analysed if is_content_morpheme(morpheme)]


def content_words(sentences: Sequence[str], language: str) -> list[list[str]]:
    """Of each cleaned sentence: Korean nouns and stems, or else English lemmas and pairs of Chinese characters."""
    if language == "ko":
        return [content_morphemes(analysed) for sentence in sentences for analysed in morphemes([sentence])]
    return [_content_words(sentence) for sentence in sentences]


def _content_words(sentence: str) -> list[str]:
    found: list[str] = []
    for run in _LETTER_RUN.findall(sentence.lower().replace("’", "'")):
        if run in STOP_WORDS:
            continue
        if not run.isascii() and _HAN.match(run):
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        elif not run.endswith("n't"):
            word = run if len(run.partition("'")[2]) > 2 else run.partition("'")[0]
            if len(word) > 1 and word not in STOP_WORDS:
                found.append(lemma(word))
    return found
