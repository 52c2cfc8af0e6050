"""The other names that a Korean organisation goes by: its short form, and what a bracket says to call it."""

import re

from textseam.coreference.korean import after_bracket
from textseam.coreference.words import Words

_HEREAFTER = re.compile(
    r"이하[ ,]*[‘'“\"「]?([^’'”\"」),]+?)[’'”\"」]?(?: ?(?:이?라고?|으?로) (?:한다|함|칭함))?\s*[),]"
)


def squeezed(text: str) -> str:
    """Letters and digits alone, in lower case: Korean spacing varies too much to compare."""
    return "".join(filter(str.isalnum, text.lower()))


def aliases(words: Words, last: int, key: str) -> list[str]:
    """What a bracket after the name says it will be called: (이하 공정위), (KAIST), (전경련)."""
    end = after_bracket(words, last + 1)
    if end == last + 1:
        return []
    aside = words.text((last + 1, end - 1))
    if found := _HEREAFTER.search(aside):
        return [squeezed(found[1])]
    return [
        alias
        for alias in map(squeezed, re.split("[,·]", aside))
        if len(alias) > 1
        and not alias[0].isdigit()
        and (
            (alias.isascii() != key.isascii() and "가" <= max(alias + key) <= "힣")
            or is_abridged(alias, key)
            or is_abridged(key, alias)
        )
    ]


def is_abridged(short: str, name: str) -> bool:
    """국토부 for 국토교통부, 공정위 for 공정거래위원회, 한전 for 한국전력공사, 삼성 for 삼성전자."""
    if not 2 <= len(short) < len(name) or short[0] != name[0] or short.isascii():
        return False
    letters = iter(name)
    return all(letter in letters for letter in short.replace("련", "연"))  # 연합 is spelt 련 inside a word
