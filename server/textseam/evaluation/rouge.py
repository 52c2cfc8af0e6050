"""ROUGE-1 F1 over lower-cased, unstemmed words, and syllable pairs inside Hangul words."""

import re
from collections import Counter
from collections.abc import Sequence

_HANGUL_OR_OTHER_RUN = re.compile(r"([가-힣]+)|([^\W_가-힣]+)")


def rouge_units(text: str) -> Counter[str]:
    units: Counter[str] = Counter()
    for hangul, other in _HANGUL_OR_OTHER_RUN.findall(text.lower()):
        units.update([other] if other else (hangul[start : start + 2] for start in range(max(1, len(hangul) - 1))))
    return units


def rouge_1(chosen: Counter[str], references: Sequence[Counter[str]]) -> float:
    """The mean over the references, from 0 to 1."""
    scores = [2 * (chosen & wanted).total() / max(chosen.total() + wanted.total(), 1) for wanted in references]
    return sum(scores) / len(scores)


def oracle(sentences: Sequence[Counter[str]], references: Sequence[Counter[str]], count: int) -> list[int]:
    """The indices of `count` sentences that match the references well, added greedily."""
    chosen: list[int] = []
    units: Counter[str] = Counter()
    for _ in range(min(count, len(sentences))):
        scores = {i: rouge_1(units + added, references) for i, added in enumerate(sentences) if i not in chosen}
        chosen.append(max(scores, key=scores.__getitem__))
        units += sentences[chosen[-1]]
    return chosen
