"""Topic segmentation, topic sentences and coreference for Korean and English."""

__version__ = "0.1.0"
