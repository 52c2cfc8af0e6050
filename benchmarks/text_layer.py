"""Sentence boundaries and speed of the text layer, beside sentencex alone: `python -m benchmarks.text_layer DATA`.

A treebank's test sentences that end in punctuation are joined with spaces, thirty to a document, and split again.
"""

import re
import sys
import time
from itertools import accumulate
from pathlib import Path

import sentencex

from textseam.evaluation.corpora import read_lines
from textseam.evaluation.tables import Table
from textseam.text.parsing import parse_text

TREEBANKS = {"ud_en_ewt.test": "en", "ud_ko_gsd.test": "ko", "ud_ko_kaist.test": "ko"}
SENTENCES_PER_DOCUMENT = 30
SPEED_CHARS = 2_000_000


def read_sentences(data: Path, treebank: str) -> list[str]:
    lines = read_lines(data, "syntax", f"{treebank}.conllu")
    sentences = [line.removeprefix("# text = ").strip() for line in lines if line.startswith("# text = ")]
    return [sentence for sentence in sentences if re.search(r"""[.!?]["”)]*$""", sentence)]


def f1(gold: set[tuple[int, int]], found: set[tuple[int, int]]) -> float:
    return 200 * len(gold & found) / (len(gold) + len(found))


def measure(sentences: list[str], language: str) -> list[float]:
    gold: set[tuple[int, int]] = set()
    ours: set[tuple[int, int]] = set()
    theirs: set[tuple[int, int]] = set()
    for first in range(0, len(sentences), SENTENCES_PER_DOCUMENT):
        document = sentences[first : first + SENTENCES_PER_DOCUMENT]
        text = " ".join(document)
        gold |= {(first, start) for start in accumulate(len(sentence) + 1 for sentence in document[:-1])}
        ours |= {(first, start) for start in parse_text(text).spans[1:, 0].tolist()}
        theirs |= {(first, found["start_index"]) for found in sentencex.get_sentence_boundaries(language, text)[1:]}

    text = " ".join(sentences) + " "
    text = (text * (SPEED_CHARS // len(text) + 1))[:SPEED_CHARS]
    started = time.process_time()
    parse_text(text)
    return [f1(gold, ours), f1(gold, theirs), SPEED_CHARS / (time.process_time() - started) / 1e6]


def main() -> None:
    rows: list[list[str | float]] = [
        [name, *measure(read_sentences(Path(sys.argv[1]), name), language)] for name, language in TREEBANKS.items()
    ]
    print(Table("Sentence boundaries", ["Treebank", "F1", "F1, sentencex", "Million characters a CPU-second"], rows))


if __name__ == "__main__":
    main()
