"""Convert between code points, which all task code counts, and the caller's unit."""

from enum import Enum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from textseam.arrays import Ints, bounds_of
from textseam.errors import InvalidInputError
from textseam.text.cleaning import code_points


class OffsetUnit(Enum):
    """The values are those of the contract's enum."""

    CODE_POINTS = 0
    UTF8 = 1
    UTF16 = 2


# Each of these code points, and all above it, takes one more unit.
_WIDTH_STEPS = {OffsetUnit.UTF8: (0x80, 0x800, 0x10000), OffsetUnit.UTF16: (0x10000,)}


class OffsetMap:
    """Both conversions take an array of any shape, and return one of that shape."""

    def __init__(self, text: str, unit: OffsetUnit) -> None:
        self._text = text
        self._unit = unit

    @cached_property
    def _bounds(self) -> Ints | None:
        if self._unit is OffsetUnit.CODE_POINTS or self._text.isascii():
            return None
        codes = code_points(self._text)
        widths = np.ones(len(codes), dtype=np.uint8)
        for step in _WIDTH_STEPS[self._unit]:
            widths += codes >= step
        return bounds_of(widths)

    @property
    def length(self) -> int:
        """Of the whole text, in the caller's unit."""
        return len(self._text) if self._bounds is None else int(self._bounds[-1])

    def to_unit(self, offsets: ArrayLike) -> Ints:
        indices = np.asarray(offsets, dtype=np.int64)
        return indices if self._bounds is None else self._bounds[indices]

    def to_code_points(self, offsets: ArrayLike, field: str = "span") -> Ints:
        """The offsets are a caller's, so they are checked. `field` names them in the error."""
        given = np.asarray(offsets, dtype=np.int64)
        outside = (given < 0) | (given > self.length)
        if outside.any():
            raise InvalidInputError(
                field, f"offset {given[outside][0]} is outside the text, which ends at {self.length}"
            )
        if self._bounds is None:
            return given
        indices = np.searchsorted(self._bounds, given)
        inside = self._bounds[indices] != given
        if inside.any():
            raise InvalidInputError(field, f"{self._unit.name} offset {given[inside][0]} is inside a character")
        return indices
