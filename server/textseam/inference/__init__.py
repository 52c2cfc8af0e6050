"""Tokens, the backend protocol and its two implementations."""
