"""Telling an article's own prose from what is printed around it: bylines, captions, notices and headings."""

import re
from enum import IntEnum

import numpy as np

from textseam.arrays import Ints
from textseam.inference.call import current_call
from textseam.topics.passage import Passage


class Tier(IntEnum):
    """A tier is drawn on only when those before it have run out."""

    PROSE = 0
    FRAGMENT = 1
    BOILERPLATE = 2
    DUPLICATE = 3


# Patterns read only this far into each end of a sentence, so a huge one costs no more than any other.
_REACH = 400
_LONGEST_HEADING = {"en": 100, "ko": 60}
_FEWEST_WORDS = {"en": 4, "ko": 3}
_FEWEST_SPOKEN_WORDS = {"en": 8, "ko": 5}

_EMAIL = r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[A-Za-z]{2,12}){1,3}"
_OPEN, _INSIDE, _CLOSE = r"[(\[【<〈]", r"[^()\[\]【】<>〈〉]", r"[)\]】>〉]"
_REPORTER = r"(?:기자|특파원|통신원|논설위원)"
_BYLINE = rf"[가-힣]{{2,4}} ?(?:[가-힣]{{0,4}}전문|선임|인턴|수습|객원|사진)? ?{_REPORTER}"
_OUTLET = r"(?:뉴스1?|뉴시스|일보|신문|통신|경제|투데이|데일리|타임스|방송|닷컴|AP|AFP|EPA|로이터)"
_AGENCY = r"(?:AP|AFP|Reuters|CNN|UPI|Bloomberg|Yonhap|Xinhua|dpa|Kyodo|BUSINESS WIRE|PRNewswire)"
_NAME = r"[A-Z][\w.'’-]*(?: (?:[A-Z][\w.'’-]*|de|van|von|al|bin)){1,3}"
_PHOTO = r"(?:자료\s?사진|사진\s?(?:제공|출처)?|그래픽|이미지|영상|일러스트)"
_STAMP = r"20\d\d\s?[./-]\s?\d\d?\s?[./-]\s?\d\d?"

