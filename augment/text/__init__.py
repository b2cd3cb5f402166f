"""Analyse passages: where their words are, what language they are in, and which words may change."""
