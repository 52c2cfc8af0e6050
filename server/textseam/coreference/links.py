"""A link between two mentions, which rules and the network both propose."""

from typing import NamedTuple


class Link(NamedTuple):
    mention: int
    antecedent: int
    """Usually earlier; later for the "I" of a quotation whose speaker is named after it."""
    confidence: float