# The article starts after one of these, whatever was glued on before it.
_CREDIT = re.compile(
    rf"{_REPORTER}\s?(?:\(?{_EMAIL}\)?\s?)?[=|ㅣ│]\s?"
    rf"|{_OPEN}{_INSIDE}{{1,20}}=\s?{_INSIDE}{{0,12}}{_OUTLET}\s?{_CLOSE}\s?"
    rf"|[\[【]{_INSIDE}{{2,40}}{_REPORTER}\s?{_CLOSE}\s?(?=\S)"
    rf"|{_OPEN}\s?{_PHOTO}\s?(?:[=:]{_INSIDE}{{1,40}}|{_INSIDE}{{1,30}}제공){_CLOSE}(?:\s|$)"
)
_OPENING_TAG = re.compile(
    rf"{_OPEN}{_INSIDE}{{0,40}}(?:{_REPORTER}|{_OUTLET}|앵커|리포트|단독|속보|종합)\s?{_CLOSE}\s?[=:]?\s?"
    rf"|\(?{_EMAIL}\)?\s(?![a-z])"
    rf"|{_BYLINE}\s\(?{_EMAIL}\)?\s?"
    rf"|(?:기사\s?)?(?:입력|수정|등록|승인|송고)\s?:?\s?{_STAMP}\.?(?:\s?(?:오전|오후)?\s?\d\d?:\d\d(?::\d\d)?)?\s?"
    rf"|(?:By [^()]{{3,80}}|(?:[A-Z][\w.]*,? ){{1,4}}(?:\d\d? )?)?\({_AGENCY}\)\s?[-–—:]+\s?"
    rf"|(?:[A-Z][\w.]*,? ){{0,2}}\({_AGENCY}\)\s?(?=[A-Z\"“])"
)
_NOTICE = re.compile(
    rf"@[\w-]{{1,64}}\.[a-z]{{2}}|[©ⓒ]|[▶☞](?<![^.!? ].)(?<![^.!?] .)"
    r"|copyrights? ?(?:\(c\)|\d{4})|all rights reserved|may not be published"
    r"|무단\s?(?:전재|복제|배포)(?:\s?및|\s?금지|[·,-]|와 재배포)|재배포\s?금지|저작권자\s?\(c\)"
    rf"|면에?\s?관련\s?기사|관련\s?기사\s?(?:[:\]>】]|\d|$)|(?:카카오톡|카톡)\s?:?\s?[a-z@]\w+$"
    rf"|{_PHOTO}\s?[=/]|\b(?:ap|afp|reuters|file) photo\b|getty images[)\]]|/ ?getty|\(photo(?: by|:| credit)"
    r"|contributed (?:to this (?:report|story|article)|reporting)|click here|\bour newsletter"
)
_NOTICE_OPENING = re.compile(
    r"\W{0,3}(?:(?i:related(?: (?:articles?|stor(?:y|ies)|coverage|content|links?))?|read (?:more|also|next)"
    r"|also read|see (?:also|more|related \w+)|watch|photo(?:graph)?s?(?: credit)?|image(?: credit| source)?"
    r"|picture|caption|credit|source|published|updated|last updated|advertisement|contact|tel|e-?mail"
    r"|(?:fig\.?|figure|table) \d+)\s?(?:[:|\]]|\.?$|\. |[-–—] )"
    r"|(?i:(?:additional )?(?:reporting|editing|writing|photo(?:graph)?s?) by|image caption|pictured\b"
    r"|follow (?:us|me|him|her) on|sign up (?:for|to) our|subscribe (?:to our|now|today)|share this (?:article|story))"
    rf"|(?:By|BY|Written by) {_NAME}(?:(?:,| and| for| in| [|/–—-]) (?:the )?[A-Z][\w.'’ -]{{1,40}}){{0,3}}\.?$"
    r"|https?://\S+$|관련\s?(?:기사|뉴스)(?![가-힣])|(?:기사\s?)?제보(?:는|하기|\s?:)|문의\s?[:)]|사진은\s|사진\s?설명"
    rf"|(?:그림|표|사진)\s?\d*\s?[\]>:]|(?:기사\s?)?(?:입력|수정|등록|승인|송고)\s?:?\s?{_STAMP})"
)
_KOREAN_BYLINE = re.compile(rf"(?:^|\s|[=/]){_BYLINE}(?:입니다|가 보도합니다)?\W{{0,2}}$")
_VIEW = re.compile(r"\s(?:모습|전경|조감도)\W{0,2}$")
_POSED = re.compile(r"기념\s?(?:촬영|사진)|포즈를|\((?:사진\s?)?(?:왼쪽|오른쪽|가운데|앞줄|뒷줄)|^▲[^▲]*$")
_DAY_AND_PLACE = re.compile(r"\d일.{0,120}에서")
_VISIBLE_ACT = re.compile(
    "발언|인사말|인사하|악수|답변|답하|살펴보|둘러보|들어서|입장하|참석하|브리핑|연설|질의|대화|시연|주재|낭독|외치|축사"
    "|설명하|발표하|기다리|바라보|지나가|고르고"
)
_PHOTO_CREDIT = re.compile(
    rf"\W{{0,2}}(?:{_STAMP}\W{{0,3}}(?:\S+@|\S*{_OUTLET}|$)|{_PHOTO}\s?[=:/]|.{{2,20}} 제공\W{{0,2}}$)"
)
_PROGRESSIVE = re.compile(r"고 있다\W{0,2}$")
_FULL_STOP = re.compile(r"(?:[가-힣]|[a-z0-9%)]{2})[.!?][\"'”’]?(?=[\s\[<(/▶☞ⓒ©]|(?<=다\.))")
_PUNCTUATED = re.compile(r"[.!?…。][\"'”’)\]]*$")
_KOREAN_VERB = re.compile(r"[다요죠까][\"'”’]?(?:\([^()]*\))?$")
_WORD = re.compile(r"\w+")


