"""Hybrid paragraph detection, by words, concepts and case-labelled trees."""

from textseam.segmentation.hybrid.method import hybrid_gaps
from textseam.segmentation.hybrid.thesaurus import Thesaurus

__all__ = ["Thesaurus", "hybrid_gaps"]
