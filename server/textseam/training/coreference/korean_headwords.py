"""Korean names and their types, labelled automatically from what encyclopedia articles say their subjects are.

An article that opens "솔바람은 … 악단이다" makes each later 솔바람 an organisation. Other names stay unlabelled.
"""

import random
from collections.abc import Iterator
from pathlib import Path

from textseam.coreference.korean import is_title
from textseam.coreference.korean_candidates import is_proper_stem, noun_runs
from textseam.coreference.korean_definitions import headword
from textseam.coreference.korean_gazetteer import known_names
from textseam.coreference.korean_lexicon import NAME_ENDINGS
from textseam.coreference.types import EntityType
from textseam.coreference.words import Span, Words, split_words
from textseam.evaluation.corpora import read_corpus
from textseam.text.parsing import parse_text
from textseam.training.coreference.labels import LabelledText

_SENTENCES_A_PERSON, _SENTENCES_A_THING = 1, 5
"""Most articles are about people, and the other corpora already lean that way."""
_SENTENCES_A_TEXT, _LONGEST_SENTENCE = 16, 120

_Names = dict[str, EntityType]


def headword_texts(data: Path, name: str) -> Iterator[LabelledText]:
    generator, subjects, samples = random.Random(0), _Names(), list[tuple[str, _Names]]()
    for record in read_corpus(data, "segmentation", name, "train", ("sentences",)):
        opening, *rest = record["sentences"]
        words = split_words(parse_text(opening, language="ko"))
        span, kind = headword(words) or (None, None)
        if span and kind:
            parts = words.text(span).split()
            own = dict.fromkeys([" ".join(parts), *(parts[-1:] if kind is EntityType.PERSON else ())], kind)
            own = {wording: kind for wording in own if len(wording) > 1 and not wording[0].isdigit()}
            found = [line for line in rest if len(line) <= _LONGEST_SENTENCE and any(w in line for w in own)]
            count = _SENTENCES_A_PERSON if kind is EntityType.PERSON else _SENTENCES_A_THING
            samples += [(line, own) for line in generator.sample(found, min(len(found), count))]
            if kind is not EntityType.OTHER and len(wording := " ".join(parts)) > 2:
                subjects[wording] = kind
    generator.shuffle(samples)
    for first in range(0, len(samples), _SENTENCES_A_TEXT):
        lines, names = zip(*samples[first : first + _SENTENCES_A_TEXT], strict=True)
        yield _labelled(
            "\n\n".join(lines), subjects | {wording: kind for own in names for wording, kind in own.items()}
        )


def _labelled(text: str, names: _Names) -> LabelledText:
    words = split_words(parse_text(text, language="ko"))
    types = known_names(words)
    taken = {index for first, last in types for index in range(first, last + 1)}
    types |= {span: kind for span, kind in _occurrences(words, names) if taken.isdisjoint(span)}
    # A thing such as 송어 has a type, but is no name.
    proper = (span for span, kind in types.items() if kind is not EntityType.OTHER or is_proper_stem(words, span))
    return LabelledText(
        words.document,
        names={words.offsets(span) for span in proper},
        marks_every_name=False,
        types={words.offsets(span): kind for span, kind in types.items()},
    )


def _occurrences(words: Words, names: _Names) -> Iterator[tuple[Span, EntityType]]:
    """The longest of the names in each run of nouns, unless its neighbours may make it part of a longer one."""
    for run in noun_runs(words):
        places = sorted(((a, b) for a in range(len(run)) for b in range(a, len(run))), key=lambda p: p[0] - p[1])
        for start, end in places:
            if kind := names.get(words.text(span := (run[start][0], run[end][1]))):
                before, after = run[max(0, start - 1) : start], run[end + 1 : end + 2]
                is_continued = any(words.forms[last] in NAME_ENDINGS for _, last in after)
                neighbours = (stem for stem in before + after if not is_title(words.forms[stem[1]]))
                if not is_continued and not any(is_proper_stem(words, stem) for stem in neighbours):
                    yield span, kind
                break
