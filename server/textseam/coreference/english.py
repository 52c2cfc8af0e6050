"""English mentions: pronouns, heads and names."""

from textseam.coreference.profiles import Inflection, Kind, Profile
from textseam.coreference.words import CAPITALISED, LOWER_CASE, SYMBOL, UPPER_CASE, Span, Words
from textseam.text.words import STOP_WORDS


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PRONOUN_FORMS = {
    Kind.SPEAKER: ("i", "me", "my mine", "myself"),
    Kind.WE: ("we", "us 's", "our ours", "ourselves"),
    Kind.YOU: ("you thou ye", "thee", "your yours thy thine", "yourself yourselves thyself"),
    Kind.HE: ("he", "him", "his", "himself"),
    Kind.SHE: ("she", "her", "hers", "herself"),
    Kind.IT: ("it", "", "its", "itself"),
    Kind.THEY: ("they", "them em", "their theirs", "themselves"),
    Kind.THIS: ("this that these those", "", "", ""),
}
PRONOUNS = {
    form: (kind, Inflection(column))
    for kind, columns in _PRONOUN_FORMS.items()
    for column, forms in enumerate(columns)
    for form in forms.split()
}
MALE_TITLES = word_set("mr sir lord king prince uncle master father brother duke count monsieur herr")
FEMALE_TITLES = word_set("mrs ms miss lady queen princess aunt madam madame dame mother sister duchess countess")
TITLES = (
    MALE_TITLES
    | FEMALE_TITLES
    | word_set(
        """dr doctor prof professor president senator sen governor gov mayor judge justice captain colonel general
        major sergeant lieutenant reverend rev bishop pope minister prime secretary chancellor chairman chief
        representative rep ceo officer detective inspector"""
    )
)
_DEMONSTRATIVES = word_set("this that these those such")
_INDEFINITES = word_set("a an some any no another many several few each every most other one two three")
_AFTER_HEAD = word_set(
    """of in on at for with from to by about as between among under over into through without near during like than
    who whom whose which that where when , ( : ; — – [ i we you he she they"""
)
QUANTIFIERS = word_set("any no each every most many few all some other such")
COMMON_OPENERS = word_set("two three four five six seven eight nine ten people")
EMPTY_HEADS = word_set(
    "one ones thing things something someone somebody anyone anything everyone everybody lot some all"
)
IRREGULAR_PLURALS = word_set("people children men women police")
_POSSESSIVE_MARKS = ("'s", "'")


def profile(words: Words, span: Span, lower_case: frozenset[str]) -> Profile:
    """`lower_case` holds the words that this document writes without a capital somewhere."""
    first, last = span
    forms, tags = words.forms, words.tags
    if first == last and forms[first] in PRONOUNS and (forms[first], tags[first]) != ("us", UPPER_CASE):
        kind, inflection = PRONOUNS[forms[first]]
        return Profile(kind, inflection, kind.name, kind.name, first)

    possessive = last > first and forms[last] in _POSSESSIVE_MARKS
    last -= possessive
    head = _head(words, first, last)
    opener = forms[first] if head > first else ""
    opens_sentence = head == 0 or words.sentences[head - 1] != words.sentences[head] or tags[head - 1] == SYMBOL
    is_name = tags[head] in (CAPITALISED, UPPER_CASE) and not (
        opens_sentence and (forms[head] in lower_case or forms[head] in STOP_WORDS)
    )
    name, title = _name(words, first, head, last) if is_name else ((), "")
    if "and" in forms[first:head]:
        kind = Kind.LIST
    elif name:
        kind = Kind.NAME
    else:
        kind = _common_kind(opener, "'s" in forms[first:head])

    plural = forms[head].endswith("s") and not forms[head].endswith(("ss", "us", "is"))
    inflection = Inflection.POSSESSIVE if possessive else Inflection.PLURAL if plural else Inflection.PLAIN
    start = first + (opener in ("the", "a", "an") or opener in _DEMONSTRATIVES)
    content = tuple(forms[i] for i in range(first, last + 1) if tags[i] != SYMBOL and forms[i] not in STOP_WORDS)
    return Profile(kind, inflection, " ".join(forms[start : last + 1]), forms[head], head, content, name, title)


def pronoun_spans(words: Words) -> list[Span]:
    """Personal pronouns, and a demonstrative with the word after it."""
    spans = []
    for index, form in enumerate(words.forms):
        if form in _DEMONSTRATIVES and index + 1 < len(words):
            if words.tags[index + 1] == LOWER_CASE and words.forms[index + 1] not in STOP_WORDS:
                spans.append((index, index + 1))
        elif form in PRONOUNS and form != "'s":
            spans.append((index, index))
    return spans


def _head(words: Words, first: int, last: int) -> int:
    """The last word before a preposition, a relative clause or an apposition."""
    head = first
    for index in range(first + 1, last + 1):
        form = words.forms[index]
        if words.spaced[index] or words.tags[index] == SYMBOL:
            follows_name = words.tags[head] == CAPITALISED and head > first
            if (form in _AFTER_HEAD and words.tags[index] != UPPER_CASE) or (
                follows_name and form.endswith(("ed", "ing")) and words.tags[index] == LOWER_CASE
            ):
                break
        if words.tags[index] != SYMBOL:
            head = index
    return head


def name_span(words: Words, first: int, head: int, last: int) -> Span:
    """The capitalised words that end at the head, then any "of Somewhere"."""
    start, end = head, head
    while start > first and (words.tags[start - 1] in (CAPITALISED, UPPER_CASE) or words.forms[start - 1] in ".-&"):
        start -= 1
    if head + 2 <= last and words.forms[head + 1] == "of":
        for index in range(head + 2, last + 1):
            if words.tags[index] == CAPITALISED:
                end = index
            elif words.forms[index] != "the":
                break
    return start, end


def _name(words: Words, first: int, head: int, last: int) -> tuple[tuple[str, ...], str]:
    """The words of the name, and the title before them."""
    start, end = name_span(words, first, head, last)
    parts = [form for form in words.forms[start : end + 1] if form[0].isalnum() and form not in ("the", "of")]
    titles = [index for index, form in enumerate(parts[: 3 if end == head else 0]) if form in TITLES]
    if not titles:
        return tuple(parts), ""
    return tuple(parts[titles[-1] + 1 :]), parts[titles[-1]]


def _common_kind(opener: str, has_owner: bool) -> Kind:
    if opener in _DEMONSTRATIVES:
        return Kind.DEMONSTRATIVE
    if has_owner or opener == "her" or PRONOUNS.get(opener, (None, None))[1] is Inflection.POSSESSIVE:
        return Kind.POSSESSED
    if opener == "the":
        return Kind.DEFINITE
    return Kind.INDEFINITE if opener in _INDEFINITES or opener.isdigit() else Kind.BARE
