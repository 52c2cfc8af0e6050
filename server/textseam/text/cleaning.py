"""Turn text into what the models read, and find the way back to the caller's offsets."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from textseam.arrays import Bools, Ints

_INVISIBLE_RANGES = (
    (0x00, 0x08),
    (0x0E, 0x1B),
    (0x7F, 0x84),
    (0x86, 0x9F),
    (0xAD, 0xAD),  # soft hyphen
    (0x200B, 0x200F),  # zero-width characters and direction marks
    (0x202A, 0x202E),
    (0x2060, 0x2069),
    (0xFEFF, 0xFEFF),  # byte order mark
)
INVISIBLE = "".join(chr(code) for first, last in _INVISIBLE_RANGES for code in range(first, last + 1))
BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + INVISIBLE
"""All that may lie between two sentences."""

_INVISIBLE_RUN = re.compile(f"[{INVISIBLE}]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_POSSIBLE_MARKS = re.compile(r"([^\w\s]{64})")


def clean(text: str) -> str:
    """Compose (NFC), drop invisible characters, and collapse each run of blanks to one space."""
    text = compose(text)
    return " ".join(text.split()) if "  " in text or not text.isprintable() else text.strip()


def compose(text: str) -> str:
    """Like `clean`, but blanks and line breaks stay."""
    if not text.isprintable():
        text = _SURROGATE.sub("\ufffd", _INVISIBLE_RUN.sub("", text))
    if unicodedata.is_normalized("NFC", text):
        return text
    # Normalising sorts each run of combining marks in quadratic time, so absurd runs go in pieces.
    return "".join([unicodedata.normalize("NFC", piece) for piece in _POSSIBLE_MARKS.split(text)])


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


class Composed:
    """`compose(original)`, with the place in `original` of each of its offsets."""

    def __init__(self, original: str) -> None:
        self.text = compose(original)
        self._bounds = None if self.text == original else _align(original, self.text)

    def starts(self, offsets: Ints) -> Ints:
        """Where spans that start at these offsets start in the original."""
        return offsets if self._bounds is None else self._bounds[0][offsets]

    def ends(self, offsets: Ints) -> Ints:
        """Where spans that end at these offsets end in the original."""
        return offsets if self._bounds is None else self._bounds[1][offsets]


_BASE, _JOINING, _SPACE, _DROPPED = range(4)


def _align(original: str, composed: str) -> tuple[Ints, Ints]:
    """Composition only merges joining characters into their base, so the nth base of both texts is the same one."""
    kinds = _kinds(original)
    kept = np.flatnonzero(kinds != _DROPPED)
    bases = np.flatnonzero(_is_base(kinds[kept]))
    starts = np.append(kept[bases], len(original))
    ends = np.append(0, kept + 1)[np.append(bases, len(kept))]
    bases_before = np.append(0, np.cumsum(_is_base(_kinds(composed))))
    return starts.take(bases_before, mode="clip"), ends.take(bases_before, mode="clip")


def _is_base(kinds: Ints) -> Bools:
    is_base: Bools = kinds != _JOINING
    is_base[:1] = True
    is_base[1:] |= kinds[:-1] == _SPACE
    return is_base


def _kinds(text: str) -> Ints:
    codes = code_points(text)
    table = np.zeros(int(codes.max(initial=0)) + 1, dtype=np.uint8)
    table[codes] = 1
    present = np.flatnonzero(table)
    table[present] = [_kind(chr(code)) for code in present.tolist()]
    return table[codes]


@lru_cache(maxsize=8192)
def _kind(character: str) -> int:
    if character in INVISIBLE:
        return _DROPPED
    if character.isspace():
        return _SPACE
    is_hangul_vowel_or_final = "\u1160" <= character <= "\u11ff"
    return _JOINING if is_hangul_vowel_or_final or unicodedata.category(character)[0] == "M" else _BASE
