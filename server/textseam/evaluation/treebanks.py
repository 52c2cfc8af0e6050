"""Dependency treebanks on disk: `<data>/syntax/<name>.<split>.conllu`, plain or compressed with xz."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from textseam.errors import SetupError
from textseam.evaluation.corpora import corpus_names, read_lines
from textseam.segmentation.hybrid.parser import Parse
from textseam.segmentation.hybrid.terms import AnalysedWord, analyse
from textseam.text.cleaning import clean
from textseam.text.language import detect_language
from textseam.text.words import Word

SHIPPED_TREEBANKS = ("ud_ko_gsd", "ud_en_ewt")


class GoldSentence(NamedTuple):
    words: list[AnalysedWord]
    """The treebank's own words. Their morphemes and features are ours."""
    parse: Parse


def treebank_names(data: Path, split: str) -> list[str]:
    """The shipped parser's treebanks, or else all that have this split."""
    found = corpus_names(data, "syntax", split, "conllu")
    return [name for name in SHIPPED_TREEBANKS if name in found] or found


def read_treebank(data: Path, name: str, split: str, limit: int | None = None) -> list[GoldSentence]:
    file_name = f"{name}.{split}.conllu"
    lines = (line.strip() for line in read_lines(data, "syntax", file_name))
    blocks = ([line.split("\t") for line in block] for is_filled, block in groupby(lines, bool) if is_filled)
    # Comments, multi-word ranges and empty nodes have no plain number.
    sentences = [rows for block in blocks if (rows := [row for row in block if row[0].isdecimal()])][:limit]
    for number, rows in enumerate(sentences, 1):
        if any(len(row) != 10 or not row[6].isdecimal() or int(row[6]) > len(rows) for row in rows):
            raise SetupError(f"syntax/{file_name}, sentence {number}: each word needs ten columns and a valid head")
    if not sentences:
        raise SetupError(f"syntax/{file_name} has no sentence in CoNLL-U form")
    language = detect_language(" ".join(row[1] for rows in sentences for row in rows))
    return [_gold_sentence(rows, language) for rows in sentences]


def _gold_sentence(rows: list[list[str]], language: str) -> GoldSentence:
    text, words = "", []
    for row in rows:
        form = clean(row[1])
        if form.lower() == "n't" or (form[:1] in "'’" and form[1:].isalpha()):
            text = text.removesuffix(" ")  # a clitic's spacing is on the line of its multi-word range
        words.append(Word(form, len(text), len(text) + len(form)))
        text += form if "SpaceAfter=No" in row[9] else f"{form} "
    parse = Parse([int(row[6]) for row in rows], [row[7].partition(":")[0] for row in rows])
    return GoldSentence(analyse(text, language, words), parse)