def screen(passage: Passage) -> tuple[Passage, Ints]:
    """Trim what is glued to either end of a sentence, and give each sentence its tier."""
    title, call = passage.title[:_REACH], current_call()
    parts, tiers = {}, np.full(len(passage), Tier.PROSE)
    for position, text in enumerate(passage.texts):
        call.check()
        start = _prose_start(text, title)
        end = _prose_end(text, start)
        if start >= end or _is_caption(passage.texts, position, start, end):
            tiers[position] = Tier.BOILERPLATE
        elif end - start < len(text):
            parts[position] = start, end
    passage = passage.narrowed(parts)
    tiers = np.maximum(tiers, np.multiply(_fragments(passage), Tier.FRAGMENT))

    seen: set[str] = set()
    title_words = set(_WORD.findall(title.lower()))
    for position, text in enumerate(passage.texts):
        if text in seen:
            tiers[position] = Tier.DUPLICATE
        elif len(text) < 2 * len(title) and _mostly_within(text, title_words):
            tiers[position] = max(tiers[position], Tier.FRAGMENT)
        if tiers[position] == Tier.PROSE:
            seen.add(text)
    return passage, tiers


def _prose_start(text: str, title: str) -> int:
    start = max((credit.end() for credit in _CREDIT.finditer(text, 0, _REACH)), default=0)
    # A short title may well be the subject of the first sentence.
    if text.startswith(f"{title} ") and title.count(" ") >= 3 and not text[len(title) + 1].islower():
        start = max(start, len(title) + 1)
    while tag := _OPENING_TAG.match(text, start, _REACH):
        start = tag.end()
    return start


def _prose_end(text: str, start: int) -> int:
    """The last full stop before a trailing byline or notice. If there is none, no prose is left."""
    if _NOTICE_OPENING.match(text, start, start + _REACH):
        return start
    offset = max(start, len(text) - _REACH)
    tail = text[offset:]
    notice = _NOTICE.search(tail.lower()) or _KOREAN_BYLINE.search(tail, max(0, len(tail) - 24))
    if not notice:
        return len(text)
    return max((offset + stop.end() for stop in _FULL_STOP.finditer(tail, 0, notice.start() + 1)), default=start)


def _is_caption(texts: list[str], position: int, start: int, end: int) -> bool:
    """Korean captions describe a scene in the progressive, and are often followed by the photograph's credit."""
    text = texts[position][start:end]
    if len(text) > _REACH or not _PROGRESSIVE.search(text[-8:]):
        return bool(_VIEW.search(text[-8:]))
    following = texts[position][end:].lstrip() or "".join(texts[position + 1 : position + 2])
    return bool(
        _POSED.search(text)
        or (_VISIBLE_ACT.search(text[-30:]) and _DAY_AND_PLACE.search(text))
        or _PHOTO_CREDIT.match(following, 0, _REACH)
    )


def _fragments(passage: Passage) -> list[bool]:
    """Headings, code, tables, and sentences too short to stand alone."""
    document, language = passage.document, passage.document.language
    fewest = (_FEWEST_SPOKEN_WORDS if passage.is_speech else _FEWEST_WORDS)[language]
    complete = [bool(_PUNCTUATED.search(text[-8:])) for text in passage.texts]
    if 2 * sum(complete) < len(complete):
        complete = [
            stop or bool(_KOREAN_VERB.search(text[-40:])) for stop, text in zip(complete, passage.texts, strict=True)
        ]
    # Where most sentences just stop, as in a transcript or an outline, that marks no heading.
    ends_tell = not passage.is_speech and 2 * sum(complete) >= len(complete)
    following = np.minimum(passage.indices + 1, len(document) - 1)
    marked = document.is_heading[passage.indices] | document.is_glued[passage.indices] | document.is_glued[following]
    return [
        mark
        or text.count(" ") + 1 < fewest
        or not _WORD.search(text, 0, _REACH)
        or (ends_tell and not ends and len(text) <= _LONGEST_HEADING[language])
        for text, ends, mark in zip(passage.texts, complete, marked.tolist(), strict=True)
    ]


def _mostly_within(text: str, known_words: set[str]) -> bool:
    words = _WORD.findall(text.lower())
    return sum(word in known_words for word in words) >= 0.75 * len(words)
