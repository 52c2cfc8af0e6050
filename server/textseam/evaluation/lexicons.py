"""Lexicons on disk: `<data>/concepts/lemmas_<name>.tsv` over the graph in `hypernyms.tsv`, plain or xz."""

import zlib
from collections.abc import Sequence
from pathlib import Path

from textseam.errors import SetupError
from textseam.segmentation.hybrid.thesaurus import Attributes, Thesaurus, read_links

SHIPPED_LEXICONS = ("en_wordnet", "ko_wiktionary", "ko_kedict")
# A wordnet lists rare senses last, and all the senses of a common word would cover half its graph.
_SENSES_PER_ENTRY = 3


def read_lexicon(data: Path, names: Sequence[str] = ()) -> dict[str, Attributes]:
    """Each single word with its senses and their hypernyms: from the shipped model's lexicons, or else from all."""
    folder = data / "concepts"
    files = {path.name.split(".")[0].removeprefix("lemmas_"): path for path in sorted(folder.glob("lemmas_*.tsv*"))}
    names = names or [name for name in SHIPPED_LEXICONS if name in files] or list(files)
    if not names or not files.keys() >= set(names):
        raise SetupError(f"{folder} needs a file lemmas_<name>.tsv for each lexicon, and has {sorted(files)}")
    graph = Thesaurus(dict(link for path in folder.glob("hypernyms.tsv*") for link in read_links(path)))
    senses: dict[str, list[str]] = {}
    for name in names:
        for word, concepts in read_links(files[name]):
            if word.isalpha():
                senses.setdefault(word.lower(), []).extend(concepts[:_SENSES_PER_ENTRY])
    return {word: graph.with_hypernyms(concepts) for word, concepts in senses.items()}


def split_of(word: str) -> str:
    """A twentieth of the words are for dev, and a twentieth for test."""
    return {0: "dev", 1: "test"}.get(zlib.crc32(word.encode()) % 20, "train")
