"""Mending names that Kiwi parts from their particles in the wrong place, by how the text around them spells them.

Alone, 페라라는 may be read as 페라 and 라는. Beside 페라라가 and 페라라의, it is 페라라 and 는.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from textseam.text.cleaning import Composed
from textseam.text.morphemes import Morpheme

_ADVERBIAL = ("에", "에서", "에게", "와", "과", "로", "으로")
_PARTICLE_TAGS = {"이": "JKS", "가": "JKS", "을": "JKO", "를": "JKO", "의": "JKG", "은": "JX", "는": "JX", "도": "JX"}
_TAILS: dict[str, tuple[tuple[str, str], ...]] = {
    "": (),
    **{form: ((form, tag),) for form, tag in _PARTICLE_TAGS.items()},
    **{form: ((form, "JKB"),) for form in _ADVERBIAL},
    **{form + more: ((form, "JKB"), (more, _PARTICLE_TAGS[more])) for form in _ADVERBIAL for more in "는도의"},
}
_LONGEST_TAIL = max(map(len, _TAILS))
_WORD = re.compile("[가-힣]+")


def mend_names(texts: list[str], sentences: list[list[Morpheme]]) -> list[list[Morpheme]]:
    names = {morpheme.form for sentence in sentences for morpheme in sentence if morpheme.tag == "NNP"}
    composed = [Composed(text) for text in texts]
    words = {word for text in composed for word in _WORD.findall(text.text)}
    tails = defaultdict(set)
    readings = {word: stems for word in words if (stems := [stem for stem in _stems(word) if stem in names])}
    for word, stems in readings.items():
        for stem in stems:
            tails[stem].add(word[len(stem) :])
    counts = {stem: len(own) for stem, own in tails.items()}
    best = {word: max(stems, key=lambda stem: (counts[stem], len(stem))) for word, stems in readings.items()}
    # 강원도 is not 강원 with a particle.
    best = {word: stem for word, stem in best.items() if counts[stem] > 1 and (word != stem + "도" or len(stem) > 2)}
    return [_mended(text, sentence, best, counts) for text, sentence in zip(composed, sentences, strict=True)]


def _stems(word: str) -> Iterator[str]:
    return (word[:cut] for cut in range(max(2, len(word) - _LONGEST_TAIL), len(word) + 1) if word[cut:] in _TAILS)


def _mended(text: Composed, sentence: list[Morpheme], best: dict[str, str], counts: dict[str, int]) -> list[Morpheme]:
    """`counts` holds how many different particles each name is written with."""
    opening = {morpheme.start: index for index, morpheme in reversed(list(enumerate(sentence)))}
    for word in reversed([word for word in _WORD.finditer(text.text) if word[0] in best]):
        stem, first = best[word[0]], opening.get(int(text.starts(np.array(word.start()))))
        if first is None or (own := sentence[first].form) == stem or (counts.get(own, 0) > 1 and len(own) > len(stem)):
            continue
        parts = [(stem, "NNP"), *_TAILS[word[0][len(stem) :]]]
        bounds = np.cumsum([word.start(), *(len(form) for form, _ in parts)])
        starts, ends = text.starts(bounds[:-1]).tolist(), text.ends(bounds[1:]).tolist()
        end = first + 1
        while end < len(sentence) and sentence[end].start < ends[-1]:
            end += 1
        if sentence[end - 1].end == ends[-1]:
            sentence[first:end] = [Morpheme(*part, *span) for part, *span in zip(parts, starts, ends, strict=True)]
    return sentence
