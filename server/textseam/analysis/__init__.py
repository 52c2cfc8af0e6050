"""Segmentation, topic sentences and coreference in one call."""
