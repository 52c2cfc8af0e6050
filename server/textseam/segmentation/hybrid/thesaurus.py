"""A thesaurus file: words with their senses, and concepts with their hypernyms."""

import csv
import lzma
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from textseam.errors import SetupError
from textseam.text.cleaning import clean

Attributes = frozenset[str]

_NAME_COLUMNS = ("lemma", "concept")
_LINK_COLUMNS = ("concepts", "hypernyms")


class Thesaurus:
    def __init__(self, links: Mapping[str, Iterable[str]]) -> None:
        """`links` leads from a word to its senses, and from a concept to its hypernyms. Names are in lower case."""
        self._links = {name: tuple(broader) for name, broader in links.items()}
        self._concepts = {concept for broader in self._links.values() for concept in broader}

    @classmethod
    def load(cls, path: Path | str) -> "Thesaurus":
        """From one file, or from all the `.tsv` and `.tsv.xz` files of a folder."""
        path = Path(path)
        files = sorted([*path.glob("*.tsv"), *path.glob("*.tsv.xz")]) if path.is_dir() else [path]
        links: dict[str, list[str]] = {}
        for file in files:
            for name, broader in read_links(file):
                links.setdefault(name.lower(), []).extend(concept.lower() for concept in broader)
        if not any(links.values()):
            raise SetupError(f"the thesaurus {path} has no entry: each line is a word, a tab and its concepts")
        return cls(links)

    def attributes(self, word: str) -> Attributes:
        """The word's senses and all their hypernyms. A word that has no entry is its own only sense."""
        senses = self._links.get(word)
        return self.with_hypernyms(senses if senses and word not in self._concepts else [word])

    def with_hypernyms(self, concepts: Iterable[str]) -> Attributes:
        found = set(concepts)
        unvisited = list(found)
        while unvisited:
            broader = set(self._links.get(unvisited.pop(), ())) - found
            found |= broader
            unvisited += broader
        return frozenset(found)


def read_links(file: Path) -> Iterator[tuple[str, list[str]]]:
    """Each line's name, and what it links to: its other fields, or under a header the list in one named column."""
    columns = None
    for position, (number, fields) in enumerate(_rows(file)):
        if position == 0 and (columns := _columns([field.lower() for field in fields])):
            continue
        if columns:
            name, listed = (fields[column] if column < len(fields) else "" for column in columns)
            yield name, listed.split()
        elif len(fields) > 1:
            yield fields[0], [field for field in fields[1:] if field]
        elif " " in fields[0] or "," in fields[0]:
            raise SetupError(f"the thesaurus {file}, line {number}: put a tab between a word and its concepts")


def _columns(header: list[str]) -> tuple[int, int] | None:
    for name, links in zip(_NAME_COLUMNS, _LINK_COLUMNS, strict=True):
        if name in header and links in header:
            return header.index(name), header.index(links)
    return None


def _rows(file: Path) -> Iterator[tuple[int, list[str]]]:
    try:
        with lzma.open(file, "rt", encoding="utf-8") if file.suffix == ".xz" else file.open(encoding="utf-8") as lines:
            for number, line in enumerate(lines, 1):
                # Line by line, so that a stray quote cannot swallow the entries after it.
                fields = [clean(field) for field in next(csv.reader([line.lstrip("\ufeff")], delimiter="\t"))]
                if any(fields) and not fields[0].startswith("#"):
                    yield number, fields
    except OSError as error:
        raise SetupError(f"cannot read the thesaurus {file}: {error.strerror}") from error
    except (UnicodeDecodeError, lzma.LZMAError, EOFError, csv.Error) as error:
        raise SetupError(
            f"the thesaurus {file} is not tab-separated UTF-8 text, plain or compressed with xz"
        ) from error
