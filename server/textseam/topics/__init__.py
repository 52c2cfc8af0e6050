"""Choosing the sentences that carry a document's topic."""
