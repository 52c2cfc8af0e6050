"""Finding the people of Korean news by rule: a name with a title (한지우 대표), then a surname with it (한 대표)."""

from textseam.coreference.korean import is_personal_name, is_title, same_title, title_after
from textseam.coreference.korean_candidates import stems_from
from textseam.coreference.korean_lexicon import HONORIFICS, NOUN_TAGS, SURNAMES, TITLE_PREFIXES
from textseam.coreference.words import Span, Words


def person_spans(words: Words) -> list[Span]:
    openers = [index for index, form in enumerate(words.forms) if form[:1] in SURNAMES or form[:2] in SURNAMES]
    openers = [index for index in openers if words.spaced[index] or words.tags[index - 1] in ("SSO", "SP", "SW")]
    short = {index: last for index in openers if words.forms[index] in SURNAMES and (last := _title_end(words, index))}
    titles: dict[str, set[str]] = {}
    for index, last in short.items():
        titles.setdefault(words.forms[index], set()).add(words.forms[last])

    spans, surnames, title_end = list[Span](), set[str](), -1
    for index in openers:
        if spans and index <= spans[-1][1]:
            continue
        if index in short:
            # 한, 이 and 전 are also determiners, so they count only once someone of that surname was named.
            if words.tags[index] == "NNP" or words.forms[index] in surnames:
                spans.append((index, short[index]))
        elif index > title_end and (last := _full_name_end(words, index, titles)) is not None:
            name = words.text((index, last))
            surnames |= {name[:1], name[:2]}
            spans.append((index, last))
            title_end = last + 1  # what follows a name is its employer, not another name
        elif words.tags[index] == "NNP" and len(words.forms[index]) == 3:
            surnames.add(words.forms[index][0])
    return spans


def _title_end(words: Words, surname: int) -> int | None:
    start = surname + 1
    if start < len(words) and words.forms[start] in TITLE_PREFIXES | {"모"}:
        start += 1
    stems = stems_from(words, start)
    if not stems or words.sentences[start] != words.sentences[surname]:
        return None
    first, last = stems[0]
    is_set_off = words.spaced[first] or words.tags[surname] == "NNP" or words.forms[first] == "씨"
    return last if is_set_off and is_title("".join(words.forms[first : last + 1])) else None


def _full_name_end(words: Words, first: int, short_titles: dict[str, set[str]]) -> int | None:
    """Kiwi may take a name for a common noun or cut it up, so a later surname with the same title also proves one."""
    last = first
    while last + 1 < min(len(words), first + 4) and not words.spaced[last + 1]:
        if words.tags[last + 1][0] == "S" or is_title(words.forms[last + 1]):
            break
        last += 1
    name, tags = words.text((first, last)), words.tags[first : last + 1]
    surname = name[:2] if name[:2] in SURNAMES and len(name) > 2 else name[:1]
    if len(name) - len(surname) not in (1, 2) or is_title(name) or not (title := title_after(words, last)):
        return None
    is_confirmed = any(short in HONORIFICS or same_title(short, title) for short in short_titles.get(surname, ()))
    if tags == ["NNP"]:
        return last if is_confirmed or title in HONORIFICS or is_personal_name(name) else None
    is_adjacent = is_title("".join(words.forms[last + 1 : last + 2]))
    is_noun = tags[-1] in NOUN_TAGS or (is_adjacent and "NNP" in tags)
    looks_like_name = "NNP" in tags and is_noun and is_personal_name(name)
    is_name = looks_like_name or (is_confirmed and (is_noun or is_adjacent))
    return last if is_name and len(name) - len(surname) == 2 else None
