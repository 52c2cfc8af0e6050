"""Coreference resolution: which mentions are the same entity, and rewriting pronouns as names."""
